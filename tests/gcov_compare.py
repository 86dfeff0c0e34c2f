#!/usr/bin/env python3
"""Compares every line, branch and function count that linecost reports with gcov's.

    gcov_compare.py COMPILER PROGRAM

The gcov is the one that belongs to COMPILER, and it reads every .gcno file in PROGRAM's folder.
Copies of a line, in template instances or in several object files, are summed; so are its branches,
by position. Exits with 1 if a count differs, or if nothing ran.
"""
import json
import math
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

KINDS = ("line", "branch", "function")


def output(command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True, errors="replace").stdout


@cache
def resolve(folder, path):
    return os.path.basename(path) if "<" in path else os.path.realpath(os.path.join(folder, path))


def is_clang(compiler):
    return "clang" in Path(compiler).name


def add_line(counts, path, number, runs, branches):
    counts["line", path, number] += runs
    for position, count in enumerate(branches):
        counts["branch", path, number, position] += count


def add_gcc(counts, compiler, notes):
    release = output([compiler, "-dumpversion"]).strip().split(".")[0]
    gcov = shutil.which(f"gcov-{release}") or re.sub(r"(gcc|g\+\+|gfortran)(?=[-0-9]*$)", "gcov", compiler)
    report = json.loads(output([gcov, "--json-format", "--stdout", "-b", notes], notes.parent))
    for file in report["files"]:
        path = resolve(report["current_working_directory"], file["file"])
        for line in file["lines"]:
            add_line(counts, path, line["line_number"], line["count"], [arc["count"] for arc in line["branches"]])
        for function in file["functions"]:
            counts["function", path, function["name"]] += function["execution_count"]


def add_clang(counts, compiler, notes):
    """llvm-cov has no JSON for this format, so this reads its listing."""
    llvm_cov = output([compiler, "-print-prog-name=llvm-cov"]).strip()
    for text in output([llvm_cov, "gcov", "--stdout", "-b", "-c", notes], notes.parent).split("\n"):
        if found := re.match(r" *-: *0:Source:(.*)", text):
            path = resolve(notes.parent, found[1])
        elif found := re.match(r" *(\d+|#####): *(\d+):", text):
            number, position = int(found[2]), 0
            counts["line", path, number] += int(found[1].strip("#") or 0)
        elif found := re.match(r"branch +\d+ (?:taken (\d+)|never)", text):
            counts["branch", path, number, position] += int(found[1] or 0)
            position += 1
        elif found := re.match(r"function (\S+) called (\d+)", text):
            counts["function", path, found[1]] += int(found[2])


def gcov_counts(compiler, folder):
    counts = Counter()
    for notes in sorted(folder.glob("*.gcno")):
        (add_clang if is_clang(compiler) else add_gcc)(counts, compiler, notes)
    return counts


def linecost_counts(profile):
    counts = Counter()
    for file in profile["files"]:
        for line in file["lines"]:
            if line["runs"] is not None:
                add_line(counts, resolve(profile["root"], file["path"]), line["line"], line["runs"],
                         line.get("branches", []))
    for function in profile["functions"]:
        if function["calls"] is not None:
            path = resolve(profile["root"], function["path"])
            counts["function", path, function.get("symbol", function["name"])] += function["calls"]
    return counts


def instance_lines(profile):
    """The lines of functions that start on the same line."""
    counted = [function for function in profile["functions"] if function["calls"] is not None]
    starts = Counter((function["path"], function["line"]) for function in counted)
    return {(resolve(profile["root"], function["path"]), number)
            for function in counted if starts[function["path"], function["line"]] > 1
            for number in range(function["line"], function["end_line"] + 1)}


def pool_branches(counts, lines):
    """llvm-cov does not say where one instance's branches end, so only their sum can be compared."""
    for key in [key for key in counts if key[0] == "branch" and key[1:3] in lines and key[3]]:
        counts[(*key[:3], 0)] += counts.pop(key)


def equal(theirs, ours):
    """GCC 9's gcov rounds counts from a million up to six digits, and prints them as floats."""
    if isinstance(theirs, float) and ours is not None:
        return math.isclose(theirs, ours, rel_tol=1e-5)
    return theirs == ours


def compare(compiler, program):
    """Prints the first differences. Returns how many counts of each kind gcov has, and how many differ."""
    program = Path(program).resolve()
    profile = json.loads(output(["linecost", program, "--format", "json", "--include", "*"]))
    theirs, ours = gcov_counts(compiler, program.parent), linecost_counts(profile)
    if is_clang(compiler):
        for counts in theirs, ours:
            pool_branches(counts, instance_lines(profile))
    if not any(theirs.values()):
        raise SystemExit(f"gcov says that nothing in {program} ran")
    different = sorted(key for key in theirs.keys() | ours.keys() if not equal(theirs.get(key), ours.get(key)))
    for key in different[:5] + different[5:][-5:]:
        print(*key, f"gcov {theirs.get(key)}, linecost {ours.get(key)}", file=sys.stderr)
    return [sum(key[0] == kind for key in theirs) for kind in KINDS], len(different)


if __name__ == "__main__":
    sizes, differences = compare(*sys.argv[1:])
    print(*(f"{size} {kind} counts," for kind, size in zip(KINDS, sizes)), differences, "differ")
    sys.exit(differences > 0)
