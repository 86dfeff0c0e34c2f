"""What `run --wall` adds to a program's own elapsed time, beside `strace -c`."""
import statistics
import subprocess

import common

WAYS = {"plain": [], "run": ["linecost", "run", "-o", "/dev/null"],
        "run --wall": ["linecost", "run", "--wall", "-o", "/dev/null"],
        "strace -c": ["strace", "-f", "-c", "-o", "/dev/null"]}


def elapsed(workload, folder, wrapper):
    """Timed inside the wrapper, so that the report afterwards is left out."""
    timer = ["bash", "-c", 'TIMEFORMAT=%3R; { time "$@" 2>/dev/null; } 2>elapsed', "bash"]
    subprocess.run(common.run_command(workload, folder, *wrapper, *timer), check=True)
    return float((folder / "elapsed").read_text())


def row(workload):
    folder = common.build(workload, "plain")
    rounds = [{way: elapsed(workload, folder, wrapper) for way, wrapper in WAYS.items()} for _ in range(common.ROUNDS)]
    pairs = [("run --wall", "run"), ("run --wall", "plain"), ("strace -c", "plain")]
    return [workload, *(f"{100 * statistics.median(r[a] / r[b] for r in rounds) - 100:+.1f}%" for a, b in pairs)]


common.table(["added time", "--wall over run", "run --wall over plain", "strace -c over plain"],
             map(row, ["lua", "zlib", "zstd"]))
