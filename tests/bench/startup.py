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
wall = {name: 1000 * median(results, name, "wall") for name in WAYS}
added = {name: wall[name] - wall[base] for name, (_, base) in WAYS.items() if base}
table(["build", "wall, ms", "added by the runtime, ms"],
      [[name, f"{wall[name]:.2f}", f"{added[name]:.2f}" if name in added else ""] for name in WAYS])
if max(added.values()) >= 1:
    raise SystemExit("start-up and exit add 1 ms or more")
