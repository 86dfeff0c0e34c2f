"""Every line, branch and function count of the six workloads, at -O0 and -O2, against gcov's."""
import subprocess
import sys

from common import RUNTIME, TESTS, WORKLOADS, build, run_command, table

sys.path.append(str(TESTS))
from gcov_compare import compare  # noqa: E402

rows = []
for level, way in ("-O2", "flags"), ("-O0", "flags-O0"):
    for workload in sys.argv[1:] or WORKLOADS:
        folder = build(workload, way, CC="gcc", CXX="g++", CFLAGS=f"{level} -g --coverage", LDLIBS=RUNTIME)
        subprocess.run(run_command(workload, folder), check=True)
        sizes, differences = compare("gcc", folder / "prog")
        rows.append([workload, level, *sizes, differences])
        print(*rows[-1], file=sys.stderr)
table(["workload", "level", "lines", "branches", "functions", "counts that differ"], rows)
sys.exit(any(row[-1] for row in rows))
