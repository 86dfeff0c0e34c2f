#!/usr/bin/env bats
# linecost system, on programs whose split of time is known.
load helpers

# Shares are sampled, so chance alone fails a test now and then. A fault fails it every time.
BATS_TEST_RETRIES=2

setup_file() {
    gcc -O0 -g -fno-builtin -pthread "$TESTS/system/split.c" -o "$BATS_FILE_TMPDIR/split"
}

teardown() {
    [[ -z ${waiting-} ]] || kill "$waiting" 2>/dev/null || true
    [[ -z ${public-} ]] || rm -rf "$public"
}

# Copies the program under a name that nothing else on the machine has.
own_copy() {
    name=split$$
    cp "$BATS_FILE_TMPDIR/split" "$name"
}

# perf decides whether to skip, so that a fault of ours cannot.
needs_machine() {
    perf stat -a -e cpu-clock true 2>/dev/null || skip "perf events for the whole machine are refused"
    own_copy
}

# Moves to a folder that a user without privileges can reach, and sets $plainly to run as one.
needs_plain_user() {
    (($(</proc/sys/kernel/perf_event_paranoid) == 2)) || skip "kernel.perf_event_paranoid is not 2"
    plainly=()
    ((EUID)) || plainly=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${plainly[@]}" perf stat -e cpu-clock:u true 2>/dev/null || skip "perf events are refused"
    public=$(mktemp -d /tmp/linecost-test.XXXXXX)
    chmod 777 "$public"
    cd "$public" || return
    cp "$LINECOST_PREFIX/bin/linecost" .
    own_copy
}

# start_waiting [PREFIX...]: starts the program, which works once "${RELEASE[@]}" lets it.
start_waiting() {
    mkfifo -m 666 go said
    "$@" "./$name" 800 wait <>go >said 3>&- &
    waiting=$!
    exec {said}<said
    read -r <&"$said"
    RELEASE=(bash -c "echo >go; cat <&$said")
}

