#!/usr/bin/env python3
"""Checks the source pass on random control flow, of the kinds that csmith never writes.

    random_flow.py FIRST_SEED PROGRAMS

The programs switch, jump and longjmp, and count their own marked lines and functions. Their counts
must equal the report's, and the whole report must equal that of --count=every-block.
"""
import random
import sys
import tempfile
from pathlib import Path

from counted import Failure, counted_run, require_equal

FUNCTIONS, LABELS = 60, 2
HEAD = r"""#include <setjmp.h>
#include <stdio.h>
static unsigned long state = 1, hits[1 << 16];
static jmp_buf back;
#define HIT hits[__LINE__]++
#define PICK(n) (pick() % n)
static unsigned pick(void) { return (state = state * 6364136223846793005 + 1) >> 40; }
static int leave(void) { if (PICK(8) == 0) longjmp(back, 1); return PICK(2); }
static void die(void) __attribute__((noreturn));
static void die(void) { longjmp(back, 1); }
static int any_order(int a, int b, int c) { return a ^ b ^ c; }
"""
TAIL = r"""int main(void) {
for (turn = 0; turn < 200 * sizeof(all) / sizeof(*all); turn++)
if (!setjmp(back)) all[turn / 200]();
for (int i = 0; i < 1 << 16; i++) if (hits[i]) printf("%d %lu\n", i, hits[i]);
}
"""


class Writer:
    """Writes one function. Each loop and backward jump ends by chance, so the whole does."""

    def __init__(self, chance, number):
        self.chance, self.number = chance, number
        self.labels = list(range(LABELS))
        self.leaves = chance.random() < 0.6

    def call(self):
        earlier = [f"(f{self.chance.randrange(self.number)}(), PICK(2))"] if self.number else []
        return self.chance.choice([f"stay{self.number}()", *(["leave()", "leave()", *earlier] if self.leaves else [])])

    def value(self, depth=0):
        form = self.chance.choice(["PICK(2)", "PICK(2)", "{c}", "{c}"] + (depth < 2) * [
            "({a} &&{n}{b})", "({a} ||{n}{b})", "!({a})", "({a}{n}? {b}{n}: {d})", "({a}, {b})", "(PICK(2) ?: {a})",
            "({{ if ({a}) state++; {b}; }})", "(sizeof(int) > 1 && {a})", "(1 && {a})",
            "any_order({a}, {b},{n}{d})", "({{ if (PICK(4) == 0) return; {a}; }})", "({c},\n(HIT, {c})\n)"])
        parts = {name: self.value(depth + 1) for name in "abd" if f"{{{name}}}" in form}
        return form.format(c=self.call(), n=self.chance.choice(" \n"), **parts)

    def block(self, depth, jumps):
        statements = [self.statement(depth + 1, jumps) for _ in range(self.chance.randrange(3))]
        return "{\n" + "".join(statements) + "}\n"

    def body(self, depth, jumps):
        return self.statement(depth + 1, jumps) if self.chance.random() < 0.3 else self.block(depth, jumps)

    def switch(self, depth, jumps):
        labels = self.chance.sample(["case 0", "case 1", "case 2", "default"], self.chance.randrange(5))
        cases = [f"{label}:\n{self.body(depth, jumps | {'break'})}" + self.chance.choice(["break;\n", ""])
                 for label in labels]
        return f"switch ({self.chance.choice(['PICK(4)', self.value()])}) {{\n{''.join(cases)}}}\n"

    def loop(self, depth, jumps):
        body, test = self.body(depth, jumps | {"break", "continue"}), f"PICK(2) && {self.value()}"
        return self.chance.choice([
            f"while ({test})\n{body}", f"do\n{body}while ({test});\n", f"do\n{body}while (0);\n",
            f"for ({self.value()}; {test}; {self.value()})\n{body}",
            f"for ({self.value()};; {self.value()}) {{\nif (HIT, PICK(3))\nbreak;\n{body}}}\n"])

    def statement(self, depth, jumps):
        label = self.chance.randrange(LABELS)
        kind = self.chance.choice(["hit", "hit", "value", "jump", "goto"] + (depth < 3) * [
            "if", "if", "else", "switch", "switch", "loop", "label"])
        if kind == "value":
            return f"{self.value()};\n"
        if kind == "jump":
            return self.chance.choice([*sorted(jumps), "return", "", *["die()"] * self.leaves]) + ";\n"
        if kind == "goto":
            return self.chance.choice([f"if (PICK(4) == 0)\ngoto l{label};\n"] * 4 + [
                "if (PICK(4) == 0)\ngoto *targets[PICK(2)];\n"])
        if kind in ("if", "else"):
            other = f"else\n{self.body(depth, jumps)}" if kind == "else" else ""
            return f"if ({self.value()})\n{self.block(depth, jumps)}{other}"
        if kind == "label" and self.labels:
            return f"l{self.labels.pop()}:\n{self.statement(depth + 1, jumps)}"
        if kind in ("switch", "loop"):
            return getattr(self, kind)(depth, jumps)
        return self.chance.choice(["HIT;\n", f"HIT, {self.call()};\n"])

    def function(self):
        statements = [self.statement(0, set()) for _ in range(self.chance.randrange(1, 4))]
        for label in self.labels:
            statements.insert(self.chance.randrange(len(statements) + 1), f"l{label}:;\n")
        text = "".join(statements)
        targets = "static void *targets[] = { &&l0, &&l1 };\n" * ("targets" in text)
        stay = f"static int stay{self.number}(void) {{ HIT; return PICK(2); }}\n"
        return f"{stay}static void f{self.number}(void) {{ HIT;\n{targets}{text}}}\n"


def program(seed):
    chance = random.Random(seed)
    functions = "".join(Writer(chance, number).function() for number in range(FUNCTIONS))
    callers = "".join(f"static void c{number}(void) {{ f{number}(); }}\n" for number in range(FUNCTIONS))
    names = ", ".join(f"c{number}" for number in range(FUNCTIONS))
    return f"{HEAD}{functions}{callers}static void (*all[])(void) = {{ {names} }};\nstatic unsigned turn;\n{TAIL}"


def check(seed, folder):
    """Returns how many lines counted themselves."""
    text = program(seed)
    Path(folder, "flow.c").write_text(text)
    compiler, level = ["gcc", "clang"][seed % 2], ["-O1", "-O0", "-O3"][seed % 3]
    output, counts = counted_run([], [compiler, level, "-w", "flow.c"], folder, "counted")
    hits = dict(map(int, line.split()) for line in output.splitlines())
    truth = {("runs", "flow.c", number): hits.get(number, 0)
             for number, line in enumerate(text.split("\n"), 1) if "HIT" in line and "#" not in line}
    # Code that nothing reaches has no count.
    require_equal({key: counts.get(key, 0) for key in truth}, truth, "by the program's own count")
    same, reference = counted_run(["--count=every-block"], [compiler, "-O0", "-w", "flow.c"], folder, "reference")
    require_equal(counts, reference, "in every block")
    if same != output:
        raise Failure("the two builds took different paths")
    return len(truth)


if __name__ == "__main__":
    first, programs = map(int, sys.argv[1:])
    lines = 0
    for number in range(first, first + programs):
        with tempfile.TemporaryDirectory() as temporary:
            try:
                lines += check(number, temporary)
            except Failure as failure:
                sys.exit(f"seed {number}: {failure}")
    print(f"{programs} programs passed, in which {lines} lines counted themselves")
