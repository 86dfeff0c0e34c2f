"""The runtime under load: many processes, threads, samples, kills and runs. Fails on a wrong count."""
import json
import os
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from common import RUNTIME, TESTS, WORK, measure, table

HIGHEST_HZ = "10000"
COUNTED_LINE = 5
PROGRAM = """#include <pthread.h>
#include <stdlib.h>
static pthread_barrier_t gate;
static volatile long steps;
static void step(void) { steps++; }
static void *work(void *turns)
{
    pthread_barrier_wait(&gate);
    for (long i = 0; i < (long)turns; i++)
        step();
    return 0;
}
int main(int argc, char **argv)
{
    int count = atoi(argv[1]);
    void *turns = (void *)atol(argv[2]);
    pthread_t threads[count];
    pthread_barrier_init(&gate, 0, count);
    for (int i = 1; i < count; i++)
        if (pthread_create(&threads[i], 0, work, turns))
            return 1;
    work(turns);
    for (int i = 1; i < count; i++)
        pthread_join(threads[i], 0);
    return argc != 3;
}
"""


def build(name, source=None, libraries=""):
    folder = WORK / "stress" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if not source:
        source = folder / "main.c"
        source.write_text(PROGRAM)
    flags = f"-O2 -g -pthread -fprofile-arcs -ftest-coverage -o prog {RUNTIME} {libraries}"
    subprocess.run(["gcc", source, *flags.split()], cwd=folder, check=True)
    return folder / "prog"


def run_many(command, times, at_once, **variables):
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(lambda _: subprocess.run(command, check=True, timeout=60, env=os.environ | variables),
                      range(times)))


def report(program):
    return json.loads(subprocess.run(["linecost", program, "--format", "json"], check=True,
                                     capture_output=True).stdout)


def runs_of(profile, number):
    return next(line["runs"] for file in profile["files"] for line in file["lines"] if line["line"] == number)


def expect_exact(program, runs, count, number=COUNTED_LINE):
    profile = report(program)
    found = (profile["runs"], runs_of(profile, number), profile["approximate"])
    if found != (runs, count, False):
        raise SystemExit(f"{program}: runs, count and approximate are {found}, not {(runs, count, False)}")
    return f"exact, {profile['totals']['samples']:,} samples"


def processes():
    program = build("processes")
    run_many([program, "1", "1000"], 1000, 8)
    return expect_exact(program, 1000, 1000 * 1000)


def threads():
    program = build("threads")
    run_many([program, "256", "100000"], 1, 1)
    return expect_exact(program, 1, 256 * 100000)


def case_at_highest_rate(name, file, libraries=""):
    source = TESTS / "cases" / name / file
    program = build(name, source, libraries)
    run_many([program], 100, 2, LINECOST_HZ=HIGHEST_HZ)
    number, text = next((n, text) for n, text in enumerate(source.read_text().splitlines(), 1) if "count:" in text)
    return expect_exact(program, 100, 100 * int(text.split("count:")[1].split()[0]), number)


def spinning_at_exit():
    """OpenMP's workers take samples while the recording is being closed."""
    program = build("openmp", TESTS / "cases/openmp/main.c", "-fopenmp")
    run_many([program], 1000, 1)
    return expect_exact(program, 1000, 1000 * 1000, 7)


def kills():
    """Delays are spread evenly over their logarithm, so that many kills land in the start-up."""
    program = build("kills")
    run_many([program, "1", "1000"], 1, 1)
    chance, before = random.Random(1), 1000
    for _ in range(200):
        child = subprocess.Popen([program, "2", str(10**12)], env=os.environ | {"LINECOST_HZ": HIGHEST_HZ})
        time.sleep(10 ** chance.uniform(-4.5, -0.2))
        child.kill()
        child.wait()
        profile = report(program)
        now = runs_of(profile, COUNTED_LINE)
        if not before <= now < 2**62:
            raise SystemExit(f"after a kill the count went from {before} to {now}")
        before = now
    if not profile["approximate"]:
        raise SystemExit("killed runs are not marked approximate")
    return f"readable after each; {profile['runs'] - 1} had begun to record"


def many_runs():
    program = build("runs")
    run_many([program, "1", "1000"], 10000, 8)
    expect_exact(program, 10000, 10000 * 1000)
    files = list(program.with_suffix(".linecost").iterdir())
    size = sum(file.stat().st_blocks * 512 for file in files)
    if len(files) > 50 or size > 2**21:
        raise SystemExit(f"runs were not folded: {len(files)} files, {size} bytes")
    return f"exact, {len(files)} files, {size // 1024} KB, report in {measure(['linecost', program])['wall']:.3f} s"


table(["stress", "result"], [
    ["1,000 processes, 8 at a time", processes()],
    ["256 threads", threads()],
    ["100 runs of throw_storm at 10 kHz", case_at_highest_rate("throw_storm", "main.cc", "-lstdc++")],
    ["100 runs of loader_locks at 10 kHz", case_at_highest_rate("loader_locks", "main.c")],
    ["1,000 exits with a spinning thread", spinning_at_exit()],
    ["200 kills", kills()],
    ["10,000 runs", many_runs()],
])
