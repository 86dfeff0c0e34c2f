#!/usr/bin/env bats
# The runtime's promises that the marks in tests/cases cannot express.
# bats sets output and stderr in run, and helpers.bash reads RUNTIME.
# shellcheck disable=SC2030,SC2031,SC2034,SC2154
load helpers
load nobody

SCENES=$TESTS/runtime/scenes.c
STEP=$(grep -n '/\* step \*/' "$SCENES" | cut -d: -f1)
BURN=$(grep -n '/\* burn \*/' "$SCENES" | cut -d: -f1)

build_scenes() {
    build -pthread "$SCENES" "$@"
}

# verdict [WRAPPER]: the runs, the steps, and whether the report is approximate.
verdict() {
    "$@" linecost ./prog --format json | jq -r --argjson line "$STEP" \
        '"\(.runs) \(.files[].lines[] | select(.line == $line).runs) \(.approximate)"'
}

warnings() {
    linecost ./prog --format json | jq -r '.warnings[]'
}

burn_is_hottest() {
    same "$(linecost ./prog --format json | jq '[.files[].lines[]] | max_by(.cost_ns).line')" "$BURN"
}

# Starts the scene that waits for input, as $SERVER, and returns once it does so.
start_server() {
    mkfifo in out
    env --default-signal ./prog serve <in >out 3>&- &
    SERVER=$!
    exec {TO_SERVER}>in
    read -r <out
}

wait_for_checkpoint() {
    for _ in {1..100}; do
        [[ $(verdict) == "1 1000 true" ]] && return
        sleep 0.1
    done
    return 1
}

# on_small_disk SIZE SCRIPT: runs it with a disk of that size at ./disk, which only it can see.
on_small_disk() {
    mkdir disk
    unshare --mount mount -t tmpfs none disk || skip "cannot mount a tmpfs"
    run --separate-stderr unshare --mount sh -ec "mount -t tmpfs -o size=$1 none disk; $2"
}

@test "an idle server is reported on while it runs, and exactly once it has ended" {
    build_scenes
    start_server
    wait_for_checkpoint
    contains "$(warnings)" "still running"
    echo >&"$TO_SERVER"
    wait "$SERVER"
    same "$(verdict)" "1 1000 false"
}

@test "a worker that is about to sleep when the program ends leaves the report exact" {
    local exact=0
    linecost cc gcc -pthread "$SCENES" -o prog
    for _ in {1..20}; do
        rm -rf prog.linecost
        ./prog last_job
        [[ $(verdict) == *true ]] || exact=$((exact + 1))
    done
    # A stalled virtual CPU can make the worker seem to work on.
    ((exact >= 15))
}

@test "SIGKILL leaves the last checkpoint, and the report says so" {
    build_scenes
    start_server
    wait_for_checkpoint
    kill -KILL "$SERVER"
    wait "$SERVER" || same $? 137
    same "$(verdict)" "1 1000 true"
    contains "$(warnings)" "was killed"
}

@test "SIGINT in a system call loses nothing" {
    build_scenes
    start_server
    until grep -q '^State:.S' "/proc/$SERVER/status"; do sleep 0.01; done
    kill -INT "$SERVER"
    wait "$SERVER" || same $? 130
    same "$(verdict)" "1 1000 false"
}

@test "handlers, masks, alternate stacks and itimers read back as set, and exec inherits nothing" {
    build_scenes
    gcc -pthread -o plain "$SCENES"
    ./plain read_back >expected
    ./prog read_back >actual
    grep -q SigBlk expected
    diff expected actual
    same "$(verdict)" "1 1000 false"
}

@test "a crash ends with the same status, and dumps core, as without the runtime" {
    ulimit -c unlimited || skip "core dumps are off"
    build_scenes
    gcc -pthread -o plain "$SCENES"
    same "$(./prog watch_crash)" "$(./plain watch_crash)"
}

@test "a program that ends its only thread by a bare system call does end" {
    build_scenes
    run -7 timeout -s KILL 10 ./prog bare_exit
    same "$(verdict)" "1 1000 true"
}

@test "a child of a bare fork makes the report approximate" {
    build_scenes
    ./prog bare_fork
    same "$(verdict)" "1 1000 true"
    contains "$(warnings)" "Start it with fork"
}

@test "asynchronous cancellation makes the report approximate" {
    build_scenes
    for _ in {1..20}; do # the thread can be gone before pthread_cancel returns, or after
        linecost reset ./prog
        ./prog cancel_midway
        same "$(verdict)" "1 1000 true"
    done
    contains "$(warnings)" "cancelled"
    gcc -g "${GCOV_FLAGS[@]}" -static -pthread -o prog "$SCENES" "-L$LINECOST_PREFIX/lib" -llinecost
    ./prog cancel_midway
    same "$(verdict)" "1 1000 true"
}

@test "sampling goes on after a thread has cancelled itself" {
    build_scenes
    ./prog cancel_self
    burn_is_hottest
}

@test "a jump out of the handler of a harmless signal makes the report approximate" {
    build "$TESTS/cases/handler_jump/main.c"
    ./prog
    contains "$(warnings)" "jumped away"
}

