"""What the runtime adds to starting and ending a trivial program. Fails at 1 ms."""
import shutil
import subprocess

from common import RUNTIME, WORK, interleave, median, table

ROUNDS = 400
GCOV = "-fprofile-arcs -ftest-coverage"
# Each way to build, with what it is compared to.
WAYS = {
    "plain": ("", None),
    "gcov": (GCOV, None),
    "runtime alone": (RUNTIME, "plain"),
    "flags": (f"{GCOV} {RUNTIME}", "gcov"),
}

folder = WORK / "startup"
shutil.rmtree(folder, ignore_errors=True)
folder.mkdir(parents=True)
(folder / "main.c").write_text("int main(void) { return 0; }\n")
for name, (flags, _) in WAYS.items():
    subprocess.run(["gcc", "-O2", "-g", "main.c", "-o", name, *flags.split()], cwd=folder, check=True)
results = interleave({name: [folder / name] for name in WAYS}, ROUNDS)


def added_ms(name, figure):
    return 1000 * (median(results, name, figure) - median(results, WAYS[name][1], figure))


measured = [name for name, (_, base) in WAYS.items() if base]
table(["build", "compared to", "added wall time, ms", "added CPU time, ms"],
      [[name, WAYS[name][1], f"{added_ms(name, 'wall'):.2f}", f"{added_ms(name, 'cpu'):.2f}"] for name in measured])
if any(added_ms(name, "wall") >= 1 for name in measured):
    raise SystemExit("start-up and exit add 1 ms or more; on a busy machine, exit waits for a core")
