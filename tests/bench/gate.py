"""Plants regressions and harmless edits in real programs, and asks the gate about each, at a 1% limit.

Profiles stay in the bench folder. With GATE_REUSE=1, those that are there are not recorded again.
"""
import difflib
import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import BUILDS, TESTS, WORK, interleave, median, source, table

WAYS = {"instructions": "instructions", "runs": "cc"}
LEAST_REGRESSION = 0.02


def swap(old, new):
    """Replaces the first match of a pattern."""
    return lambda text: re.sub(old, new, text, count=1, flags=re.S)


def rename(old, new):
    return lambda text: re.sub(rf"\b{old}\b", new, text)


def both(first, second):
    return lambda text: second(first(text))


def comment(text):
    return re.sub(r"\n}\n\n", "\n}\n\n/*\n * A note.\n */\n\n", "/* A note. */\n\n" + text)


def reformat(style):
    command = ["clang-format", f"--style={{BasedOnStyle: {style}, SortIncludes: false}}"]
    return lambda text: subprocess.check_output(command, input=text, text=True)


def move_to_end(start):
    return swap(rf"\n({start}[^;]*?\{{.*?\n}}\n)(.*)", r"\n\2\n\1")


LEXER, WRITER = "nlohmann/detail/input/lexer.hpp", "nlohmann/detail/output/serializer.hpp"
# Each is a name, a file and an edit of its text; or, in place of the edit, the file's new name.
REGRESSIONS = {
    "lua": [
        ("extra loop: clear new objects", "lgc.c",
         swap(r"(  o->marked = luaC_white\(g\);)", r"  for (size_t i = 0; i < sz; i++) ((volatile char *)o)[i] = 0;\n\1")),
        ("worse constant: collector's pause", "lgc.h", swap(r"(define LUAI_GCPAUSE +)200", r"\g<1>120")),
        ("worse constant: string table's load", "lstring.c", swap(r"tb->nuse >= tb->size", "tb->nuse / 64 >= tb->size")),
        ("worse hash", "lstring.c", swap(r"h \^= \(\(h<<5\) \+ \(h>>2\) \+", "h += (")),
        ("more calls: check types in sort", "ltablib.c",
         swap(r"if \(lua_isnil\(L, 2\)\)", "if (lua_isnil(L, 2) && lua_type(L, a) == lua_type(L, b))")),
        ("lost early exit: no fast path in lua_geti", "lapi.c",
         swap(r"(int lua_geti .*?)luaV_fastgeti\(L, t, n, slot\)",
              r"\1luaV_fastget(L, t, (&(TValue){{.i = n}, LUA_VNUMINT}), slot, luaH_get)")),
    ],
    "zlib": [
        ("lost early exit: long chains after a good match", "deflate.c", swap(r" *chain_length >>= 2;\n", "")),
        ("lost early exit: last byte not tried first", "deflate.c",
         swap(r"match\[best_len\] +!= scan_end +\|\|\s*match\[best_len - 1\] != scan_end1 \|\|\s*", "")),
        ("worse constant: chain length", "deflate.c", swap(r"16, 128, 128,", "16, 128, 256,")),
        ("worse constant: memory level", "gzguts.h", swap(r"DEF_MEM_LEVEL 8", "DEF_MEM_LEVEL 4")),
        ("dearer operation: % for &", "deflate.c", swap(r"cur_match & wmask", "cur_match % (wmask + 1)")),
        ("more calls: a second checksum", "deflate.c",
         swap(r"(strm->adler = crc32\(strm->adler, buf, len\);)", r"\1\n        strm->reserved = adler32(1, buf, len);")),
        ("extra loop: search for the length code", "trees.c",
         swap(r"code = _length_code\[lc\];", "for (code = LENGTH_CODES - 1; code > _length_code[lc] && base_length[code] >= 0;) code--;")),
    ],
    "sqlite": [
        ("worse constant: more queries", "speedtest1.c", swap(r"n = 25;(\s*speedtest1_begin_test\(130)", r"n = 100;\1")),
        ("extra loop: clear the buffer", "speedtest1.c",
         swap(r"(  if\( n>=1000000000 \))", r"  for(int k=0; k<nOut/4; k++) zOut[k] = 0;\n\1")),
        ("lost early exit: always prepare again", "speedtest1.c", swap(r"if\( g.bReprepare \)", "if( g.pStmt )")),
        ("more calls: expand each statement", "speedtest1.c",
         swap(r"(void speedtest1_run\(void\).*?g.nResult = 0;)", r"\1\n  sqlite3_free(sqlite3_expanded_sql(g.pStmt));")),
        ("lost early exit: no fast comparisons", "sqlite3.c", swap(r"nAllField<=13 \)", "nAllField<=0 )")),
    ],
    "json": [
        ("extra loop: recount the column", LEXER,
         swap(r"(        if \(current == '\\n'\))",
              r"        for (auto c : token_string) position.chars_read_current_line += c == 9;\n\1")),
        ("more calls: give memory back", LEXER, swap(r"(token_string.clear\(\);)", r"\1\n        token_string.shrink_to_fit();")),
        ("dearer operation: a copy for each byte", WRITER, swap(r"uint8_t>\(s\[i\]\)", "uint8_t>(string_t(s)[i])")),
        ("worse constant: indented text", "json_mix.cpp", swap(r"dump\(\)", "dump(1)")),
    ],
}
HARMLESS = {
    "lua": [
        ("comments", "ltable.c", comment),
        ("rename a function", "lstring.c", rename("internshrstr", "intern_short")),
        ("rename a variable", "lgc.c", rename("g", "global")),
        ("move a function", "lapi.c", move_to_end("LUA_API int lua_geti ")),
        ("rename a file", "ltablib.c", "tables.c"),
        ("reformat a file", "lapi.c", reformat("GNU")),
        ("inline by hand", "ltablib.c", swap(r"set2\(L, i, j\);", "lua_seti(L, 1, i);\n    lua_seti(L, 1, j);")),
        ("forbid inlining of a cold function", "lstring.c", swap(r"static void growstrtab", "__attribute__((noinline)) static void growstrtab")),
    ],
    "zlib": [
        ("comments", "deflate.c", comment),
        ("rename a function and its variables", "deflate.c",
         both(rename("longest_match", "best_match"), both(rename("cur_match", "at"), rename("scan", "here")))),
        ("rename a file", "deflate.c", "squeeze.c"),
        ("reformat a file", "deflate.c", reformat("LLVM")),
        ("split a hot line", "deflate.c", swap(r"match = s->window \+ cur_match;", "match =\n s->window +\n cur_match;")),
        ("extract a function", "deflate.c",
         both(swap(r"prev\[cur_match & wmask\]", "older(prev, cur_match, wmask)"),
              swap(r"(\nlocal uInt longest_match\(s,)", r"\nlocal IPos older(Posf *p, IPos at, uInt mask)\n{\n    return p[at & mask];\n}\n\1"))),
        ("an improvement", "deflate.c", swap(r"16, 128, 128,", "16, 128, 64,")),
    ],
    "sqlite": [
        ("comments and a renamed function", "sqlite3.c", both(comment, rename("sqlite3VdbeExec", "sqlite3VdbeRun"))),
        ("reformat a file", "speedtest1.c", reformat("LLVM")),
        ("rename a variable", "speedtest1.c", rename("zNum", "zName")),
        ("a check that never fires", "speedtest1.c", swap(r"(  if\( n>=1000000000 \))", r"  if( nOut<0 ) abort();\n\1")),
    ],
    "json": [
        ("rename a member", LEXER, rename("token_string", "raw_token")),
        ("reformat a file", LEXER, reformat("Google")),
        ("rename a function", WRITER, rename("dump_escaped", "write_escaped")),
    ],
}