@test "dropping rights loses nothing, and leaves no thread with the old ones" {
    [[ $EUID == 0 ]] || skip "only root can change user"
    build_scenes
    ./prog drop_rights
    same "$(verdict)" "1 2000 false"
    burn_is_hottest
}

@test "a read-only install records in a private state folder" {
    enter_public_folder
    build_scenes
    as_nobody ./prog end
    [[ ! -e prog.linecost ]]
    same "$(stat -c %a home/.local/state/linecost)" 700
    same "$(verdict as_nobody)" "1 1000 false"
}

@test "a set-id program ignores the environment" {
    enter_public_folder
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "the disk is mounted nosuid"
    build_scenes
    install -d -o nobody prog.linecost
    chown nobody prog
    chmod u+s prog
    LINECOST_DIR=$PWD/home/chosen LINECOST_HZ=0 ./prog work
    [[ ! -e home/chosen ]]
    burn_is_hottest
}

@test "with a full disk the program goes on, and one line says so" {
    build_scenes
    on_small_disk 4k 'head -c 4096 /dev/zero >disk/filler; LINECOST_DIR=disk ./prog grow'
    same "$status $output ${#stderr_lines[@]}" "0 done 1"
    contains "$stderr" "recording stopped"
}

@test "a disk that fills midway keeps what was recorded" {
    build_scenes
    on_small_disk 8k 'LINECOST_DIR=disk ./prog grow; cp -r disk prog.linecost'
    same "$status $output ${#stderr_lines[@]}" "0 done 1"
    contains "$stderr" "recording stopped"
    same "$(verdict)" "1 1000 true"
    contains "$(warnings)" "ran out of room"
}

@test "a stack too deep to walk in one period does not stall the program" {
    build_scenes
    LINECOST_HZ=10000 timeout -s KILL 20 ./prog deep
    same "$(verdict)" "1 1000 false"
    burn_is_hottest
}

@test "a limit on file size does not raise SIGXFSZ" {
    build_scenes
    (ulimit -f 16 && ./prog end)
    same "$(verdict)" "1 1000 false"
}

@test "a link in place of the folder is not followed" {
    build_scenes
    mkdir elsewhere
    ln -s elsewhere prog.linecost
    ./prog end
    linecost run ./prog end
    same "$(ls elsewhere)" ""
    same "$(verdict)" "2 2000 false"
}

@test "links in place of recordings are not followed" {
    build_scenes
    ./prog end
    first=$(echo prog.linecost/*.0.rec)
    cp "$first" original
    mv "$first" other
    for number in {0..9}; do ln -s ../absent "${first%0.rec}$number.rec"; done
    ln -s ../other "${first%0.rec}10.rec"
    ln other "${first%0.rec}11.rec"
    ./prog end
    linecost run ./prog end
    [[ ! -e absent ]]
    cmp original other
}

@test "recordings are not writable by others, whatever the umask" {
    build_scenes
    umask 0
    for _ in {1..11}; do ./prog end; done
    linecost run ./prog end
    same "$(find prog.linecost -perm /022)" ""
    same "$(verdict)" "12 12000 false"
}

@test "a program and the copies that it starts of itself are one run" {
    build_scenes
    ./prog family
    same "$(verdict)" "1 4000 false"
}

@test "finished runs fold together, plain and under linecost run" {
    build_scenes
    for _ in {1..30}; do ./prog end; done
    for _ in {1..3}; do linecost run ./prog end; done
    ./prog end
    same "$(verdict)" "34 34000 false"
    same "$(find prog.linecost -mindepth 1 | wc -l)" 11
    linecost reset ./prog
    for _ in {1..13}; do linecost run ./prog end; done
    same "$(verdict)" "13 13000 false"
    same "$(find prog.linecost -mindepth 1 | wc -l)" 11
}

# works_with ARGS...: a build with those flags counts and times a thread and a child rightly.
works_with() {
    rm -rf prog.linecost ./*.gcda
    build_scenes "$@"
    run -0 ./prog threads
    same "$output" ""
    same "$(field runs scenes.c "$STEP")" 2000
    (($(field total_ns scenes.c "$BURN") > 0))
}

@test "gold and lld link the runtime" {
    works_with -fuse-ld=lld
    command -v ld.gold || skip "gold is not installed"
    works_with -fuse-ld=gold
}

@test "static and link-time optimised programs work" {
    works_with -static
    works_with -flto -O2
    # glibc's start-up code crashes on a static PIE that has a run path.
    RUNTIME=("-L$LINECOST_PREFIX/lib" -llinecost)
    works_with -static-pie -O2
}

# beside_sanitizers ARGS...
beside_sanitizers() {
    works_with -fsanitize=thread "$@"
    works_with -fsanitize=address "$@"
    linecost reset ./prog
    run -1 ./prog overrun
    contains "$output" heap-buffer-overflow
    run -1 ./prog crash
    contains "$output" "AddressSanitizer: SEGV"
    same "$(verdict)" "2 2000 true"
}

@test "the runtime lives beside GCC's ASan and TSan, and keeps the counts when they find an error" {
    beside_sanitizers
}

@test "the runtime lives beside clang's ASan and TSan" {
    read -ra flags < <(pkg-config --libs linecost)
    COMPILER=clang beside_sanitizers -fprofile-update=atomic "${flags[@]}"
}
