#!/usr/bin/env bats
# Under `linecost cc`, C++ and Fortran get gcov's counts from counters of each thread's own.
load helpers

SOURCES=$TESTS/counts
read -ra PKG_CONFIG_FLAGS < <(pkg-config --cflags --libs linecost)

# counts PROGRAM: every count, those of system headers too.
counts() {
    LINECOST_HZ=0 "$1" >/dev/null
    linecost "$1" --include '*' --format json | jq -c '.approximate, .counted_by, .warnings,
        (.files[] | .path, (.lines[] | [.line, .runs, .blocks, .branches])), (.functions[] | [.name, .calls])'
    linecost reset "$1" 2>/dev/null
}

# as_with_gcov COMPILER ARGS...
as_with_gcov() {
    echo "$*"
    rm -f ./*.gc??
    same "$(linecost cc "$@" -o prog 2>&1)" ""
    counts ./prog >ours
    same "$(find . -name '*.gc??')" ""
    "$@" -fprofile-update=atomic -o reference "${PKG_CONFIG_FLAGS[@]}"
    counts ./reference >theirs
    (($(wc -l <theirs) > 10))
    diff ours theirs
}

threads() {
    cat >threads.cc <<'END'
#include <pthread.h>
#include <signal.h>
static thread_local volatile int sink;
extern "C" void *work(void *) __asm__("renamed");
void *work(void *)
{
    for (int i = 0; i < 3000000; i++)
        if (i % 3 == 0)
            sink = i;
    return 0;
}
int main(int count, char **)
{
    pthread_t others[3];
    for (pthread_t &other : others)
        pthread_create(&other, 0, work, 0);
    work(0);
    for (pthread_t other : others)
        pthread_join(other, 0);
    return count > 1 && raise(SIGKILL);
}
END
}

@test "C++ and Fortran count as with gcov's flags, and leave no side files" {
    for level in -O0 -O2; do
        for compiler in g++ clang++; do
            as_with_gcov $compiler $level "$SOURCES"/{hard,other}.cc
        done
        as_with_gcov gfortran $level "$SOURCES/hard.f90"
    done
}

@test "threads lose no count, with no atomic instruction, and a kill loses none either" {
    threads
    for compiler in g++ clang++; do
        linecost cc $compiler -O2 -c threads.cc
        run -1 grep -w lock <(objdump -d threads.o)
        linecost cc $compiler threads.o -o prog
        ./prog
        same "$(field runs threads.cc 9) $(linecost ./prog -f json | jq .approximate)" "4000000 false"
        run -137 ./prog kill
        same "$(field runs threads.cc 9)" 8000000
    done
}

@test "counts stay exact under options that move, wrap or keep gcov's counters" {
    threads
    for compiler in g++ clang++; do
        for words in -static '-fno-pie -no-pie' '-fPIC -fdata-sections -ffunction-sections -Wl,--gc-sections' \
            -fverbose-asm -fsanitize=thread -fsanitize=address '-mcmodel=medium -fno-pie -no-pie' -mcmodel=large \
            -masm=intel -gsplit-dwarf '-flto -fuse-ld=gold'; do
            echo "$compiler $words"
            # shellcheck disable=SC2086 # a list of words
            same "$(linecost cc $compiler -O1 $words threads.cc -o prog 2>&1)" ""
            setarch -R ./prog
            same "$(field runs threads.cc 9)" 4000000
            rm -rf prog* ./*.gc??
        done
    done
}

@test "files that are left out get no counters, and the rest keep those of each thread" {
    printf '%s\n' '#include <algorithm>' 'int main() {' 'int numbers[] = { 1, 2, 3 }, sum = 0;' \
        'std::for_each(numbers, numbers + 3, [&](int n) {' 'sum += n;' '});' 'return sum - 6;' '}' >each.cc
    counted_files() {
        linecost ./prog --include '*' -f json | jq '[.files[] | select(any(.lines[]; .runs != null))] | length'
    }
    for build in 'clang++ -O2' 'g++ -O0'; do
        read -ra cc <<<"linecost cc $build"
        "${cc[@]}" each.cc -o prog
        ./prog
        (($(counted_files) > 1))
        for choice in -fprofile-exclude-files=/include/ -fprofile-filter-files=each; do
            same "$("${cc[@]}" $choice -c each.cc 2>&1 && "${cc[@]}" $choice each.o -o prog 2>&1)" ""
            run -1 grep -w lock <(objdump -d each.o)
            ./prog
            same "$(field runs each.cc 5) $(counted_files) $(find . -name '*.gc??')" '3 1 '
            linecost reset ./prog
        done
    done
}

@test "a source without code builds without a word" {
    echo 'int number = 1;' >data.cc
    for compiler in g++ clang++; do
        same "$(linecost cc $compiler -c data.cc 2>&1)" ""
        contains "$(nm data.o)" number
    done
}

@test "the assembler's warnings and search path are those of a plain build" {
    echo 'int main() { __asm__("movb $''300, %al"); }' >warns.cc
    for count in lines instructions; do
        contains "$(linecost cc --count=$count g++ -c warns.cc 2>&1)" "warns.cc:1: Warning:"
    done
    mkdir found && echo data >found/blob
    echo '__asm__(".data; .incbin \"blob\"; .text"); int main(void) { return 0; }' | tee embeds.c >embeds.cc
    for compiler in gcc clang; do
        same "$(linecost cc $compiler -I found -c embeds.c embeds.cc 2>&1)" ""
    done
}

@test "objects are reproducible, whatever TMPDIR is" {
    for compiler in g++ clang++; do
        linecost cc $compiler -O2 -c "$SOURCES/hard.cc"
        mv hard.o first.o
        same "$(TMPDIR=/nonexistent linecost cc $compiler -O2 -c "$SOURCES/hard.cc" 2>&1)" ""
        cmp first.o hard.o
    done
}

@test "C++ modules are counted, and precompiling one is no link" {
    printf 'export module m;\nexport int next(int x) {\n return x + 1;\n}\n' >m.cppm
    printf 'import m;\nint main() { return next(next(1)) - 3; }\n' >main.cc
    local cc=(linecost cc clang++ -std=c++20 -Werror -fprebuilt-module-path=.)
    "${cc[@]}" --precompile m.cppm -o m.pcm
    for unit in m.pcm m.cppm; do
        linecost cc clang++ -std=c++20 -c $unit -o m.o
        "${cc[@]}" main.cc m.o -o prog
        ./prog
        same "$(field runs m.cppm 3)" 2
        linecost reset ./prog
    done
}
