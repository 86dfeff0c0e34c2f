"""Time and memory of reports on SQLite, beside gcov's. The default report must be no slower."""
import subprocess
import sys

from common import build, interleave, median, ratio, run_command, table

folder = build("sqlite", "flags")
subprocess.run(run_command("sqlite", folder), check=True)
gcov = ["gcov", *sorted(folder.glob("*.gcda"))]
results = interleave({"gcov": gcov, "linecost": ["linecost", "./prog"], "gcov -j": [*gcov, "-j"],
                      "linecost --format json": ["linecost", "./prog", "--format", "json", "-o", "profile.json"]},
                     cwd=folder)
table(["report", "wall, s", "CPU, s", "memory, MB"],
      [[f"`{name}`", f"{median(results, name, 'wall'):.3f}", f"{median(results, name, 'cpu'):.3f}",
        f"{median(results, name, 'mb'):.0f}"] for name in results])
for ours, theirs in ("linecost", "gcov"), ("linecost --format json", "gcov -j"):
    print(f"`{ours}` takes {ratio(results, ours, theirs, 'wall'):.2f} of the time of `{theirs}`.")
sys.exit(ratio(results, "linecost", "gcov", "wall") > 1)
