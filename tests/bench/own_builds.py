"""Real programs build through `linecost cc` with no fallback, and behave as their plain builds do."""
import json
import os
import re
import shutil
import subprocess
import sys

from common import TESTS, WORK, WORKLOADS, build, run_command, source, table

JOBS = f"-j{os.cpu_count()}"
# For each package: how its own build system builds it, the program, and a use that must succeed.
SYSTEMS = {
    "lua5.4": (f'make {JOBS} -C src posix CC="$CC -std=gnu99"', "src/lua", f"src/lua '{TESTS}/workloads/mix.lua'"),
    "zlib": (f"./configure && make {JOBS} all", "minigzipsh", "make test"),
    "libzstd": (f"make {JOBS} -C programs zstd", "programs/zstd",
                "programs/zstd -T2 <lib/zstd.h | programs/zstd -d | cmp - lib/zstd.h"),
}


def lines_run(program):
    report = subprocess.run(["linecost", program, "--format", "json"], check=True, capture_output=True)
    return sum(bool(line["runs"]) for file in json.loads(report.stdout)["files"] for line in file["lines"])


def fallbacks(folder):
    return len(list(folder.rglob("*.gcno")))


def own_build(package):
    command, program, use = SYSTEMS[package]
    folder = WORK / "own" / package
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source(package), folder, symlinks=True)
    made = subprocess.run(f"({command}) && {use}", shell=True, cwd=folder, stdout=subprocess.PIPE, text=True,
                          stderr=subprocess.STDOUT, env=os.environ | {"CC": "linecost cc gcc", "MAKEFLAGS": ""})
    if made.returncode:
        raise SystemExit(made.stdout)
    return [f"{package}, own build", fallbacks(folder), lines_run(folder / program), True]


def output(workload, folder):
    subprocess.run(run_command(workload, folder), check=True)
    printed = (folder / "stdout").read_bytes()
    return re.sub(rb"[ .]*\d+\.\d+s$", b"", printed, flags=re.M) if workload == "sqlite" else printed  # its timings


def workload_build(workload):
    folder = build(workload, "cc")
    printed = output(workload, folder)
    agrees = bool(printed) and printed == output(workload, build(workload, "plain"))
    return [workload, fallbacks(folder), lines_run(folder / "prog"), agrees]


rows = [*map(own_build, SYSTEMS), *(workload_build(name) for name in WORKLOADS)]
table(["build", "fallbacks", "lines that ran", "right output"], rows)
sys.exit(any(fallen or not lines or not right for _, fallen, lines, right in rows))
