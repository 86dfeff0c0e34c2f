"""What the runtime adds, at its default rate, to the CPU time of a build with gcov's counters."""
import statistics
import sys

from common import WORKLOADS, build, interleave, median, ratio, run_command, table

LIMIT_PERCENT = 3

rows, added = [], []
for workload in sys.argv[1:] or WORKLOADS:
    results = interleave({way: run_command(workload, build(workload, way)) for way in ("gcov", "flags")})
    added.append(100 * (ratio(results, "flags", "gcov", "cpu") - 1))
    rows.append([workload, *(f"{median(results, way, 'cpu'):.2f}" for way in results), f"{added[-1]:+.1f}%"])
table(["workload", "gcov's counters, s", "with the runtime, s", "added"], rows)
# One workload's figure moves by more than the limit with code layout alone.
print(f"Median: {statistics.median(added):+.1f}%; the limit is {LIMIT_PERCENT}%.")
sys.exit(statistics.median(added) > LIMIT_PERCENT)
