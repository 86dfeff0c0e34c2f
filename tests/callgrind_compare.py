#!/usr/bin/env python3
"""Compares each function's instructions in a counted program with callgrind's in its plain build.

    callgrind_compare.py PLAIN_FOLDER COUNTED_FOLDER       runs ./prog in each

Nops, PLT stubs and the iterations of rep are left aside. A clone such as f.cold belongs to f.
Functions whose code the compiler has folded into one are taken together.
"""
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

CALLGRIND = ["valgrind", "-q", "--tool=callgrind", "--dump-instr=yes", "--dump-line=no", "--skip-plt=no",
             "--compress-pos=no", "--compress-strings=no", "--callgrind-out-file=callgrind.out"]
# What the linker adds from the compiler's and libc's own objects.
NOT_COMPILED = {"_start", "_init", "_fini", "frame_dummy", "register_tm_clones", "deregister_tm_clones",
                "__do_global_dtors_aux", "atexit", "_dl_relocate_static_pie", "__popcountdi2"}
NOP = re.compile(r"((cs|data16) +)*nop|xchg +%ax,%ax")
REPEATED = re.compile(r"rep\w* +(movs|stos|cmps|scas|lods)")


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def executions(folder):
    """How often callgrind saw each address run, for each object in the folder."""
    objects, counts, inclusive = {}, Counter(), False
    for line in (folder / "callgrind.out").read_text().splitlines():
        if line.startswith("ob="):
            counts = objects.setdefault(Path(line[3:]), Counter())
        elif line.startswith("0x") and not inclusive:
            address, count = line.split()
            counts[int(address, 16)] += int(count)
        inclusive = line.startswith("calls=")
    return {path: counts for path, counts in objects.items() if path.parent == folder.resolve()}


def by_symbol(path, counts):
    text = output("objdump", "-d", "--no-show-raw-insn", path)
    targets = {int(target, 16) for target in re.findall(r"\t(?:j|call)\w* +([0-9a-f]+) <", text)}
    rows = re.findall(r"^[0-9a-f]+ <(.*)>:$|^ +([0-9a-f]+):\t(.*)", text, re.M)
    totals, symbol, count = Counter(), None, 0
    for index, (label, address, instruction) in enumerate(rows):
        if label:
            symbol = label
            continue
        if not REPEATED.match(instruction):
            count = counts[int(address, 16)]
        elif int(address, 16) in targets or rows[index - 1][2].startswith("j"):
            count = counts[int(rows[index + 1][1], 16)]  # else it starts as often as the one before it
        if not NOP.match(instruction) and "@plt" not in symbol and not symbol.startswith("."):
            totals[symbol] += count
    return totals


def function_of(symbol, aliases):
    symbol = symbol.split(".")[0]
    while aliases.get(symbol, symbol) != symbol:
        symbol = aliases[symbol]
    return symbol


def by_function(totals, aliases):
    names = output("c++filt", input="".join(function_of(symbol, aliases) + "\n" for symbol in totals)).splitlines()
    functions = Counter()
    for name, count in zip(names, totals.values()):
        if name not in NOT_COMPILED:
            functions[name] += count
    return +functions


def compare(plain, counted):
    """Both programs have run. Prints what differs. Returns the numbers of functions, instructions and differences."""
    expected, found, aliases = Counter(), Counter(), {}
    for path, counts in executions(plain).items():
        expected += by_symbol(path, counts)
        first = {}
        for address, symbol in re.findall(r"^(\w+) [TtWw] (.*)", output("nm", path), re.M):
            aliases[function_of(symbol, aliases)] = function_of(first.setdefault(address, symbol), aliases)
    profile = json.loads(output("linecost", "./prog", "--format", "json", cwd=counted))
    for function in profile["functions"] + profile["other_functions"]:
        found[function.get("symbol", function["name"])] += function.get("instructions") or 0
    expected, found = by_function(expected, aliases), by_function(found, aliases)
    expected["(total)"], found["(total)"] = sum(expected.values()), profile["totals"]["instructions"]
    differing = [name for name in sorted(expected | found) if expected[name] != found[name]]
    for name in differing:
        print(f"{name}: {found[name]}, but callgrind has {expected[name]}", file=sys.stderr)
    return len(expected) - 1, expected["(total)"], len(differing)


def main(plain, counted):
    if output(*CALLGRIND, "./prog", cwd=plain) != output("./prog", cwd=counted):
        return "the output differs"
    functions, instructions, differences = compare(plain, counted)
    print(f"{functions} functions, {instructions} instructions, {differences} differences")
    return 1 if differences or not functions else 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])) if len(sys.argv) == 3 else __doc__)
