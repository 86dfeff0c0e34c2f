"""Each function's instructions in the six workloads against callgrind's in their plain builds."""
import os
import subprocess
import sys

from common import TESTS, build, run_command, source, table

sys.path.append(str(TESTS))
from callgrind_compare import CALLGRIND, compare  # noqa: E402

os.environ["LINECOST_HZ"] = "0"
# Lua's hashes, sort and string cache depend on addresses and clocks. Valgrind 3.19 cannot read all of DWARF 5.
CFLAGS = "-O2 -gdwarf-4 -Dluai_makeseed(L)=0 -Dl_randomizePivot()=0 -DSTRCACHE_N=1 -DSTRCACHE_M=2"
# Smaller inputs, and one thread, whose work does not depend on the scheduler.
TEXT = source("sqlite3") / "src/btree.c"
ARGUMENTS = {"sqlite": ["--memdb", "--size", "2"], "zlib": ["-9", "-c", TEXT],
             "zstd": ["-q", "--single-thread", "--no-asyncio", "-12", "-c", TEXT]}


def run(workload, folder, *wrapper):
    """Returns the output."""
    if workload in ARGUMENTS:
        return subprocess.check_output([*wrapper, "./prog", *ARGUMENTS[workload]], cwd=folder)
    subprocess.run(run_command(workload, folder, *wrapper), check=True)
    return (folder / "stdout").read_bytes()


def without_times(workload, output):
    return [line.split(b"...")[0] for line in output.splitlines()] if workload == "sqlite" else output


rows = []
for workload in sys.argv[1:] or ["zlib", "kernels", "lua", "json", "sqlite", "zstd"]:
    plain, counted = (build(workload, way, CFLAGS=CFLAGS) for way in ("plain", "instructions"))
    same = without_times(workload, run(workload, plain, *CALLGRIND)) == without_times(workload, run(workload, counted))
    rows.append([workload, "same" if same else "differs", *compare(plain, counted)])
    print(*rows[-1], file=sys.stderr)
table(["workload", "output", "functions", "instructions", "counts that differ"], rows)
sys.exit(any(row[1] != "same" or not row[2] or row[-1] for row in rows))
