#!/usr/bin/env bats
# The assembly pass keeps a program's meaning, and counts the instructions of its plain build.
load helpers

SOURCES=$TESTS/instructions
FLOW=("$SOURCES/flow.c" "$SOURCES/library.c")
THROWING=("$SOURCES/throwing.cc" "$SOURCES/other.cc")

counted() {
    linecost cc --count=instructions "$@"
}

# both COMPILER ARGS...: builds in plain/ and in counted/. Valgrind 3.19 cannot read all of DWARF 5.
both() {
    mkdir -p plain counted
    (cd plain && "$@" -gdwarf-4) && (cd counted && counted "$@")
}

# as_callgrind COMPILER ARGS...
as_callgrind() {
    echo "$*"
    both "$@" -o prog
    "$TESTS/callgrind_compare.py" plain counted
    linecost reset counted/prog
}

# figure NAME FUNCTION
figure() {
    linecost ./prog --format json | jq --arg name "$1" --arg function "$2" '.functions[] | select(.name == $function)[$name]'
}

total() {
    linecost ./prog --format json | jq .totals.instructions
}

@test "jump tables, computed goto, cold parts, tail calls and longjmp count as in callgrind" {
    for compiler in gcc clang; do
        as_callgrind "$compiler" -O0 "${FLOW[@]}"
        as_callgrind "$compiler" -Os -fno-pie -no-pie "${FLOW[@]}"
        as_callgrind "$compiler" -O2 "${FLOW[@]}"
        [[ $compiler == clang ]] || contains "$(nm counted/prog)" with_cold_part.cold
    done
}

@test "retpolines and functions in many sections count as in callgrind" {
    as_callgrind gcc -O2 -mindirect-branch=thunk -mfunction-return=thunk "${FLOW[@]}"
    as_callgrind clang -O2 -mretpoline "${FLOW[@]}"
    as_callgrind clang -O2 -fbasic-block-sections=all "${FLOW[@]}"
}

@test "endbr64 stays first wherever an indirect jump lands" {
    for compiler in gcc clang; do
        as_callgrind "$compiler" -O2 -fcf-protection=full "${FLOW[@]}"
        same "$(objdump -d counted/prog | grep -A1 -E '<(table|threaded|thrice|order)>:' | grep -c endbr64)" 4
    done
}

@test "landing pads and COMDAT functions count as in callgrind, with each linker dropping sections" {
    for linker in bfd gold lld; do
        for compiler in g++ clang++; do
            as_callgrind "$compiler" -O2 -ffunction-sections -Wl,--gc-sections "-fuse-ld=$linker" "${THROWING[@]}"
        done
    done
}

@test "--gc-sections drops a function that nothing calls" {
    for linker in bfd gold lld; do
        as_callgrind gcc -O2 -ffunction-sections -fdata-sections -Wl,--gc-sections "-fuse-ld=$linker" "${FLOW[@]}"
        [[ $(nm counted/prog) != *never_called* ]]
    done
}

@test "a shared library with thread-local variables counts as in callgrind" {
    for compiler in gcc clang "gcc -mtls-dialect=gnu2 -fno-plt"; do
        read -ra command <<<"$compiler"
        both "${command[@]}" -O2 -fPIC -shared "$SOURCES/library.c" -o libwork.so
        as_callgrind "${command[@]}" -O2 "$SOURCES/flow.c" -L. -lwork -Wl,-rpath,\$ORIGIN
    done
}

@test "the linker can still rewrite thread-local sequences" {
    for compiler in gcc clang; do
        for level in -O0 -O2; do
            both "$compiler" "$level" -fPIC "${FLOW[@]}" -o prog
            same "$(counted/prog)" "$(plain/prog)"
        done
    done
}

@test "Fortran counts as in callgrind" {
    as_callgrind gfortran -O2 "$TESTS/counts/hard.f90"
}

@test "plain inline assembly is counted, with its loops and jumps" {
    as_callgrind gcc -O2 "$SOURCES/inline.c"
    as_callgrind clang -O2 "$SOURCES/inline.c"
}

@test "opaque inline assembly runs unchanged and is named" {
    both gcc -O2 -DOPAQUE "$SOURCES/inline.c" -o prog
    same "$(counted/prog)" "$(plain/prog)"
    contains "$(linecost counted/prog 2>&1)" "No instructions are counted for inline assembly at"
    both clang -O2 -DOPAQUE "$SOURCES/inline.c" -o prog
    same "$(counted/prog)" "$(plain/prog)"
    contains "$(linecost counted/prog 2>&1)" "inline.c:21"
}

