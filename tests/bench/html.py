"""The HTML report on SQLite: written 20 times faster than by lcov and genhtml, and open in two seconds."""
import statistics
import subprocess
import sys
import time

from common import ROUNDS, TESTS, build, interleave, median, ratio, run_command, table

sys.path.append(str(TESTS))
from browser import Browser

# Each frame jumps a screen on, so that every row is made anew.
SCROLL = """(async () => {
    const scroller = document.querySelector(".scroller"), start = performance.now();
    for (let frame = 0; frame < 100; frame++) {
        scroller.scrollTop += scroller.clientHeight;
        await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / 100;
})()"""


def seconds_to_open(browser, fragment):
    start = time.perf_counter()
    browser.open(fragment)
    return time.perf_counter() - start


folder = build("sqlite", "flags")
subprocess.run(run_command("sqlite", folder), check=True)
ours, theirs = "linecost --format html", "lcov -c, genhtml"
results = interleave({ours: ["linecost", "./prog", "--format", "html", "-o", "report.html"],
                      theirs: ["sh", "-c", "lcov -q -c -d . -o all.info && genhtml -q all.info -o genhtml"]},
                     rounds=min(ROUNDS, 5), cwd=folder)
table(["report", "wall, s", "CPU, s", "memory, MB"],
      [[f"`{name}`", f"{median(results, name, 'wall'):.3f}", f"{median(results, name, 'cpu'):.3f}",
        f"{median(results, name, 'mb'):.0f}"] for name in results])
speed = ratio(results, theirs, ours, "wall")
print(f"linecost is {speed:.0f} times as fast, or {ratio(results, theirs, ours, 'cpu'):.0f} by CPU time.")

with Browser(folder / "report.html") as page:
    page.open("#files")
    page.click(".window a = sqlite3.c")
    link = page.eval("location.hash")
    seconds = statistics.median(seconds_to_open(page, link) for _ in range(ROUNDS))
    if not page.text(".selected code"):
        sys.exit("sqlite3.c did not open")
    print(f"The page has {(folder / 'report.html').stat().st_size / 1e6:.1f} MB. A link into sqlite3.c opens in "
          f"{seconds:.2f} s, and scrolling by a whole screen takes {page.eval(SCROLL):.0f} ms.")
sys.exit(speed < 20 or seconds > 2)
