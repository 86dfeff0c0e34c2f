"""The lcov export on sqlite, beside `lcov -c`."""
import subprocess

import common

folder = common.build("sqlite", "flags")
subprocess.run(common.run_command("sqlite", folder), check=True)
results = common.interleave({
    "linecost": ["linecost", "./prog", "--format", "lcov", "-o", "ours.info"],
    "lcov": ["lcov", "-q", "--rc", "lcov_branch_coverage=1", "-c", "-d", ".", "-o", "theirs.info"],
}, rounds=min(common.ROUNDS, 3), cwd=folder)
common.table(["sqlite", "linecost", "lcov -c", "times faster"],
             [["lcov export", *(f"{common.median(results, name, 'wall'):.3f} s" for name in results),
               f"{common.ratio(results, 'lcov', 'linecost', 'wall'):.0f}"]])
