#!/usr/bin/env bats
# gprof's format, --by, and the callers and callees in `show`.
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local from=$TESTS/call_graph
    linecost cc gcc -g "$from/shapes.c" -o shapes
    gcc -g -shared -fPIC -Dspin=spin_in_library "$from/spin.c" -o libspin.so
    linecost cc gcc -g "$from/workers.c" "$from/spin.c" -o workers -L. -lspin "-Wl,-rpath,$PWD"
    ./shapes
    ./workers
    linecost ./shapes --format gprof -o shapes.txt
    export SHAPES=$PWD/shapes WORKERS=$PWD/workers GPROF=$PWD/shapes.txt
}

# entry FUNCTION [FILE]: its entry in the call graph, with single blanks.
entry() {
    awk -v RS='-----+\n' "/(^|\n)\\[[^\n]* $1 (<cycle [0-9]+> )?\\[/" "${2:-$GPROF}" | tr -s ' '
}

# flat_calls: "name calls" for each row of the flat profile on stdin that has calls.
flat_calls() {
    awk '/\f/ { exit } NF == 7 && $1 ~ /^[0-9]/ { print $7, $4 }' | sort
}

# near ACTUAL EXPECTED: shares within five points.
near() {
    awk -v a="${1%\%}" -v b="$2" 'BEGIN { exit !(a != "" && a - b < 5 && b - a < 5) }' || same "$1" "about $2"
}

# share PATTERN: the first figure on the first row of $output that matches.
share() {
    awk -v pattern="$1" '$0 ~ pattern { print $1; exit }' <<<"$output"
}

@test "the flat profile's calls are gprof's" {
    linecost cc gcc -g -pg "$TESTS/call_graph/shapes.c" -o prog
    ./prog
    gprof -b -p prog | flat_calls >theirs
    linecost ./prog --format gprof | flat_calls >ours
    contains "$(cat theirs)" "work 1004"
    same "$(comm -23 theirs ours)" ""
    run ! grep unused ours
}

@test "time on an edge is measured, not shared out by calls" {
    near "$(entry work | awk '/ 1\/1004 once / { print 100 * ($1 + $2) / 0.6 }')" 50
    near "$(entry work | awk '/ 1000\/1004 often / { print 100 * ($1 + $2) / 0.6 }')" 0
}

@test "recursion is counted once, and cycles are marked" {
    contains "$(entry descend)" " 1+20 descend ["
    contains "$(entry ping)" " 10/10 pong <cycle 1> ["
    for name in descend ping pong "<cycle 1 as a whole>"; do
        near "$(entry "$name" | awk '/^\[/ { print $2 }')" 16.7
    done
    same "$(grep -c 'as a whole' "$GPROF")" 1
}

@test "a library's callback hangs below the function that was called" {
    contains "$(entry qsort)" " 1/1 main ["
    contains "$(entry qsort)" " samples compare ["
}

@test "calls that may have gone through a pointer are not given as exact" {
    contains "$(entry pointed_at)" " 1 or more main ["
    contains "$(entry pointed_at)" " 8 pointed_at ["
}

@test "every row of the call graph has the fields that gprof's readers need" {
    local time='[0-9]+\.[0-9]+' name=' +[^ ].* \[[0-9]+\]$'
    gcc -O2 -g "$TESTS/call_graph/shapes.c" -o plain
    linecost run --format gprof -o plain.txt ./plain
    for file in "$GPROF" plain.txt; do
        same "$(sed '1,/^index % time/d' "$file" | grep -Ev -e '^-+$' -e '^ +<spontaneous>$' \
            -e "^\[[0-9]+\]( +$time){3} +([1-9][0-9+]*)?$name" \
            -e "^ +($time +$time)? +[1-9][0-9/]*$name")" $'\f'
    done
    same "$(flat_calls <plain.txt)" ""
    contains "$(entry work plain.txt)" " samples "
}

@test "time that was not sampled is blank" {
    linecost cc gcc -g "$TESTS/call_graph/jumps.c" -o prog
    LINECOST_HZ=0 ./prog
    run -0 linecost ./prog --format gprof
    contains "$output" "No time was sampled."
    contains "$(tr -s ' ' <<<"$output")" " 3/3 interpret ["
    [[ $output != *0.0* ]]
    contains "$(linecost ./prog --by tree)" "--by tree needs samples"
}

