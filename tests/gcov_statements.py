#!/usr/bin/env python3
"""Compares the source pass's runs of statement lines, and its calls of functions, with gcov's.

    gcov_statements.py COMPILER CC_PROGRAM GCOV_PROGRAM

Both programs are built at -O0 and have done the same work. A statement line holds one whole
expression statement, declaration or jump. docs/source-pass.md says how other lines differ.
"""
import json
import re
import sys
from functools import cache
from pathlib import Path

from gcov_compare import gcov_counts, linecost_counts, output


@cache
def statement_lines(path):
    text = Path(path).read_text(errors="replace")
    code = re.sub(r"""/\*.*?\*/|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'""", lambda found: "\n" * found[0].count("\n"), text,
                  flags=re.S)
    lines, starts = {}, True
    for number, line in enumerate(map(str.strip, code.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        if starts and re.fullmatch(r"(?!(if|else|for|while|do|case|default)\b)[^;{}]+;", line):
            lines[number] = line
        starts = line.endswith((";", "{", "}", "else")) or bool(re.fullmatch(r"(case .*|\w+):|(if|for|while)\b.*\)", line))
        starts &= line.count("(") <= line.count(")")
    return lines


def compare(compiler, ours_program, theirs_program):
    profile = json.loads(output(["linecost", ours_program, "--format", "json", "--include", "*"]))
    ours, theirs = linecost_counts(profile), gcov_counts(compiler, Path(theirs_program).resolve().parent)
    if profile["approximate"]:
        sys.exit(f"the counts are approximate: {profile['warnings']}")
    lines = [key for key in theirs if key[0] == "line" and key[2] in statement_lines(key[1])]
    functions = [key for key in theirs if key[0] == "function"]
    different = [key for key in lines + functions if theirs[key] != ours.get(key)]
    for key in different:
        print(*key[1:], f"gcov {theirs[key]}, linecost {ours.get(key)}:", statement_lines(key[1]).get(key[2], ""))
    ran = sum(theirs[key] > 0 for key in lines)
    print(f"{len(lines)} statement lines, of which {ran} ran, and {len(functions)} functions: {len(different)} differ")
    return ran and not different


if __name__ == "__main__":
    sys.exit(not compare(*sys.argv[1:]))
