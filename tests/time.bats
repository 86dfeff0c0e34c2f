#!/usr/bin/env bats
# Time lands on the line that spent it.
# shellcheck disable=SC2016 # the single quotes hold jq programs
load helpers

# Shares are sampled, so chance alone fails a test now and then. A fault fails it every time.
BATS_TEST_RETRIES=2

SOURCES=$TESTS/time

# profile ARGS...: saves the report on ./prog for the checks below.
profile() {
    linecost ./prog --format json -o profile.json "$@"
}

# holds [JQ-OPTIONS] CONDITION: about the profile.
holds() {
    jq -e "$@" profile.json >/dev/null || { echo "not so: $*" && linecost profile.json && return 1; }
}

# line_has FILE COMMENT CONDITION: about the line with that comment. Its times are in per cent.
line_has() {
    holds --arg file "$1" --argjson line "$(grep -n "[/*] $2" "$SOURCES/$1" | cut -d: -f1)" "
        (.totals.cpu_ns / 100) as \$unit | [.files[] | select(.path | endswith(\$file)) | .lines[]] |
        first(.[] | select(.line == \$line)) // {} |
        . + {cost: ((.cost_ns // 0) / \$unit), total: ((.total_ns // 0) / \$unit)} | $3"
}

finds_the_inner_loop() {
    profile
    line_has heavy.c "inner loop" '.cost > 55'
    line_has heavy.c "inlined call" '.cost < 10 and .total > 55'
    line_has main.c "outer call" '.cost < 10 and .total > 55'
    holds '[.functions[] | select(.name == "inner" and .cost_ns > 0)] | length == 1'
}

@test "line costs add up to the kernel's CPU time" {
    local TIMEFORMAT='%3U + %3S'
    build -O2 "$SOURCES/outside.c"
    { time ./prog && time ./prog; } 2>seconds
    profile
    holds "([.files[].lines[].cost_ns] | add) / 1e9 / ($(paste -sd+ seconds)) | . > 0.95 and . < 1.05"
    holds '.totals | .user_ns + .library_ns + .kernel_ns + .unattributed_ns == .cpu_ns'
}

@test "libc's and the kernel's time is charged to the user's line, and the callee is named" {
    for flags in -fplt -fno-plt -static; do
        build -O2 "$flags" "$SOURCES/outside.c"
        ./prog
        profile
        line_has outside.c "in the kernel" '.cost > 10 and .callee == "read"'
        line_has outside.c "in libc" '.cost > 10 and (.callee | contains("memchr"))'
        holds '.totals | .kernel_ns > .cpu_ns / 10 and .library_ns > .cpu_ns / 10 and .user_ns < .cpu_ns / 10'
    done
}

@test "inlined frames are found in every kind of debug information" {
    for COMPILER in gcc clang; do
        for flags in "-gdwarf-4 -fno-pie -no-pie" "-gdwarf-5 -gz" -flto -gsplit-dwarf; do
            echo "$COMPILER $flags"
            rm -rf ./*
            # shellcheck disable=SC2086
            build -O2 $flags "$SOURCES"/{main,heavy}.c
            ./prog
            finds_the_inner_loop
        done
    done
}

@test "a shared library's lines have counts and time" {
    build -O2 -shared -fPIC "$SOURCES/heavy.c"
    mv prog libheavy.so
    build -O2 "$SOURCES/main.c" "$PWD/libheavy.so"
    ./prog
    finds_the_inner_loop
    line_has heavy.c "inlined call" '.runs == 1'
}

@test "a separate debug file serves a stripped program" {
    build -O2 "$SOURCES"/{main,heavy}.c
    objcopy --only-keep-debug prog prog.debug
    objcopy --strip-all --add-gnu-debuglink=prog.debug prog
    ./prog
    finds_the_inner_loop
}

@test "GCC's own libraries are not the user's code, even with debug information" {
    mkdir -p x86_64-pc-linux-gnu/libgcc
    (cd x86_64-pc-linux-gnu/libgcc && cp "$SOURCES"/{heavy.c,spin.h} . && gcc -O2 -g -c heavy.c)
    gcc -O2 -g "$SOURCES/main.c" x86_64-pc-linux-gnu/libgcc/heavy.o -o prog
    linecost run -f json -o profile.json ./prog
    line_has main.c "outer call" '.cost > 55'
    holds '[.files[].path | select(contains("libgcc"))] == []'
    gcc -O2 "$SOURCES/main.c" x86_64-pc-linux-gnu/libgcc/heavy.o -o prog
    contains "$(linecost info ./prog)" "compile with -g"
}

@test "a plug-in with no build ID is told from the one that it replaces" {
    printf '#include "%s"\nvoid run(void) { SPIN(AMOUNT); }\n' "$SOURCES/spin.h" >plug.c
    for amount in 60 61; do
        gcc -O2 -g -fPIC -shared -Wl,--build-id=none -DAMOUNT=$amount plug.c -o $amount.so "${RUNTIME[@]}"
    done
    gcc -g "$SOURCES/reload.c" -o prog "${RUNTIME[@]}"
    ./prog 60.so 61.so
    profile
    holds '(.functions[] | select(.name == "run" and .path != null).cost_ns) / .totals.cpu_ns | . > 0.3 and . < 0.7'
}

@test "the body of a coroutine is named after it" {
    COMPILER=g++ build -O0 -std=c++20 "$SOURCES/coroutine.cc"
    ./prog
    profile
    holds '.functions | max_by(.cost_ns).name | startswith("work(")'
}

@test "without -g, time is per function" {
    build -O2 -g0 "$SOURCES"/{main,heavy}.c
    ./prog
    profile
    holds '.totals.cpu_ns as $all | [.functions[] | select(.name == "heavy")] |
        length == 1 and .[0].calls == 1 and .[0].cost_ns > $all / 2'
    line_has heavy.c "inner loop" '.runs > 0 and .cost_ns == null'
    contains "$(linecost ./prog 2>&1)" " -g"
}

# Thirteen functions of kinds.cc spend time, main included.
profile_kinds() {
    rm -rf ./*
    build "$@" "$SOURCES/kinds.cc"
    ./prog
    profile
    jq -c '.functions[] | [.name, .line, .calls, .cost_ns]' profile.json
    holds '[.functions[] | select(.cost_ns > 0)] | length == 13'
    line_has kinds.cc "in a header" '.cost > 1 and (.callee | contains("sort"))'
}

@test "a C++ function is one function, with both calls and cost" {
    for way in "g++ -O0" "g++ -O2 -fno-early-inlining" "clang++ -O2"; do
        read -ra words <<<"$way"
        COMPILER=${words[0]} profile_kinds "${words[@]:1}"
        holds 'all(.functions[]; .calls == 1)'
    done
}

@test "functions that GCC inlines before it counts keep their names and their time" {
    COMPILER=g++ profile_kinds -O2 --param=early-inlining-insns=100
    holds 'any(.functions[]; .name == "Hidden::~Hidden" and .calls == null)'
    holds --argjson lines "$(grep -n '= \[\]' "$SOURCES/kinds.cc" | cut -d: -f1 | jq -s .)" \
        '[.functions[] | select(.name | startswith("{lambda")) | .line] == $lines'
}

@test "a Fortran procedure is one function, with both calls and cost" {
    for level in -O0 -O2; do
        rm -rf ./*
        COMPILER=gfortran build "$level" -fno-early-inlining "$SOURCES/kinds.f90"
        ./prog
        profile
        holds 'all(.functions[]; .calls == 1)'
        holds '[.functions[] | select(.cost_ns > 1e7)] | length == 3'
    done
}

@test "--exclude charges the caller, and --include takes in a header" {
    build -O2 "$SOURCES"/{main,heavy}.c
    ./prog
    profile --exclude inner
    line_has heavy.c "inlined call" '.cost > 55 and .callee == "inner"'
    profile --exclude heavy.c
    line_has main.c "outer call" '.cost > 55 and .callee == "heavy"'
    holds '[.files[].path] | all(endswith("main.c"))'

    COMPILER=g++ build -O2 "$SOURCES/kinds.cc"
    ./prog
    profile
    holds '[.files[].path] | all(endswith("kinds.cc"))'
    profile --include '*/c++/*'
    line_has kinds.cc "in a header" '.total > 1 and .cost < .total / 2'
    holds 'any(.files[] | select(.path | contains("/c++/")) | .lines[]; .cost_ns > 0 and .runs > 0)'
}
