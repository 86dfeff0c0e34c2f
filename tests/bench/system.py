"""`linecost system` against `perf record -a`, and what it costs a program. Needs the right to sample every CPU.

Both tools watch the same run, so only their sampling differs. The cost is the CPU time of the workload alone,
which takes in the sampling interrupts that stop it.
"""
import json
import math
import statistics
import subprocess
import sys
from collections import Counter

from common import ROUNDS, TESTS, build, run_command, table

LIMIT_SIGMAS = 4
LIMIT_COST_PERCENT = 3
OUR_HZ, PERF_HZ = 997, 1009
TOP = 5
KERNEL = "Kernel and Other"
# For each line of input, does a fixed piece of work and prints the CPU seconds that it took.
TURN = """
for _ in io.lines() do
    collectgarbage()
    local start = os.clock()
    for _ = 1, 40 do
        local words = {}
        for i = 1, 1000 do words[i] = tostring(i * 7919 % 1009) end
        table.sort(words)
    end
    print(os.clock() - start)
    io.stdout:flush()
end
"""


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def our_samples(path):
    """Samples by process and part, and by process and function."""
    profile = json.loads(path.read_text())
    functions = profile["functions"] + profile["other_functions"]
    parts, symbols = Counter(), Counter()
    for stack, thread, kind, _, count, *cause in profile["times"]:
        process = profile["threads"][thread]["name"]
        parts[process, KERNEL if kind == "kernel" else "Shared" if cause else "User"] += count
        if not cause:  # the two tools choose differently among libc's aliases
            symbols[process, functions[profile["stacks"][stack][1]]["name"]] += count
    return parts, symbols


def perf_samples(path, processes):
    parts, symbols = Counter(), Counter()
    for row in output("perf", "script", "-i", path, "-F", "comm,ip,sym,dso").splitlines():
        process, *_, symbol, module = row.split()
        if process in processes:
            shared = ".so" in module or "vdso" in module
            parts[process, KERNEL if "[kernel" in module else "Shared" if shared else "User"] += 1
            symbols[process, symbol.split(".")[0]] += 1
    return parts, symbols


def agreement(folder):
    """Runs two programs side by side, under names that nothing else has."""
    lua, split = "lua-bench", "split-bench"
    output("gcc", "-O0", "-g", "-fno-builtin", "-pthread", TESTS / "system/split.c", "-o", folder / split)
    output(*run_command("lua", folder, "linecost", "system", "--by", "function", "-f", "json", "-o", folder / "our.json",
                        "--", "perf", "record", "-q", "-N", "-a", "-e", "cpu-clock", "-F", str(PERF_HZ),
                        "-o", folder / "perf.data", "--", "sh", "-c",
                        f'ln -f "$0" {lua}; ./{split} 3000 & ./{lua} "$@"; wait'))
    processes = {lua, split, "searcher"}
    our_parts, our_symbols = our_samples(folder / "our.json")
    their_parts, their_symbols = perf_samples(folder / "perf.data", processes)
    compared = [(key, our_parts[key], their_parts[key]) for key in sorted(our_parts | their_parts) if key[0] in processes]
    compared += [(key, count, their_symbols[key]) for key, count in our_symbols.most_common() if key[0] == lua][:TOP]
    rows, agrees = [], {key[0] for key, _, theirs in compared if theirs} == processes
    for key, ours, theirs in compared:
        sigmas = abs(ours / OUR_HZ - theirs / PERF_HZ) / math.sqrt(ours / OUR_HZ**2 + theirs / PERF_HZ**2)
        rows.append([*key, f"{1000 * ours / OUR_HZ:.0f}", f"{1000 * theirs / PERF_HZ:.0f}", f"{sigmas:.1f}"])
        agrees &= sigmas <= LIMIT_SIGMAS
    table(["thread", "part or function", "linecost, ms", "perf, ms", "standard errors"], rows)
    return agrees


def start(*command):
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)


def ask(process):
    print(file=process.stdin)
    return process.stdout.readline()


def cost(folder):
    """Whole runs vary by far more than the cost, so one process works in short turns, watched and not."""
    def seconds(watched):
        if not watched:
            return float(ask(lua))
        with start("linecost", "system", "-o", folder / "report.txt", "--", "cat") as window:
            if not ask(window):
                sys.exit("linecost system did not start its command")
            return float(ask(lua))

    with start(folder / "prog", "-e", TURN) as lua:
        turns = [{watched: seconds(watched) for watched in (turn % 2 == 0, turn % 2 == 1)} for turn in range(20 * ROUNDS)]
    added = sorted(100 * (turn[True] / turn[False] - 1) for turn in turns)
    middle, reach = len(added) // 2, math.isqrt(len(added))
    table(["workload", "pairs of turns", "added CPU time, median", "95% interval"],
          [["lua", len(added), f"{statistics.median(added):+.1f}%",
            f"{added[middle - reach]:+.1f}% to {added[middle + reach]:+.1f}%"]])
    return statistics.median(added) <= LIMIT_COST_PERCENT


if subprocess.run(["perf", "stat", "-a", "-e", "cpu-clock", "true"], capture_output=True).returncode:
    print("Skipped: perf events for the whole machine are refused.")
    sys.exit()
built = build("lua", "system")
sys.exit(not all([agreement(built), cost(built)]))
