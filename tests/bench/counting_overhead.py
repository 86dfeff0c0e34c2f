"""What counting adds to a program's CPU time, sampling off, beside gcov's and clang's counters and cachegrind."""
import os
import sys
import time

import common

os.environ["LINECOST_HZ"] = "0"
os.environ["LLVM_PROFILE_FILE"] = "/dev/null"
CLANG = {"CC": "clang", "CXX": "clang++"}
COVERAGE = "-O2 -g -fprofile-instr-generate -fcoverage-mapping"
WAYS = {
    "plain": {},
    "gcov": {},
    "cc": {},
    "instructions": {},
    "clang": CLANG,
    "clang-coverage": CLANG | {"CFLAGS": COVERAGE},
    "clang-cc": {"CC": "linecost cc clang", "CXX": "linecost cc clang++"},
}
# In C++, linecost counts system headers and clang's source coverage does not. These turn that round.
CXX_WORKLOADS = ["json", "templates"]
HEADER_WAYS = {
    "clang-coverage-with-headers": CLANG | {"CFLAGS": f"{COVERAGE} -Qunused-arguments -mllvm -system-headers-coverage"},
    "clang-cc-without-headers": WAYS["clang-cc"] | {"CFLAGS": "-O2 -g -fprofile-exclude-files=/usr/include/;/include/c../"},
}
# Each column: its title, the build, and the plain build that it is held against.
COLUMNS = [("gcc --coverage", "gcov", "plain"), ("linecost cc gcc", "cc", "plain"),
           ("--count=instructions gcc", "instructions", "plain"),
           ("clang's source coverage", "clang-coverage", "clang"), ("linecost cc clang", "clang-cc", "clang")]
CACHEGRIND = ["valgrind", "-q", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]


build_rows, header_rows = [], []


def build_all(workload):
    folders, seconds = {}, {}
    for way, variables in (WAYS | HEADER_WAYS if workload in CXX_WORKLOADS else WAYS).items():
        start = time.perf_counter()
        folders[way] = common.build(workload, way, **variables)
        seconds[way] = time.perf_counter() - start
    build_rows.append([workload, *(f"{100 * seconds[way] / seconds[base] - 100:+.0f}%" for _, way, base in COLUMNS)])
    return folders


def added(results, way, base):
    return f"{100 * common.ratio(results, way, base, 'cpu') - 100:+.1f}%"


def row(workload):
    folders = build_all(workload)
    results = common.interleave({way: common.run_command(workload, folder) for way, folder in folders.items()})
    if workload in CXX_WORKLOADS:
        header_rows.append([workload, *(added(results, way, "clang") for way in HEADER_WAYS)])
    # So slow that noise hardly matters: one run will do.
    cachegrind = common.measure(common.run_command(workload, folders["plain"], *CACHEGRIND))["cpu"]
    return [workload, *(added(results, way, base) for _, way, base in COLUMNS),
            f"{100 * cachegrind / common.median(results, 'plain', 'cpu') - 100:+,.0f}%"]


TITLES = [title for title, _, _ in COLUMNS]
common.table(["added CPU time", *TITLES, "cachegrind"], map(row, sys.argv[1:] or common.WORKLOADS + common.UNTUNED))
common.table(["added CPU time", *HEADER_WAYS], header_rows)
common.table(["added build time, one round", *TITLES], build_rows)