def copy_sources(workload, folder):
    """Returns the compiler's flags, and the program's arguments."""
    if workload == "lua":
        files = [file for file in (source("lua5.4") / "src").glob("*.[ch]") if file.name != "luac.c"]
        script = (TESTS / "workloads/mix.lua").read_text()
        (folder / "mix.lua").write_text(script.replace("00000", "0000").replace("(33)", "(28)").replace("1, 40 ", "1, 4 "))
        how = "-O2 -DLUA_USE_POSIX", "mix.lua"
    elif workload == "zlib":
        files = [*source("zlib").glob("*.[ch]"), source("zlib") / "test/minigzip.c"]
        (folder / "input").write_bytes((source("amalgamation") / "sqlite3.c").read_bytes()[:2 << 20])
        how = "-O2 -DHAVE_UNISTD_H", "<input"
    elif workload == "sqlite":
        files = [*source("amalgamation").glob("sqlite3.[ch]"), source("sqlite3") / "test/speedtest1.c"]
        how = "-O1 -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION", "--memdb --size 5"
    else:
        files = []
        shutil.copytree("/usr/include/nlohmann", folder / "nlohmann")
        (folder / "json_mix.cpp").write_text((TESTS / "workloads/json_mix.cpp").read_text().replace("20000", "1000"))
        how = "-O1", ""
    for file in files:
        shutil.copy(file, folder)
    return how


