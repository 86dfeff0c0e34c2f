"""Every command and format beside its peer, on a tiny program, on workloads and on larger inputs.

    reports.py [INPUT...]      tiny, lua, sqlite, templates, binutils, sqlite-x10; all if none is named
"""
import shutil
import subprocess
import sys

from common import ROUNDS, RUNTIME, TESTS, WORK, build, interleave, median, ratio, run_command, source, table

FLAGS = "-g -fprofile-arcs -ftest-coverage -w"
TEMPLATES = """#include <map>
#include <nlohmann/json.hpp>
#include <regex>
int main() {
    std::map<std::string, std::vector<double>> rows;
    for (int i = 0; i < 3000; i++)
        rows[std::regex_replace(std::to_string(i), std::regex("[0-4]+"), "x")].push_back(i);
    return nlohmann::json::from_cbor(nlohmann::json::to_cbor(nlohmann::json::parse(nlohmann::json(rows).dump()))).empty();
}
"""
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


def workload(name):
    folder = build(name, "flags")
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
    "templates": lambda: made("templates", f"g++ {FLAGS} main.cc -o prog {RUNTIME}; ./prog", main_cc=TEMPLATES),
    "binutils": lambda: made("binutils", f"""tar xf /usr/src/binutils/binutils-*.tar.xz --strip-components=1
        {{ ./configure -q --disable-nls --disable-werror --disable-gprofng CFLAGS='{FLAGS}' LDFLAGS='{RUNTIME}'
        make -j2 all-opcodes all-libctf all-libsframe configure-binutils MAKEINFO=true
        make -j2 -C binutils objdump; }} 2>/dev/null
        find . -name '*.gcda' -delete; mv binutils/objdump prog; ./prog -d -W prog 2>/dev/null"""),
    "sqlite-x10": sqlite_ten_times,
}
# On larger inputs these take minutes.
SLOW_PEERS_ON = ["tiny", "lua", "sqlite"]


def doors(name, folder):
    """Each row: its title, our command's arguments, and the peer's name and command."""
    data = sorted(folder.rglob("*.gcda"))
    report = ["./prog", *(["--include", "*/include/*"] if name == "templates" else [])]
    slow = name in SLOW_PEERS_ON

    def export(format_name):
        return [*report, "--format", format_name, "-o", f"out.{format_name}"]

    return [
        ("default report", report, "gcov", ["gcov", "-t", *data]),
        ("json", export("json"), "gcov -j", ["gcov", "-j", *data]),
        ("listing", export("listing"), "gcov", ["gcov", "-p", *data]),
        ("lcov", export("lcov"), "lcov -c",
         slow and ["lcov", "-q", "--rc", "lcov_branch_coverage=1", "-c", "-d", ".", "-o", "peer.info"]),
        ("cobertura", export("cobertura"), "gcovr -x", slow and ["gcovr", "-r", "/", "-x", "peer.xml", "."]),
        *((format_name, export(format_name), None, None) for format_name in ("html", "gprof", "callgrind", "folded")),
        ("show", ["show", "./prog", "main"], None, None),
        ("info", ["info", "./prog"], None, None),
        ("report from JSON", ["out.json"], None, None),
        ("diff", ["diff", "out.json", "out.json"], None, None),
        ("merge of two", ["merge", "out.json", "out.json", "-o", "merged.json"], None, None),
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
