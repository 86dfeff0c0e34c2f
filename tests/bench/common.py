"""What the benchmarks share: building workloads, and timing commands in turn."""
import itertools
import os
import statistics
import subprocess
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
PREFIX = Path(os.environ["LINECOST_PREFIX"])
WORK = Path(os.environ.get("BENCH_DIR", PREFIX.parent / "bench"))
ROUNDS = int(os.environ.get("BENCH_ROUNDS", "9"))
WORKLOADS = ["lua", "sqlite", "zlib", "zstd", "json", "kernels"]
UNTUNED = ["templates", "objdump"]
RUNTIME = f"-L{PREFIX}/lib -Wl,-rpath,{PREFIX}/lib -llinecost"
os.environ["PATH"] = f"{PREFIX}/bin:{os.environ['PATH']}"

# The ways to build, as the variables that tests/workloads/workloads reads.
BUILDS = {
    "plain": {},
    "gcov": {"CFLAGS": "-O2 -g -fprofile-arcs -ftest-coverage"},
    "flags": {"CFLAGS": "-O2 -g -fprofile-arcs -ftest-coverage", "LDLIBS": RUNTIME},
    "cc": {"CC": "linecost cc gcc", "CXX": "linecost cc g++"},
    "instructions": {"CC": "linecost cc --count=instructions gcc", "CXX": "linecost cc --count=instructions g++"},
}


def build(workload, way, **variables):
    """Builds a workload afresh, and returns its folder. `way` names an entry of BUILDS, or just the folder."""
    folder = WORK / way / workload
    subprocess.run(["rm", "-rf", folder], check=True)
    subprocess.run([TESTS / "workloads/workloads", "build", workload, folder], check=True,
                   env=os.environ | BUILDS.get(way, {}) | variables)
    return folder


def source(package):
    """The folder of a package's source, or of SQLite's "amalgamation"."""
    return Path(subprocess.check_output([TESTS / "workloads/workloads", "source", package], text=True).strip())


def run_command(workload, folder, *wrapper):
    """The command that runs a built workload on its input."""
    return [TESTS / "workloads/workloads", "run", workload, folder, *wrapper]


def measure(command, cwd=None):
    """Returns the wall seconds, the CPU seconds and the peak memory in MB of one run."""
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"exit status {child.returncode}: {command}")
    return {"wall": time.perf_counter() - start, "cpu": usage.ru_utime + usage.ru_stime, "mb": usage.ru_maxrss / 1024}


def interleave(commands, rounds=ROUNDS, cwd=None):
    """Runs the named commands in turn, round after round, so that noise hits them alike."""
    results = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            results[name].append(measure(command, cwd))
    return results


def median(results, name, figure):
    return statistics.median(result[figure] for result in results[name])


def ratio(results, name, base, figure):
    """The median, over the rounds, of one command's figure divided by another's."""
    return statistics.median(a[figure] / b[figure] for a, b in zip(results[name], results[base]))


def table(header, rows):
    """Prints Markdown, as docs/performance.md has it."""
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print(flush=True)
