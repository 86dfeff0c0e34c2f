#!/usr/bin/env bats
# `linecost run --wall`: where threads wait, and in what.
load helpers

# Shares are sampled, so chance alone fails a test now and then. A fault fails it every time.
BATS_TEST_RETRIES=2

# Fails unless each line's share is within 5 points of what the program's own clocks measured.
shares_agree() {
    jq -e --rawfile clocks clocks --arg field "$1" '
        [$clocks | split("\n")[] | split(" ") | select(.[0] == $field)
            | {line: (.[1] | tonumber), ns: (.[2] | tonumber)}] as $marks
        | ($marks | group_by(.line) | map({line: .[0].line, ns: (map(.ns) | add)})) as $true
        | (.files[0].lines | map({key: (.line | tostring), value: .[$field]}) | from_entries) as $ours
        | ($true | map(.ns) | add) as $true_sum | ([$ours[]] | add) as $our_sum
        | ($true | length) >= 3 and all($true[];
            ((($ours[.line | tostring] // 0) / $our_sum - .ns / $true_sum) | fabs) < 0.05)' profile.json
}

@test "CPU and waits land on their lines, with no call interrupted and no descriptor taken" {
    gcc -O2 -g "$TESTS/waits/split.c" -o prog
    linecost run --wall --format json -o profile.json ./prog >clocks
    shares_agree wait_ns
    shares_agree cost_ns
    run -0 linecost profile.json
    contains "$output" "mutex (futex)"
    contains "$output" "join (futex)"
    contains "$output" "condition variable (futex)"
    contains "$output" "sleep (clock_nanosleep)"
    contains "$output" "I/O (read)"
    [[ $output =~ $'\n'\ +read\ +[0-9.]+\ ms\ +[0-9.]+\ ms ]]
}

@test "a blocked thread's callers are found where frames need a frame pointer, without privileges" {
    cat >main.c <<'END'
#include <unistd.h>
static void inner(void) { char stale[300]; stale[0] = 0; usleep(100000 + stale[0]); }
static void outer(void) { inner(); }
int main(void)
{
    outer();
    return 0;
}
END
    build -O0 main.c
    local unprivileged=()
    ((EUID)) || unprivileged=(setpriv --bounding-set=-all --inh-caps=-all)
    "${unprivileged[@]}" linecost run --wall --exclude inner --exclude outer -f json -o profile.json ./prog
    (($(field wait_ns main.c 6 profile.json) > 80000000))
    (($(field cost_ns main.c 6 profile.json) < 20000000))
}

@test "without --wall a wait is unknown, not zero" {
    echo 'int usleep(unsigned); int main(void) { return usleep(20000); }' >main.c
    build main.c
    ./prog
    same "$(field wait_ns main.c 1)" null
}
