#!/usr/bin/env bats
# Every count equals that of the same compiler's gcov.
# $MORE_COMPILERS may name further C compilers, such as "gcc-14 clang-19".
load helpers

SOURCES=$TESTS/counts
read -ra COMPILERS <<<"gcc clang ${MORE_COMPILERS:-}"
# Only some releases have these.
for older in gcc-11 gcc-12 clang-14; do
    if [[ $(type -P $older) && $(type -P "${older/gcc/g++}") && ! $(type -P $older) -ef $(type -P gcc) ]]; then
        COMPILERS+=("$older")
    fi
done
read -ra PKG_CONFIG_LIBS < <(pkg-config --libs linecost)

# rebuild ARGS...: as build, and forgets all runs.
rebuild() {
    echo "${COMPILER:-gcc} $*"
    rm -rf ./*.gc?? prog*
    build "$@"
}

agrees() {
    "$TESTS/gcov_compare.py" "${COMPILER:-gcc}" "${1:-./prog}"
}

# The counts must have come from the runtime's recording, not from gcov's own files.
agrees_and_recorded() {
    agrees
    local before
    before=$(linecost ./prog --format json)
    rm ./*.gcda
    same "$(linecost ./prog --format json)" "$before"
}

@test "hard C counts as in gcov, over two runs" {
    for COMPILER in "${COMPILERS[@]}"; do
        for level in -O0 -O2; do
            rebuild "$level" "$SOURCES"/{hard,other}.c "${PKG_CONFIG_LIBS[@]}"
            ./prog && ./prog
            agrees_and_recorded
        done
    done
}

@test "C++ templates, exceptions and lambdas count as in gcov" {
    for c_compiler in "${COMPILERS[@]}"; do
        COMPILER=$(sed -E 's/gcc([-0-9]*)$/g++\1/; s/clang([-0-9]*)$/clang++\1/' <<<"$c_compiler")
        for level in -O0 -O2; do
            rebuild "$level" "$SOURCES"/{hard,other}.cc "${PKG_CONFIG_LIBS[@]}"
            ./prog
            agrees_and_recorded
        done
    done
}

@test "Fortran counts as in gcov" {
    COMPILER=gfortran
    for level in -O0 -O2; do
        rebuild "$level" "$SOURCES/hard.f90"
        ./prog
        agrees_and_recorded
    done
    contains "$(linecost ./prog --format json)" '"shapes::steps"'
}

@test "the comparison notices a run that only gcov saw" {
    rebuild "$SOURCES"/{hard,other}.c
    ./prog
    LINECOST_DIR=$PWD/elsewhere ./prog
    run -1 agrees
    contains "$output" "gcov 68, linecost 34"
}

@test "clang's counts need no --wrap" {
    COMPILER=clang
    rebuild "$SOURCES"/{hard,other}.c
    ./prog && ./prog
    agrees
}

@test ".gcda files alone give the counts, and the runtime leaves them as they were" {
    for COMPILER in "${COMPILERS[@]}"; do
        rm -rf ./*
        "$COMPILER" -O2 -g --coverage -c "$SOURCES/processes.c"
        "$COMPILER" --coverage processes.o -o alone
        "$COMPILER" processes.o -o prog "${PKG_CONFIG_LIBS[@]}"
        for way in plain fork exec reset dump; do ./alone "$way"; done
        agrees ./alone
        mv processes.gcda expected
        for way in plain fork exec reset dump; do ./prog "$way"; done
        cmp processes.gcda expected
    done
}

@test "objects whose counters never reach the runtime are named" {
    [[ $(gcc-12 -dumpversion) == 12 && $(gcc -dumpversion) != 12 ]] || skip "there is no second release of GCC"
    gcc-12 -g --coverage -c "$SOURCES/other.c"
    build "$SOURCES/hard.c" other.o
    ./prog
    contains "$(linecost ./prog -f json | jq -r '.warnings[]')" "No counts for 1 of 2 object files"
    rebuild "$SOURCES"/{hard,other}.c
    ./prog
    [[ $(linecost ./prog -f json | jq -r '.warnings[]') != *'No counts'* ]]
}

@test "fork and exec count as in gcov" {
    for COMPILER in "${COMPILERS[@]}"; do
        rebuild "$SOURCES/processes.c" "${PKG_CONFIG_LIBS[@]}"
        for way in fork exec; do
            echo "$way"
            ./prog "$way"
            agrees
        done
        agrees_and_recorded
    done
}

@test "across __gcov_dump and __gcov_reset, counts cover the same work as the time, once" {
    for COMPILER in "${COMPILERS[@]}"; do
        rebuild "$SOURCES/processes.c" "${PKG_CONFIG_LIBS[@]}"
        ./prog reset
        same "$(field runs processes.c 14)" 1001
        ./prog dump
        same "$(field runs processes.c 14)" 2002
    done
}

@test "counts that a longjmp spoils under clang are called approximate" {
    COMPILER=clang rebuild -DJUMP "$SOURCES"/{hard,other}.c
    ./prog
    same "$(linecost ./prog --format json | jq .approximate)" true
    COMPILER=gcc rebuild "$SOURCES"/{hard,other}.c
    ./prog
    same "$(linecost ./prog --format json | jq .approximate)" false
}

# links_with FLAGS...: each argument is one way to link, tried with both compilers.
links_with() {
    for COMPILER in gcc clang; do
        "$COMPILER" -g --coverage -ffunction-sections -fdata-sections -c "$SOURCES"/{hard,other}.c
        for way in "$@"; do
            echo "$COMPILER $way"
            read -ra flags <<<"$way"
            rm -rf prog*
            "$COMPILER" "${flags[@]}" hard.o other.o -o prog "${PKG_CONFIG_LIBS[@]}"
            ./prog
            agrees_and_recorded
        done
    done
}

@test "counts are recorded with every linker, static or --as-needed" {
    links_with "-fuse-ld="{bfd,gold,lld}" "{-static,-Wl\,--as-needed}
}

@test "counts are recorded with --gc-sections" {
    links_with "-fuse-ld="{bfd,gold,lld}" -Wl,--gc-sections"
}

@test "real programs count as in gcov" {
    for job in "lua -O0" "kernels -O2"; do
        CFLAGS="${job#* } -g --coverage" LDLIBS="${RUNTIME[*]}" "$TESTS/workloads/workloads" build "${job% *}" .
        "$TESTS/workloads/workloads" run "${job% *}" .
        agrees_and_recorded
    done
}
