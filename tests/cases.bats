#!/usr/bin/env bats
# The programs in tests/cases, each against the marks in its source.
load helpers
load nobody

# Those that depend most on rights, or on how samples are taken.
SUBSET=(blocked_signals closed_fds daemonize library_time no_eintr short_threads)

@test "every case passes with gcov's flags" {
    "$TESTS/cases/check" "$LINECOST_PREFIX" flags
}

@test "every case passes with the source pass" {
    "$TESTS/cases/check" "$LINECOST_PREFIX" cc
}

@test "cases pass with the source pass and clang" {
    local cases=(coroutines dlclose_reuse fork_in_threads long_jump openmp sigkill static_link threads_race)
    BASE_CC=clang BASE_CXX=clang++ "$TESTS/cases/check" "$LINECOST_PREFIX" cc "${cases[@]/#/$TESTS/cases/}"
}

@test "every case passes with the assembly pass" {
    "$TESTS/cases/check" "$LINECOST_PREFIX" instructions
}

@test "cases pass for an unprivileged user" {
    enter_public_folder
    cp -r "$TESTS/cases" .
    chmod -R a+rX cases
    as_nobody env PATH=/usr/bin:/bin cases/check prefix flags "${SUBSET[@]/#/cases/}"
}

@test "cases pass where perf_event_open is refused" {
    gcc -o no_perf "$TESTS/no_perf.c"
    ./no_perf "$TESTS/cases/check" "$LINECOST_PREFIX" flags "${SUBSET[@]/#/$TESTS/cases/}"
}

@test "a crash in an optimised loop names the flag that makes it exact to one" {
    local source=$TESTS/cases/crash_midway/main.c marks=0
    build -O2 "$source"
    run -139 ./prog
    contains "$(linecost ./prog 2>&1)" -fno-tree-loop-im
    build -O2 -fno-tree-loop-im "$source"
    run -139 ./prog
    while read -r line count; do
        runs=$(field runs main.c "$line")
        [[ $runs == null && $count == 0 ]] || ((runs >= count - 1 && runs <= count + 1))
        marks=$((marks + 1))
    done < <(grep -n 'count:' "$source" | sed -E 's/:.*count: ([0-9]+).*/ \1/')
    same "$marks" 6
}