@test "flags, the red zone and unwind tables are right at every instruction" {
    for compiler in gcc clang; do
        counted "$compiler" -O2 -D_GNU_SOURCE "$SOURCES/stepped.c" -o prog
        contains "$(objdump --disassemble=leaf prog)" 'lea    -0x80(%rsp),%rsp'
        same "$(LINECOST_HZ=0 ./prog)" "296 296 386 286, stepped 1, lost 0"
    done
}

@test "Intel's syntax, split stacks and other CPUs are refused" {
    for compiler in gcc clang; do
        run ! counted "$compiler" -masm=intel -c "$SOURCES/library.c"
        contains "$output" -masm=intel
        run -0 counted "$compiler" -fsplit-stack -c "$SOURCES/inline.c"
        contains "$output" "gets gcov's counters instead of linecost's: its assembly was made with -fsplit-stack"
        run ! counted "$compiler" -m32 -c "$SOURCES/library.c"
        contains "$output" "x86-64 only"
    done
    run ! counted clang --target=aarch64-linux-gnu -c "$SOURCES/library.c"
    contains "$output" "x86-64 only"
}

@test "files with other counters are not passed over in silence" {
    counted gcc -O2 "${FLOW[@]}" -o prog
    ./prog
    [[ $(linecost ./prog 2>&1) != *"No instructions"* ]]
    gcc -O2 --coverage -c "$SOURCES/library.c"
    counted gcc -O2 "$SOURCES/flow.c" library.o -o prog
    ./prog
    contains "$(linecost ./prog 2>&1)" "No instructions are counted for some files of prog"
}

@test "-flto is turned off, and says so" {
    for compiler in gcc clang; do
        counted "$compiler" -O2 "${FLOW[@]}" -o prog
        ./prog
        expected=$(total)
        linecost reset ./prog
        run -0 counted "$compiler" -O2 -flto "${FLOW[@]}" -o prog
        contains "$output" "link-time optimisation is turned off"
        ./prog
        same "$(total)" "$expected"
    done
}

@test "a separate debug file gives the same lines, and a stripped program the same total" {
    counted gcc -O2 "${FLOW[@]}" -o prog
    ./prog
    expected=$(total) line=$(field instructions flow.c 14)
    ((line > 0))
    objcopy --only-keep-debug prog prog.debug
    strip prog
    mv prog.debug aside
    same "$(total)" "$expected"
    mv aside prog.debug
    objcopy --add-gnu-debuglink=prog.debug prog
    same "$(field instructions flow.c 14)" "$line"
}

@test "threads lose no counts, and two runs are identical" {
    counted gcc -O2 -DTHREADS=1 "$SOURCES/threads.c" -o prog
    ./prog
    one=$(figure instructions work)
    ((one > 30000000))
    counted gcc -O2 -DTHREADS=4 "$SOURCES/threads.c" -o prog
    ./prog
    first=$(total)
    same "$(figure instructions work)" $((4 * one))
    ./prog
    same "$(total)" $((2 * first))
}

@test "runs are known only without optimisation, and the report has its columns" {
    for compiler in gcc clang; do
        counted "$compiler" -O0 "${FLOW[@]}" -o prog
        ./prog
        same "$(field runs library.c 12)" 500
        counted "$compiler" -O2 "${FLOW[@]}" -o prog
        ./prog
        same "$(field runs library.c 12)" null
        (($(field instructions library.c 12) >= 500))
    done
    counted gcc -O2 -DTHREADS=4 "$SOURCES/threads.c" -o prog
    ./prog
    linecost ./prog | grep -E 'instructions +per instr'
}

@test "time in our own counters is shown apart, not as the line's" {
    cat >main.c <<'END'
int main(void)
{
    for (long i = 0; i < 1000000000; i++)
        __asm__ volatile("");
    return 0;
}
END
    linecost cc --count=instructions gcc -O2 main.c -o prog
    ./prog
    contains "$(linecost ./prog | head -1)" "counters "
    linecost ./prog --format json | jq -e '.totals | .unattributed_ns > .cpu_ns / 20'
}
