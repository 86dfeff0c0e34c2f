#!/usr/bin/env python3
"""Checks the source pass on a program that checks its own results, and whose counts are known.

    source_check.py SOURCE COMPILER [FLAGS...]

Marks in the source are /* count: N */ for a line's runs, and /* branches: N N ... */.
All counts, marked or not, must be the same at -O0, at -O3 and with --count=every-block.
"""
import re
import sys
import tempfile
from pathlib import Path

from counted import Failure, counted_run, require_equal


def marks(source):
    found = {}
    for number, line in enumerate(source.read_text().split("\n"), 1):
        if mark := re.search(r"/\* count: (\d+) \*/", line):
            found["runs", source.name, number] = int(mark[1])
        if mark := re.search(r"/\* branches: ([\d ]+) \*/", line):
            found["branches", source.name, number] = list(map(int, mark[1].split()))
    if not found:
        raise Failure("it has no marks")
    return found


def check(source, command, folder):
    expected = marks(source)
    _, counts = counted_run([], [*command, "-O0", source], folder, "O0")
    require_equal({key: counts.get(key) for key in expected}, expected, "is marked")
    for name, options, level in ("O3", [], "-O3"), ("every", ["--count=every-block"], "-O1"):
        require_equal(counts, counted_run(options, [*command, level, source], folder, name)[1], f"in build {name}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        try:
            check(Path(sys.argv[1]).resolve(), sys.argv[2:], temporary)
        except Failure as failure:
            sys.exit(f"{' '.join(sys.argv[1:])}:\n{failure}")