# percent CONDITION: the share of the program's time in p.json that meets a jq condition.
percent() {
    jq --arg name "$name" '. as $p | (.functions + .other_functions) as $functions
        | [.times[] | {thread: $p.threads[.[1]], kind: .[2], ns: .[3], cause: .[5],
                       function: $functions[$p.stacks[.[0]][1]]} | select(.thread.process == $name)]
        | 100 * (map(select('"$1"').ns) | add // 0) / (map(.ns) | add) | round' p.json
}

# near ACTUAL EXPECTED: within 5 points.
near() {
    [[ $1 =~ ^[0-9]+$ && $1 -ge $(($2 - 5)) && $1 -le $(($2 + 5)) ]] || same "$1" "$2 ± 5"
}

# cell ROW N: the whole part of a figure in the first such row of $output; 1 is Total, 5 is Other.
cell() {
    awk -v row="$1" -v n="$2" '$1 == row { print int($(n + 3)); exit }' <<<"$output"
}

splits_rightly() {
    near "$(percent '.kind == "user" and .cause == null')" 50
    near "$(percent '.cause == "[shared]"')" 30
    near "$(percent '.kind == "kernel" and .cause == null')" 20
}

@test "a known split into User, Shared and Kernel is found, by thread and by function" {
    needs_machine
    linecost system --by function --format json -o p.json -- "./$name" 1000
    splits_rightly
    near "$(percent '.thread.name == "searcher"')" 30
    near "$(percent '.function.name == "in_own_code"')" 50
    near "$(percent '.function.module | startswith("libc.so")')" 30
    near "$(percent '.function | .module == "[kernel]" and .name != "[kernel]"')" 20
}

@test "the rows, with idle, add up to the machine" {
    needs_machine
    run -0 linecost system --top 1 -- "./$name" 300
    contains "$output" "[idle]"
    near "$(awk 'match($0, /^  .* [mµn]?s +<?[0-9.]+%/) { n = split(substr($0, 1, RLENGTH), f, " "); sum += f[n] }
        END { print int(sum) }' <<<"$output")" 100
}

@test "--pid follows a program that was already running down to its lines, and nothing else" {
    needs_machine
    start_waiting
    run -0 linecost system --pid "$waiting" --by line -- "${RELEASE[@]}"
    near "$(cell "$name" 2)" 20
    near "$(cell "$name" 3)" 50
    near "$(cell "$name" 4)" 30
    same "$(awk '/^  / { print $1 }' <<<"$output" | grep -v '^\[[0-9]' | sort -u | xargs)" "process $name"
    output=$(grep "split.c:$(grep -n OWN "$TESTS/system/split.c" | cut -d: -f1) " <<<"$output")
    near "$(cell "$name" 1)" 50
    contains "$output" "sink += i"
}

@test "short-lived processes get their own names and their own code" {
    needs_machine
    cp "$name" "other$$"
    # shellcheck disable=SC2016
    linecost system --by function -f json -o p.json -- \
        bash -c 'for _ in {1..20}; do "./$0" 20 & "./$1" 10; wait; done' "$name" "other$$"
    for name in "$name" "other$$"; do
        same "$(jq --arg name "$name" '[.threads[] | select(.process == $name).pid] | unique | length' p.json)" 20
        same "$(percent '.function.name == "in_own_code" and .function.module != .thread.process')" 0
        (($(percent '.function.name == "in_own_code"') > 25))
    done
}

@test "--process takes a long name, and says when no process had one" {
    needs_machine
    mv "$name" "$name-with-a-long-name"
    run -0 linecost system --process "$name-with-a-long-name" --process "none$$" --by thread -- \
        "./$name-with-a-long-name" 100
    contains "$output" searcher
    contains "$output" "No process was named 'none$$'"
    [[ $output != *"named '$name"* ]]
}

@test "interrupts are Other, and high shares get a sentence" {
    needs_machine
    LOOPBACK=1 run -0 linecost system --process "$name" -- "./$name" 500
    (($(cell "$name" 5) >= 10))
    contains "$output" "The kernel took"
    contains "$output" "Interrupts took"
    run -0 linecost system --process "$name" -- "./$name" 500
    (($(cell "$name" 5) <= 5))
    [[ $output != *" took "*"busy time"* ]]
}

@test "a saved profile shows the system view again, and saves to the same bytes" {
    needs_machine
    linecost system --process "$name" --by line -f json -- sh -c "echo noise; ./$name 500" >p.json
    linecost p.json -f json | cmp - p.json
    run -0 linecost p.json
    near "$(cell "$name" 4)" 30
    contains "$output" "sink += i"
    run -0 linecost show p.json in_own_code
    contains "$output" "sink += i"
    jq '.system.by = "planet"' p.json >bad.json
    run -2 linecost bad.json
    contains "$output" 'wrong value in "system"'
}

@test "lost samples are reported, and idle time is then unknown" {
    needs_machine
    # shellcheck disable=SC2016
    LINECOST_HZ=20000 linecost system -f json -o p.json -- \
        taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" sh -c 'kill -STOP $PPID; "./$0" 1000; kill -CONT $PPID' "$name"
    same "$(jq -c '.system | [.lost_samples > 1000, .idle_ns]' p.json)" "[true,null]"
    run -0 linecost p.json
    contains "$output" "Lost "
}

@test "a sleeping machine is idle, not short of samples" {
    needs_machine
    (($(</proc/sys/kernel/perf_event_max_sample_rate) >= 60000)) || skip "the kernel's limit is low"
    linecost system -f json -o p.json -- sleep 5
    same "$(jq -c '[.system.idle_ns > 0, any(.warnings[]; contains("held samples back"))]' p.json)" "[true,false]"
}

@test "a program replaced inside the window lends no names to the old one" {
    needs_machine
    run -0 linecost system --process "$name" --by function -- \
        sh -c "mkdir b; cp $name b; b/$name 50; rm -r b; ./$name 100; cp '$BATS_FILE_TMPDIR/split' $name"
    contains "$output" "its functions have no names: $name."
    [[ $output != *in_own_code* ]]
}

@test "a command that fails still gets its report" {
    needs_machine
    run -0 linecost system -- sh -c 'exit 3'
    contains "$output" "ended with status 3"
}

@test "without the right, the setting is named and the command is not run" {
    needs_plain_user
    run -2 "${plainly[@]}" ./linecost system -- touch ran
    contains "$output" "sysctl kernel.perf_event_paranoid=0"
    if ((EUID == 0)); then
        run -2 "${plainly[@]}" ./linecost system --pid $$ -- touch ran
        contains "$output" "(pid $$)"
    fi
    [[ ! -e ran ]]
}

@test "one's own process needs no privileges, and the missing kernel time is said" {
    needs_plain_user
    start_waiting "${plainly[@]}"
    "${plainly[@]}" ./linecost system --process "$name" -f json -o p.json -- "${RELEASE[@]}"
    near "$(percent '.kind == "user" and .cause == null')" 62
    near "$(percent '.thread.name == "searcher"')" 38
    same "$(jq .totals.kernel_ns p.json)" null
    run -0 linecost p.json
    contains "$output" "Kernel and interrupt time is missing"
    same "$(awk -v row="$name" '$1 == row { print $5, $8 }' <<<"$output")" "? ?"
}

@test "bad options are refused before the command runs" {
    run -2 linecost system --by planet -- touch ran
    contains "$output" "--by takes"
    run -2 linecost system --pid 1,2 -- touch ran
    contains "$output" "--pid takes"
    LINECOST_HZ=0 run -2 linecost system -- touch ran
    contains "$output" "LINECOST_HZ"
    run -2 linecost system --pid 2147483647 -- touch ran
    run -2 linecost system -- ./absent
    contains "$output" "no such program"
    [[ ! -e ran ]]
}
