"""Calls of functions and along edges against gprof's, on lua at -O0.

Lua's work varies from run to run, so one binary has both kinds of counters and both tools read the same run.
"""
import re
import subprocess
import sys
from collections import Counter

from common import RUNTIME, build, run_command, table

PRIMARY = re.compile(r"\[\d+\]\s+[\d.]+\s+[\d.]+\s+[\d.]+\s+(?:(\d+)(?:\+(\d+))?)?\s+(\w+)(?: <cycle \d+>)? \[\d+\]")
COUNTED = re.compile(r"[\s\d.]*\s(\d+)(?:/\d+)?\s+(\w+)(?: <cycle \d+>)? \[\d+\]")
ENDS_IN_CALL = re.compile(r"<(\w+)>:\n(?:.+\n)*.*call .*<(\w+)>\n\n(?=\w+ <(\w+)>:)")


def read(folder, *command):
    """Each function's calls, its own included, and the counted calls along each edge."""
    calls, edges, callers = Counter(), Counter(), []
    for line in subprocess.check_output(command, cwd=folder, text=True).splitlines():
        if found := PRIMARY.fullmatch(line):
            if found[1]:
                calls[found[3]] += int(found[1]) + int(found[2] or 0)
            for count, caller in callers:
                edges[caller, found[3]] += int(count)
        elif line.startswith("--"):
            callers = []
        elif found := COUNTED.fullmatch(line):
            callers.append(found.groups())
    return calls, edges


rows = []
for way, variables in (("cc", {"CC": "linecost cc gcc", "CFLAGS": "-O0 -g -pg"}),
                       ("flags", {"CFLAGS": "-O0 -g -pg --coverage", "LDLIBS": RUNTIME})):
    folder = build("lua", f"gprof-{way}", **variables)
    subprocess.run(run_command("lua", folder), check=True)
    their_calls, their_edges = read(folder, "gprof", "-b", "-q", "prog")
    our_calls, our_edges = read(folder, "linecost", "./prog", "--format", "gprof")
    # gprof sees no call from or into libc.
    our_edges = {edge: count for edge, count in our_edges.items() if edge[1] in their_calls}
    # gprof goes by return addresses, so it gives a call that ends a function to the function after it.
    code = subprocess.check_output(["objdump", "-d", "prog"], cwd=folder, text=True)
    for last, callee, after in ENDS_IN_CALL.findall(code):
        if (last, callee) not in their_edges and (after, callee) in their_edges and (after, callee) not in our_edges:
            their_edges[last, callee] = their_edges.pop((after, callee))
    wrong = [[(key, count, other.get(key)) for key, count in one.items() if other.get(key) != count]
             for one, other in ((their_calls, our_calls), (our_edges, their_edges))]
    print(*wrong, file=sys.stderr)
    rows.append([way, len(their_calls), len(wrong[0]), len(their_edges), len(our_edges), len(wrong[1])])
table(["build", "functions", "calls that differ", "gprof's edges", "counted edges", "counts that differ"], rows)
sys.exit(any(row[2] or row[5] or not row[1] for row in rows))
