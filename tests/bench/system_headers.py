"""What counting C++ adds to CPU time under clang, with counters in system headers and without."""
import os

import common

os.environ["LINECOST_HZ"] = "0"
os.environ["LLVM_PROFILE_FILE"] = "/dev/null"
COVERAGE = "clang++ -Qunused-arguments -fprofile-instr-generate -fcoverage-mapping"
EXCLUDE = "-fprofile-exclude-files=/usr/include/;/include/c../"
# Each column: its title, the build's folder, and the compiler.
COLUMNS = [("clang's source coverage, with them", "clang-coverage-all", f"{COVERAGE} -mllvm -system-headers-coverage"),
           ("linecost cc clang, with them", "clang-cc", "linecost cc clang++"),
           ("clang's source coverage, without", "clang-coverage", COVERAGE),
           ("linecost cc clang, without", "clang-cc-own", f"linecost cc clang++ {EXCLUDE}")]


def row(workload):
    compilers = {"clang": "clang++"} | {way: compiler for _, way, compiler in COLUMNS}
    results = common.interleave({way: common.run_command(workload, common.build(workload, way, CXX=compiler))
                                 for way, compiler in compilers.items()})
    return [workload, *(f"{100 * common.ratio(results, way, 'clang', 'cpu') - 100:+.1f}%" for _, way, _ in COLUMNS)]


common.table(["added CPU time", *(title for title, _, _ in COLUMNS)], map(row, ["json", "templates"]))
