"""Builds and runs one C program through `linecost cc`, for the scripts that check its counts."""
import json
import os
import subprocess
from collections import Counter


class Failure(Exception):
    pass


def run(command, folder, seconds=120):
    """Returns the output. Any message is a failure, so that a fallback to gcov's counters is one too."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=seconds,
                          env=os.environ | {"LINECOST_HZ": "0"})
    if done.returncode or done.stderr:
        raise Failure(f"{' '.join(map(str, command))}: status {done.returncode}\n{done.stderr[:2000]}")
    return done.stdout


def counted_run(options, arguments, folder, name):
    """Returns the program's output, and its counts by (kind, file's name, line or function)."""
    run(["linecost", "cc", *options, *arguments, "-o", name], folder)
    output = run([f"./{name}"], folder)
    report = subprocess.run(["linecost", f"./{name}", "--format", "json", "--include", "*"], cwd=folder,
                            capture_output=True, check=True)
    profile = json.loads(report.stdout)
    if profile["approximate"]:
        raise Failure(f"the counts are approximate: {profile['warnings']}")
    counts = Counter()
    for file in profile["files"]:
        for line in file["lines"]:
            for kind in "runs", "branches":
                if line.get(kind) is not None:
                    counts[kind, os.path.basename(file["path"]), line["line"]] = line[kind]
    for function in profile["functions"]:
        if function["calls"] is not None:
            counts["calls", os.path.basename(function["path"]), function["name"]] += function["calls"]
    return output, dict(counts)


def require_equal(counts, reference, what):
    different = [f"{key}: {counts.get(key)}, but {reference.get(key)} {what}"
                 for key in sorted(counts.keys() | reference.keys()) if counts.get(key) != reference.get(key)]
    if different:
        raise Failure("\n".join(different[:20]))
