"""The costliest lines against perf's, and the sum of all lines' costs against the kernel's CPU time.

perf names the line of the instruction itself, so the comparison is of the time that a line spends
in its own instructions. Both tools watch the same run, so only their sampling differs.
"""
import json
import math
import os
import subprocess
import sys
from collections import Counter

from common import RUNTIME, WORKLOADS, build, measure, run_command, table

TOP = 10
LIMIT_SIGMAS = 4
LIMIT_SUM_PERCENT = 5


def output(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def report(folder, *options):
    return json.loads(output("linecost", folder / "prog", "--format", "json", *options))


def perf_samples(folder):
    """Samples by file name and line."""
    samples = Counter()
    for row in output("perf", "report", "-i", folder / "perf.data", "--stdio", "-q", "--no-inline", "--dsos", "prog",
                      "--sort", "srcline", "--fields", "sample,srcline").splitlines():
        if row.strip():
            count, place = row.split()[:2]
            samples[place] += int(count)
    return samples


def our_samples(profile):
    functions = profile["functions"] + profile["other_functions"]
    samples = Counter()
    for stack, _, kind, _, count, *_ in profile["times"]:
        _, function, line, _, *path = profile["stacks"][stack]
        if kind == "user" and line and functions[function]["module"] == "prog":
            samples[f"{os.path.basename(path[0] if path else functions[function]['path'])}:{line}"] += count
    return samples


def sigmas(ours, theirs, place):
    """How far two shares are apart, in standard errors of their difference."""
    pooled = (ours[place] + theirs[place]) / (ours.total() + theirs.total())
    error = math.sqrt(pooled * (1 - pooled) * (1 / ours.total() + 1 / theirs.total()))
    return abs(ours[place] / ours.total() - theirs[place] / theirs.total()) / error


rows, failed = [], False
for workload in sys.argv[1:] or WORKLOADS:
    # With DWARF 5, perf (through binutils 2.40) puts some headers' lines into the main file.
    folder = build(workload, "flags-dwarf4", CFLAGS="-O2 -gdwarf-4 --coverage", LDLIBS=RUNTIME)
    kernel_s = measure(run_command(workload, folder))["cpu"]
    summed = sum(line["cost_ns"] or 0 for file in report(folder)["files"] for line in file["lines"]) / 1e7 / kernel_s
    output("linecost", "reset", folder / "prog")
    output(*run_command(workload, folder, "perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-F", "1733", "--"))
    ours, theirs = our_samples(report(folder, "--include", "*")), perf_samples(folder)
    worst, place = max((sigmas(ours, theirs, place), place)
                       for place, _ in ours.most_common(TOP) + theirs.most_common(TOP))
    rows.append([workload, f"{summed:.1f}%", f"{ours.total()} / {theirs.total()}",
                 f"{place}: {ours[place] / ours.total():.1%} / {theirs[place] / theirs.total():.1%}", f"{worst:.1f}"])
    failed |= worst > LIMIT_SIGMAS or abs(summed - 100) > LIMIT_SUM_PERCENT
table(["workload", "lines' costs, of CPU time", "samples: linecost / perf", f"least agreement in the top {TOP}",
       "standard errors"], rows)
sys.exit(failed)
