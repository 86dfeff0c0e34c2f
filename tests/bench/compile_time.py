"""What `linecost cc` takes to compile beside `gcc --coverage`, and the source pass's own speed."""
import subprocess
import sys

from common import ROUNDS, WORK, interleave, median, ratio, source, table

LIMIT_PERCENT, PASS_LIMIT_S = 10, 0.3
SQLITE = source("amalgamation") / "sqlite3.c"
SOURCES = {
    "lua": sorted((source("lua5.4") / "src").glob("*.c")),
    "zlib": ["-DHAVE_UNISTD_H", *sorted(source("zlib").glob("*.c"))],
    "sqlite": [SQLITE],
}
FOLDER = WORK / "compile_time"
FOLDER.mkdir(parents=True, exist_ok=True)


def annotating(name):
    return ["linecost", "cc", "--show-annotated", "gcc", "-O2", "-c", name]


def made_up(functions):
    """Writes a chain of functions that call each other, and returns the command that annotates it."""
    (FOLDER / f"{functions}.i").write_text("int f0(int);\n" + "".join(
        f"static int f{i + 1}(int n) {{ while (n > 9 && n % 3) n -= f{i}(n) ? 1 : 2; return n; }}\n"
        for i in range(functions)))
    return annotating(f"{functions}.i")


subprocess.run(["gcc", "-E", SQLITE, "-o", FOLDER / "sqlite3.i"], check=True)
passes = interleave({"sqlite3.c": annotating("sqlite3.i"), "10,000 functions": made_up(10_000),
                     "80,000 functions": made_up(80_000)}, cwd=FOLDER)
table(["the pass alone", "CPU, s", "MB"],
      [[name, f"{median(passes, name, 'cpu'):.3f}", f"{median(passes, name, 'mb'):.0f}"] for name in passes])
growth = ratio(passes, "80,000 functions", "10,000 functions", "cpu")
print(f"Eight times the input takes {growth:.1f} times as long.\n")

rows, added = [], []
for name in sys.argv[1:] or SOURCES:
    for level in "-O0", "-O2":
        arguments = ["gcc", level, "-g", "-Wall", "-c", *SOURCES[name]]
        results = interleave({"gcov": [*arguments, "--coverage"], "cc": ["linecost", "cc", *arguments]},
                             rounds=min(ROUNDS, 3), cwd=FOLDER)
        wall, cpu = (100 * (ratio(results, "cc", "gcov", figure) - 1) for figure in ("wall", "cpu"))
        added.append(wall)
        rows.append([f"{name} {level}", f"{median(results, 'gcov', 'wall'):.2f}", f"{wall:+.0f}%", f"{cpu:+.0f}%"])
table(["sources", "gcc --coverage, s", "linecost cc adds", "in CPU time"], rows)
sys.exit(max(added) > LIMIT_PERCENT or median(passes, "sqlite3.c", "cpu") > PASS_LIMIT_S or growth > 12)
