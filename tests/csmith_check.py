#!/usr/bin/env python3
"""Checks `linecost cc` on csmith's random programs.

    csmith_check.py MODE FIRST_SEED PROGRAMS       MODE: cc or instructions

A counted build must compile in silence and print its plain build's checksum. In mode cc, its line,
branch and function counts must also equal those of --count=every-block. The seed picks the compiler
and the level. The reference is built at -O0 by the same compiler: C leaves the order of operands open.
Seeds whose plain build does not finish at once are passed over, and others take their place.
"""
import itertools
import subprocess
import sys
import tempfile

from counted import Failure, counted_run, require_equal, run

OPTIONS = {"cc": [], "instructions": ["--count=instructions"]}
BUILDS = list(itertools.product(["-O2", "-O0", "-O3", "-O1", "-Os"], ["gcc", "clang"]))
SIZE = ["--max-funcs", "4", "--max-block-depth", "4", "--max-expr-complexity", "6", "--max-array-dim", "2",
        "--max-array-len-per-dim", "5", "--max-struct-fields", "4"]
# Not as system headers, so that their many ?: are counted too.
FLAGS = ["-w", "-I/usr/include/csmith", "random.c"]
PLAIN_SECONDS = 0.2


def check(mode, seed, folder):
    """Returns how many counts were compared, or None if the program runs too long."""
    level, compiler = BUILDS[seed % len(BUILDS)]
    inlining = ["--inline-function"] if seed % 3 == 0 else []
    run(["csmith", "--seed", str(seed), *SIZE, *inlining, "-o", "random.c"], folder)
    run([compiler, "-O0", *FLAGS, "-o", "plain"], folder)
    try:
        checksum = run(["./plain"], folder, PLAIN_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    output, counts = counted_run(OPTIONS[mode], [compiler, level, *FLAGS], folder, "counted")
    if output != checksum or "checksum" not in output:
        raise Failure(f"{compiler} {level} printed {output!r}, not {checksum!r}")
    if mode != "cc":
        return 0
    if counts.get(("calls", "random.c", "main")) != 1:
        raise Failure("main was not counted once")
    _, reference = counted_run(["--count=every-block"], [compiler, "-O0", *FLAGS], folder, "reference")
    require_equal(counts, reference, f"in every block ({compiler} {level})")
    return len(counts)


def check_seeds(mode, first_seed, programs):
    """Prints each failure and the totals. Returns whether all passed."""
    passed = failed = slow = compared = 0
    seed = first_seed
    while passed + failed < programs:
        with tempfile.TemporaryDirectory() as folder:
            try:
                counts = check(mode, seed, folder)
                slow += counts is None
                passed += counts is not None
                compared += counts or 0
            except (Failure, subprocess.SubprocessError) as failure:
                failed += 1
                print(f"seed {seed}: {failure}", flush=True)
        if (seed - first_seed) % 50 == 49:
            print(f"{passed} passed, {failed} failed so far", file=sys.stderr, flush=True)
        seed += 1
    print(f"{passed} programs passed, {failed} failed, {slow} ran too long; {compared} counts compared")
    return not failed


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in OPTIONS:
        sys.exit(__doc__)
    sys.exit(not check_seeds(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