class Checkout:
    """A private copy of a workload, built one way. Edits are made in it and undone."""

    def __init__(self, workload, metric):
        self.folder = WORK / "gate" / metric / workload
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.flags, self.arguments = copy_sources(workload, self.folder)
        self.compiler = BUILDS[WAYS[metric]]["CXX" if workload == "json" else "CC"]
        self.built = False

    def shell(self, command):
        subprocess.run(["nice", "sh", "-ec", command], cwd=self.folder, check=True, stdout=subprocess.DEVNULL,
                       env=os.environ | {"LINECOST_HZ": "0"})

    def units(self):
        return sorted([*self.folder.glob("*.c"), *self.folder.glob("*.cpp")])

    def compile(self, units):
        self.shell(f"{self.compiler} {self.flags} -g -w -I. -MMD -c " + " ".join(unit.name for unit in units))

    def record(self, profile, runs=1):
        self.shell(f"rm -rf prog* *.gcda; {self.compiler} *.o -o prog -lm;" + f"./prog {self.arguments};" * runs +
                   f"linecost ./prog --root . --format json -o '{profile}'")

    def build(self):
        if not self.built:
            self.compile(self.units())
        self.built = True

    def record_edit(self, profile, name, edit):
        self.build()
        file = self.folder / name
        stale = [unit for unit in self.units() if name in unit.with_suffix(".d").read_text().replace("./", "").split()]
        saved = {path: path.read_bytes() for unit in stale for path in self.folder.glob(unit.stem + ".*")}
        saved[file] = file.read_bytes()
        if isinstance(edit, str):
            stale = [file.rename(self.folder / edit)]
            file.with_suffix(".o").unlink()
        else:
            file.write_text(edit(file.read_text()))
            assert file.read_bytes() != saved[file], f"the edit for {profile} changed nothing"
        self.compile(stale)
        self.record(profile)
        if isinstance(edit, str):
            self.shell(f"rm {Path(edit).stem}.*")
        for path, data in saved.items():
            path.write_bytes(data)


def edited_lines(old, new):
    """The numbers of the new or changed lines; for a removal, of the line that took its place."""
    old, new = old.split("\n"), new.split("\n")
    same = len(os.path.commonprefix([old, new]))
    tail = len(os.path.commonprefix([old[same:][::-1], new[same:][::-1]]))
    steps = difflib.SequenceMatcher(None, old[same:len(old) - tail], new[same:len(new) - tail]).get_opcodes()
    return {same + 1 + at for tag, _, _, first, end in steps if tag != "equal" for at in range(first, max(end, first + 1))}