@test "computed gotos are not shown as calls, also after saving and merging" {
    build "$TESTS/call_graph/jumps.c"
    ./prog
    linecost ./prog --format json -o one.json
    same "$(jq -c '.functions[] | select(.name == "interpret") | [.calls, .false_calls]' one.json)" "[3003,3000]"
    contains "$(linecost show ./prog interpret)" " 3 calls"
    contains "$(linecost one.json --format gprof | tr -s ' ')" " 3 interpret ["
    linecost merge one.json one.json -o two.json
    contains "$(linecost two.json --by function --sort runs | tr -s ' ')" " 6 interpret "
}

@test "static functions of one name keep their own callers" {
    printf 'static void helper(void) {}\nvoid a(void) { helper(); helper(); }\n' >a.c
    printf 'static void helper(void) {}\nvoid a(void);\nint main(void) { a(); helper(); }\n' >b.c
    linecost cc gcc -g a.c b.c -o prog
    ./prog
    linecost ./prog --format gprof -o out.txt
    contains "$(entry a out.txt)" " 2/2 helper ["
    contains "$(entry main out.txt)" " 1/1 helper ["
}

@test "a saved profile gives the same call graph" {
    linecost "$SHAPES" --format json -o saved.json
    linecost saved.json --format gprof | diff - "$GPROF"
}

@test "the tree runs from the top down, and folds recursion" {
    run -0 linecost "$SHAPES" --by tree
    near "$(share ' main ')" 100
    near "$(share '├─ once ')" 50
    near "$(share '→ compare ')" 16.7
    same "$(grep -c ' descend ' <<<"$output") $(grep -c ' pong ' <<<"$output")" "1 1"
    same "$(linecost "$SHAPES" --by tree --top 0 | grep -c -m 10 ' pong ')" 10
}

@test "--by function ranks functions" {
    run -0 linecost "$SHAPES" --by function --sort total
    near "$(share ' once ')" 50
    contains "$(grep ' work ' <<<"$output")" " 1,004 "
}

@test "time is split by thread, process and library" {
    run -0 linecost "$WORKERS" --by thread
    near "$(share ' heavy .tid')" 50
    near "$(share ' child .tid')" 33.3
    near "$(share ' light.* .tid')" 16.7
    [[ $output != *$'\033'* ]]
    run -0 linecost "$WORKERS" --by thread --top 1
    near "$(share ' more]')" 50
    run -0 linecost "$WORKERS" --by process
    near "$(share ' workers .pid')" 66.7
    run -0 linecost "$WORKERS" --by library
    near "$(share ' libspin.so +spin_in_library ')" 48
}

@test "on a busy machine no thread is given the time of one that ticks missed" {
    local from=$TESTS/call_graph
    gcc -g -DTURNS_PER_LOOK=200000 -Dspin_in_library=spin "$from/workers.c" "$from/spin.c" -o workers
    for _ in $(seq "$(nproc)"); do
        timeout 60 sh -c 'until [ -e finished ]; do :; done' 3>&- &
    done
    for _ in 1 2 3 4 5 6; do
        linecost run --by thread ./workers
    done 2>rows
    touch finished
    grep -q ' heavy .tid' rows
    same "$(awk '/ heavy .tid/ && $2 > 322 || / child .tid/ && $2 > 218' rows)" ""
}

@test "show lists a function's callers and callees by line" {
    run -0 linecost show "$SHAPES" work
    near "$(share ' 1 +once +.*shapes.c:25$')" 50
    contains "$(tr -s ' ' <<<"$output")" " 1,000 often "
    contains "$(sed -n '/ callee /,$p' <<<"$output")" " cpu_us "
    contains "$(linecost show "$SHAPES" descend | tr -s ' ')" " 20 descend (itself) "
}

@test "threads that only wait are listed with their wait" {
    LINECOST_DIR=$PWD run -0 linecost run --wall --by thread "$WORKERS"
    contains "$(grep ' thread ' <<<"$output")" " wait "
    grep -E "[0-9] m?s +workers \(tid" <<<"$output"
}

@test "a wrong --by is refused" {
    run -2 linecost "$SHAPES" --by file
    contains "$output" "line, function, tree, thread, process, library"
    run -2 linecost "$SHAPES" --by tree --format json
    contains "$output" "text report only"
}
