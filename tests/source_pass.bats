#!/usr/bin/env bats
# The source pass keeps a program's meaning, and counts it rightly at any level.
# $MORE_COMPILERS may name further C compilers, such as "gcc-14 clang-19".
load helpers

SOURCES=$TESTS/source
read -ra COMPILERS <<<"gcc clang ${MORE_COMPILERS:-}"

# counts_as_marked FILE FLAGS...: with each compiler.
counts_as_marked() {
    for compiler in "${COMPILERS[@]}"; do
        "$TESTS/source_check.py" "$SOURCES/$1" "$compiler" "${@:2}"
    done
}

# repeat COUNT TEXT
repeat() {
    python3 -c 'import sys; print(sys.argv[2] * int(sys.argv[1]), end="")' "$@"
}

@test "C89, with old-style definitions and later keywords as names" {
    counts_as_marked c89.c -std=c89 -pedantic-errors -w
}

@test "C23" {
    counts_as_marked c23.c -std=c2x -w
}

@test "constants stay constant, types and lifetimes stay, and pure calls are not merged" {
    counts_as_marked constants.c -w
}

@test "switches, gotos, statement expressions and loop pragmas" {
    counts_as_marked flow.c -w
}

@test "what follows a call that does not return is not counted" {
    counts_as_marked leaving.c
}

@test "nested functions and raw strings" {
    for compiler in "${COMPILERS[@]}"; do
        [[ $compiler == *clang* ]] || "$TESTS/source_check.py" "$SOURCES/gcc_only.c" "$compiler"
    done
}

@test "OpenMP, obeyed or ignored" {
    counts_as_marked openmp.c -fopenmp
    "$TESTS/source_check.py" "$SOURCES/openmp.c" gcc
    linecost cc gcc -fopenmp "$SOURCES/openmp.c" -o prog
    ./prog
    same "$(field runs openmp.c 7)" 1 # a function that only a pragma calls
}

@test "Intel's assembly syntax" {
    counts_as_marked flow.c -w -masm=intel
}

@test "csmith's programs keep their checksums, and count as if every block had a counter" {
    "$TESTS/csmith_check.py" cc 1 6
}

@test "random control flow counts as the programs themselves do" {
    "$TESTS/random_flow.py" 1 6
}

@test "zlib's statement lines and functions count as in gcov" {
    CFLAGS=-O0 CC="linecost cc gcc" "$TESTS/workloads/workloads" build zlib ours
    CFLAGS="-O0 --coverage" CC=gcc "$TESTS/workloads/workloads" build zlib theirs
    cat "$TESTS"/*.py >text
    for build in ours theirs; do
        for level in -1 -9 -h -r; do
            "$build/prog" "$level" <text >packed
            "$build/prog" -d <packed | cmp - text
        done
    done
    "$TESTS/gcov_statements.py" gcc ours/prog theirs/prog
}

@test "threads count exactly in libraries and plug-ins, however the program is linked" {
    local from=$SOURCES/libraries
    for compiler in "${COMPILERS[@]}"; do
        local cc=(linecost cc "$compiler" -O2 -pthread)
        "${cc[@]}" -fPIC -shared -DNAME=linked "$from/work.c" -o liblinked.so
        "${cc[@]}" -fPIC -shared -DNAME=plugged "$from/work.c" -o one.so
        "${cc[@]}" -fPIC -shared -DNAME=plugged -O0 "$from/work.c" -o two.so
        for kind in "-fPIE -pie" "-fno-pie -no-pie" "-static -DSTATIC"; do
            echo "$compiler $kind"
            local library=(./liblinked.so -ldl) modules=3 flags
            [[ $kind != -static* ]] || library=(-DNAME=linked "$from/work.c") modules=1
            read -ra flags <<<"$kind"
            "${cc[@]}" "${flags[@]}" "$from/main.c" "${library[@]}" -o prog
            linecost reset ./prog
            ./prog ./one.so ./two.so
            same "$(field runs main.c 16)" 800000
            same "$(field runs work.c 5)" $((modules * 200000))
            same "$(field runs work.c 6)" $((modules * 600000))
        done
    done
}

@test "SIGKILL loses no finished work" {
    for compiler in "${COMPILERS[@]}"; do
        linecost cc "$compiler" -O3 -pthread "$SOURCES/killed.c" -o prog
        run -137 ./prog
        same "$(field runs killed.c 10)" 2000
        same "$(field runs killed.c 21)" 1
        same "$(field runs killed.c 22)" 0
    done
}

@test "long chains and deep nests are counted" {
    {
        echo "int main(int n, char **v) {"
        echo "$(repeat 3000 'if (n < 0) n++; else ') n++;"
        echo "n = $(repeat 3000 'n && ') 1;"
        echo "$(repeat 500 'if (n) {') n = $(repeat 500 '(')0$(repeat 500 ')'); $(repeat 500 '}')"
        echo "return n; }"
    } >long.c
    run -0 linecost cc gcc long.c -o prog
    same "$output" ""
    ./prog
    same "$(field branches long.c 3 | jq add)" 3000
    same "$(field runs long.c 5)" 1
}

@test "deeper nesting gets gcov's counters, with the reason" {
    echo "int main(void) { return $(repeat 2100 '(')0$(repeat 2100 ')'); }" >brackets.c
    echo "int main(void) { $(repeat 2100 '{') return 0; $(repeat 2100 '}') }" >braces.c
    for source in brackets.c braces.c; do
        run -0 linecost cc gcc "$source" -o prog
        contains "$output" "$source:1: nesting is deeper than 2000 levels"
        ./prog
        same "$(field runs "$source" 1)" 1
    done
}

@test "a jump out of an expression that cannot hold counters is never miscounted" {
    echo 'int main(int n, char **v) { while (n) n = _Generic(n, default: ({ break; 0; })); }' >jump.c
    run -0 linecost cc gcc jump.c -o prog
    contains "$output" "jump.c:1: a jump leaves an expression"
}

@test "an abort from inside free is marked approximate, as free is taken to return" {
    printf '#include <stdlib.h>\nint main(void) { void *volatile p = malloc(8); free(p); free(p); }\n' >main.c
    linecost cc gcc main.c -o prog
    run -134 ./prog
    same "$(linecost ./prog --format json 2>/dev/null | jq .approximate)" true
}
