"""Every command and format beside its peer, on a tiny program, on workloads and on larger inputs.

    reports.py [INPUT...]      tiny, lua, sqlite, templates, objdump, sqlite-x10; all if none is named
"""
import shutil
import subprocess
import sys

from common import ROUNDS, RUNTIME, TESTS, WORK, build, interleave, median, ratio, run_command, source, table

FLAGS = "-g -fprofile-arcs -ftest-coverage -w"
SQLITE_COPY = """
int run{0}(void) {{
    sqlite3 *db;
    return sqlite3_open(":memory:", &db) || sqlite3_exec(db, "create table t as with recursive n(i) as (select 1 "
        "union all select i + 1 from n limit 100000) select i, hex(i) h from n; create index x on t(h)", 0, 0, 0);
}}
"""


def made(name, script, **files):
    folder = WORK / "inputs" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for stem, text in files.items():
        (folder / stem.replace("_", ".")).write_text(text)
    subprocess.run(["bash", "-ec", script], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder


def workload(name, **variables):
    folder = build(name, "flags", **variables)
    subprocess.run(run_command(name, folder), check=True)
    return folder


def sqlite_ten_times():
    text = (source("amalgamation") / "sqlite3.c").read_text(errors="replace")
    copies = {f"copy{i}_c": text + SQLITE_COPY.format(i) for i in range(10)}
    main = "int main(void) { return " + " | ".join(f"run{i}()" for i in range(10)) + "; }"
    return made("sqlite-x10", f"""printf '%s\\n' copy*.c | xargs -n1 -P2 gcc {FLAGS} -DSQLITE_THREADSAFE=0 -c
        for i in {{0..9}}; do objcopy -G run$i copy$i.o; done
        gcc {FLAGS} -std=gnu89 main.c copy*.o -o prog {RUNTIME} -lm; ./prog""", main_c=main, **copies)


INPUTS = {
    "tiny": lambda: made("tiny", f"gcc -O2 {FLAGS} {TESTS}/../samples/swap_sort.c -o prog {RUNTIME}; ./prog"),
    "lua": lambda: workload("lua"),
    "sqlite": lambda: workload("sqlite"),
    "templates": lambda: workload("templates", CFLAGS=FLAGS),
    "objdump": lambda: workload("objdump", CFLAGS=FLAGS),
    "sqlite-x10": sqlite_ten_times,
}
# On larger inputs these take minutes.
SLOW_PEERS_ON = ["tiny", "lua", "sqlite", "objdump"]


def sample_with_perf(name, folder):
    """Records one more run for perf alone. Returns false where perf is missing or not allowed."""
    wrapper = ["env", f"LINECOST_DIR={folder}/aside", f"GCOV_PREFIX={folder}.aside", "perf", "record", "-q", "-F", "997"]
    command = [*wrapper, "./prog"] if name == "tiny" else run_command(name, folder, *wrapper)
    return subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL).returncode == 0


def doors(name, folder):
    """Each row: its title, our command's arguments, and the peer's name and command."""
    data = sorted(folder.rglob("*.gcda"))
    report = ["./prog", *(["--include", "*/include/*"] if name == "templates" else [])]
    slow = name in SLOW_PEERS_ON

    def export(format_name):
        return [*report, "--format", format_name, "-o", f"out.{format_name}"]

    return [
        ("default report", report, "gcov", ["gcov", "-t", *data]),
        *([("default report", report, "perf report --sort srcline", ["perf", "report", "--stdio", "--sort", "srcline"])]
          if slow and sample_with_perf(name, folder) else []),
        ("json", export("json"), "gcov -j", ["gcov", "-j", *data]),
        ("listing", export("listing"), "gcov", ["gcov", "-p", *data]),
        ("lcov", export("lcov"), "lcov -c",
         slow and ["lcov", "-q", "--rc", "lcov_branch_coverage=1", "-c", "-d", ".", "-o", "peer.info"]),
        ("cobertura", export("cobertura"), "gcovr -x",
         slow and shutil.which("gcovr") and ["gcovr", "--filter", ".*", "-x", "peer.xml", "."]),
        ("html", export("html"), "genhtml alone", slow and ["genhtml", "-q", "peer.info", "-o", "genhtml"]),
        *((format_name, export(format_name), None, None) for format_name in ("gprof", "callgrind", "folded")),
        ("show", ["show", "./prog", "main"], None, None),
        ("info", ["info", "./prog"], None, None),
        ("report from JSON", ["out.json"], None, None),
        ("diff", ["diff", "out.json", "out.json"], None, None),
        ("merge of two", ["merge", "out.json", "out.json", "-o", "merged.json"], "lcov -a",
         slow and ["lcov", "-q", "--rc", "lcov_branch_coverage=1", "-a", "peer.info", "-a", "peer.info", "-o", "sum.info"]),
        ("trend of three", ["trend", "out.json", "out.json", "out.json"], None, None),
    ]


def row(folder, title, arguments, peer_name, peer):
    commands = {"ours": ["linecost", *arguments]} | ({"peer": peer} if peer else {})
    results = interleave(commands, 1 if peer and peer[0] != "gcov" else ROUNDS if peer else 3, folder)
    figures = [f"{1000 * median(results, who, 'wall'):,.0f} ms, {median(results, who, 'mb'):.0f} MB" for who in results]
    if not peer:
        return [title, *figures, "", "", ""]
    return [title, figures[0], f"`{peer_name}`", figures[1], f"{ratio(results, 'peer', 'ours', 'wall'):.1f}"]


for input_name in sys.argv[1:] or INPUTS:
    built = INPUTS[input_name]()
    table([input_name, "linecost", "peer", "", "times faster"], [row(built, *door) for door in doors(input_name, built)])