def profile_path(metric, workload, name):
    return WORK / "gate" / metric / (re.sub(r"\W+", "-", f"{workload} {name}") + ".json")


def is_needed(profile):
    return not (os.environ.get("GATE_REUSE") and profile.exists())


def distractions(workload):
    return [name for name, _, _ in HARMLESS[workload] if name != "an improvement"]


def ask(base, profile, guilty=()):
    done = subprocess.run(["linecost", "diff", base, profile, "--fail-over", "1%", "--format", "json"], stdout=subprocess.PIPE)
    assert done.returncode in (0, 1), f"cannot compare {profile}"
    diff = json.loads(done.stdout)
    named = {kind: any((row["path"], row["line"]) in guilty for row in diff[kind][:3]) for kind in ("lines", "suspects")}
    return {"failed": done.returncode == 1, "change": diff["change"]} | named


def judge(metric):
    """Maps each workload and edit's name to what the gate said."""
    results = {}
    for workload, regressions in REGRESSIONS.items():
        checkout = Checkout(workload, metric)
        base = profile_path(metric, workload, "base")
        if is_needed(base):
            checkout.build()
            checkout.record(base, runs=3)
        for name, file, edit in regressions + HARMLESS[workload]:
            profile = profile_path(metric, workload, name)
            if is_needed(profile):
                checkout.record_edit(profile, file, edit)
            results[workload, name] = ask(base, profile)
        for name, file, edit in regressions:
            text = (checkout.folder / file).read_text()
            guilty = {(file, line) for line in edited_lines(text, edit(text))}
            profile = profile_path(metric, workload, name)
            results[workload, name] = ask(base, profile, guilty)
            # From a harmlessly edited baseline, the regression comes with that edit undone.
            for other in distractions(workload):
                results[workload, name, other] = ask(profile_path(metric, workload, other), profile, guilty)
    return results


def cell(result):
    named = " lines" if result["lines"] else " suspects" if result["suspects"] else ""
    return f"{result['change']:+.1%} {'FAIL' if result['failed'] else 'pass'}{named}"


def main():
    with ThreadPoolExecutor() as pool:
        results = dict(zip(WAYS, pool.map(judge, WAYS)))
    planted, harmless = ([(workload, edit[0]) for workload in edits for edit in edits[workload]] for edits in (REGRESSIONS, HARMLESS))
    for title, keys in ("Regression", planted), ("Harmless edit", harmless):
        table(["Program", title, *WAYS], [[*key, *(cell(results[metric][key]) for metric in WAYS)] for key in keys])

    large = [key for key in planted if results["instructions"][key]["change"] >= LEAST_REGRESSION]
    print(f"{len(large)} of {len(planted)} regressions add 2% or more instructions, and are counted.\n")

    def score(metric, keys, *fields):
        return f"{sum(any(results[metric][key][field] for field in fields) for key in keys)} of {len(keys)}"

    table(["Metric", "Caught", "Edited line in the top three lines", "Or in the top three suspects", "False alarms"],
          [[metric, score(metric, large, "failed"), score(metric, large, "lines"), score(metric, large, "lines", "suspects"),
            score(metric, harmless, "failed")] for metric in WAYS])
    mixed = [(*key, other) for key in large for other in distractions(key[0])]
    table(["Each beside each harmless edit", "Caught", "In the top three lines", "Or suspects"],
          [[metric, score(metric, mixed, "failed"), score(metric, mixed, "lines"), score(metric, mixed, "lines", "suspects")]
           for metric in WAYS])
    times = interleave({metric: ["linecost", "diff", profile_path(metric, "sqlite", "base"),
                                 profile_path(metric, "sqlite", HARMLESS["sqlite"][0][0])] for metric in WAYS}, rounds=5)
    table(["Diff of two sqlite profiles", "Wall s", "CPU s", "MB"],
          [[metric, *(f"{median(times, metric, figure):.2f}" for figure in ("wall", "cpu", "mb"))] for metric in WAYS])


main()
