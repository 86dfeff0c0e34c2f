#!/usr/bin/env bats
# `linecost cc` takes the compiler's place, and a build notices no difference.
# $MORE_COMPILERS may name further C compilers, such as "gcc-14 clang-19".
# shellcheck disable=SC2016,SC2317 # single quotes hold others' variables; `each` calls the checks
load helpers

read -ra COMPILERS <<<"gcc clang ${MORE_COMPILERS:-}"

sources() {
    echo 'int thirds(int limit);' >thirds.h
    cat >thirds.c <<'END'
#include "thirds.h"
int thirds(int limit) {
    int found = 0;
    for (int i = 0; i < limit; i++)
        if (i % 3 == 0)
            found++;
    return found;
}
END
    printf '#include "thirds.h"\nint main(void) { return thirds(10) != 4; }\n' >main.c
}

# each FUNCTION: runs it for each compiler, as $cc, in a fresh folder with the sources.
each() {
    for cc in "${COMPILERS[@]}"; do
        echo "with $cc"
        cd "$(mktemp -dp "$BATS_TEST_TMPDIR")" || return
        sources
        "$1"
    done
}

# wrap ARGS...: the wrapper must succeed without a word.
wrap() {
    echo "linecost cc $cc $*" >&2
    linecost cc "$cc" "$@" 2>"$BATS_TEST_TMPDIR/said" || echo "status $?" >>"$BATS_TEST_TMPDIR/said"
    same "$(cat "$BATS_TEST_TMPDIR/said")" ""
}

# counted [PROGRAM] [FILE]: it runs with no environment, and the source pass counted it.
counted() {
    local program=${1:-./prog}
    env -i "$program"
    same "$(field runs "${2:-thirds.c}" 6 "$program")" 4
    same "$(find . -name '*.gc??')" ""
    linecost reset "$program" 2>/dev/null
}

# outcome COMMAND...: its messages, status and files, with the text of dependency files.
outcome() {
    local work=$BATS_TEST_TMPDIR/work
    rm -rf "$work" && cp -r . "$work"
    (
        cd "$work" || exit
        "$@" <main.c 2>&1 || echo "status $?"
        find . -type f | sort
        find . -name '*.d' | sort | xargs -r cat
    )
}

# alike ARGS...: the wrapper's outcome is the compiler's own, which is left in $expected.
alike() {
    echo "$cc $*"
    expected=$(outcome "$cc" "$@")
    diff <(echo "$expected") <(outcome linecost cc "$cc" "$@")
}

@test "several sources in one call, and -c, -S, -x and standard input" {
    check() {
        wrap -O2 main.c thirds.c -o prog
        counted
        wrap -c main.c thirds.c
        wrap main.o thirds.o
        counted ./a.out
        wrap -S thirds.c
        wrap main.o thirds.s -oprog
        counted
        wrap -S thirds.c -o - >piped.s
        wrap main.o piped.s -o prog
        counted
        cp thirds.c 'odd "name".txt'
        wrap -x c 'odd "name".txt' -x none main.o -o prog
        counted ./prog 'odd "name".txt'
        wrap -xc - -xnone thirds.o -o prog <main.c
        counted
        "$cc" -E thirds.c -o thirds.i
        wrap main.o thirds.i -o prog
        counted
    }
    each check
}

@test "preprocessing, queries and mistakes on the command line pass through" {
    check() {
        for words in '-E main.c' '-MM main.c' '-fsyntax-only main.c' --version -dumpmachine '' \
            '-c missing.c' '-c main.c thirds.c -o both.o' '-c main.c --no-such-option' \
            '-c main.c -o /dev/null' '-c main.c -lm' '-c -H -w main.c' \
            '-c -Werror -Wa,--noexecstack main.c' '-Werror -Wa,--noexecstack -L. main.c thirds.c -lm' \
            '-c main.c -fstack-usage -g -gsplit-dwarf' thirds.h '-x c-header thirds.h -o thirds.pch'; do
            # shellcheck disable=SC2086 # a list of words
            alike $words
        done
        run -2 linecost cc no-such-compiler -c main.c
        contains "$output" "cannot run the compiler no-such-compiler"
    }
    each check
}

@test "dependency files are the compiler's own" {
    check() {
        mkdir out
        for words in '-MD -c main.c thirds.c' '-MMD -MP -c main.c -o out/x$.y.o' '-MD -S main.c' \
            '-MMD -MF out/z.d -MT target -c main.c' '-MD -MFz.d -c main.c -o out/x.o' \
            '-MMD main.c thirds.c' '-MMD main.c thirds.c -o out/prog' '-MMD -c -x c -' \
            '-Wp,-MMD,z.d -c main.c -o out/x.o' '-MMD -x c++ -c main.c -o out/x.o' '-MD -x c++ -c main.c'; do
            # shellcheck disable=SC2086 # a list of words
            alike $words
            contains "$expected" " thirds.h"
        done
    }
    each check
}

@test "response files may nest, quote and end their lines in any way" {
    check() {
        mkdir 'a b' && mv thirds.h 'a b'
        printf '"-Ia b" @inner\r\n-o prog\r\n' >outer
        printf "main.c\n'thirds.c' -DNOTE=a\\\\ b -I #none\n" >inner
        : >empty
        wrap @outer @empty
        counted
        wrap -Ia\ b -c main.c thirds.c
        echo main.o thirds.o >objects
        wrap @objects -o prog
        counted
    }
    each check
}

@test "options that change the compiler's work leave the counts alone" {
    check() {
        for words in -static -static-pie '-O2 -flto' -s -g3 '-P -C' -pipe -gsplit-dwarf -masm=intel \
            '-O2 -ffunction-sections -fdata-sections -Wl,--gc-sections' \
            '-fuse-ld=lld -ffunction-sections -Wl,--gc-sections' '-std=c99 -pedantic-errors -Wall -Werror'; do
            # shellcheck disable=SC2086 # a list of words
            wrap $words main.c thirds.c -o prog
            counted
        done
    }
    each check
    cc=clang
    for lto in -flto -flto=thin; do
        wrap -O2 $lto -c main.c thirds.c
        wrap -O2 $lto -fuse-ld=lld main.o thirds.o -o prog
        counted
    done
}

@test "archives, partial links and shared libraries" {
    check() {
        wrap -fPIC -c main.c thirds.c
        ar rc libthirds.a thirds.o && ar rc liball.a main.o thirds.o
        wrap main.c libthirds.a -o prog
        counted
        wrap -L. -lall -o prog
        counted
        wrap -r -nostdlib main.o thirds.c -o both.o
        wrap both.o -o prog
        counted
        wrap -shared -fPIC -Wl,--no-undefined thirds.c -o libthirds.so
        wrap main.c -L. -lthirds -Wl,-rpath,"$PWD" -o prog
        counted
    }
    each check
}

@test "ccache works before the compiler, under its name, and before the wrapper" {
    export CCACHE_DIR=$PWD/cache
    check() {
        mkdir bin && ln -s "$(command -v ccache)" "bin/${cc##*/}"
        for way in "linecost cc ccache $cc" "linecost cc bin/${cc##*/}" "ccache linecost cc $cc"; do
            for _ in 1 2; do
                rm -f thirds.[od]
                $way -MMD -c thirds.c -o thirds.o
                $way main.c thirds.o -o prog
                counted
                same "$(cat thirds.d)" "thirds.o: thirds.c thirds.h"
            done
        done
    }
    each check
}

@test "make, configure, CMake and Meson build through it" {
    check() {
        export CC="linecost cc $cc"
        echo 'prog: main.o thirds.o; $(CC) $^ -o $@' >Makefile
        make
        counted

        printf '%s\n' 'AC_INIT([p], [1])' AC_PROG_CC AC_PROG_CPP 'AC_CHECK_SIZEOF([long])' \
            'AC_CHECK_FUNCS([strdup no_such_function])' 'AC_CHECK_HEADERS([no_such.h])' \
            'AC_CONFIG_FILES([found])' AC_OUTPUT >configure.ac
        echo '@DEFS@ @CFLAGS@' >found.in
        autoconf
        CC=$cc ./configure -q
        mv found plain
        same "$(./configure -q 2>&1)" ""
        cmp found plain
        contains "$(cat found)" "-DHAVE_STRDUP=1"
        same "$(find . -name '*conftest*')" ""

        printf '%s\n' 'cmake_minimum_required(VERSION 4.4)' 'project(p C)' \
            'add_library(thirds SHARED thirds.c)' 'add_executable(prog main.c)' \
            'target_link_libraries(prog thirds)' >CMakeLists.txt
        cmake -B by-cmake -G Ninja
        cmake --build by-cmake
        counted by-cmake/prog

        echo "project('p', 'c')
            executable('prog', 'main.c', link_with: static_library('thirds', 'thirds.c'))" >meson.build
        meson setup by-meson
        ninja -C by-meson
        counted by-meson/prog
        contains "$(ninja -C by-meson)" "no work to do"
    }
    each check
}

@test "C, C++ and Fortran share one report" {
    sources
    printf 'extern "C" int thirds(int), seven(void);\nint main() {\n return thirds(10) + seven() != 11;\n}\n' >main.cpp
    printf 'function seven() bind(c)\n integer :: seven\n seven = 7\nend function\n' >seven.f90
    linecost cc gfortran main.cpp thirds.c seven.f90 -o prog -lstdc++
    ./prog
    same "$(field runs thirds.c 6) $(field runs main.cpp 3) $(field runs seven.f90 3)" "4 1 1"
    echo 'int seven(void) { return 7; }' >seven.c
    linecost cc clang -c thirds.c seven.c
    linecost cc clang++ main.cpp thirds.o seven.o -o prog
    ./prog
    same "$(field runs thirds.c 6) $(field runs main.cpp 3)" "4 1"
}

@test "warnings and errors are the original's, byte for byte" {
    check() {
        printf '#define LESS(a, b) a < b\n#warning mine\nint f(int a, unsigned b) { int idle; return LESS(a, b); }\n' >front.c
        printf 'void g(char *);\nvoid f(int n) { char big[9000]; if (n) g(big); }\n' >frame.c
        printf 'int g(void);\nstatic void idle(void) {}\nint f(int n) { int a[2] = {0}; if (n && g()) return a[2]; }\n' >middle.c
        printf '__attribute__((warning("old"))) void g(void);\nvoid f(int n) { if (n) g(); }\n' >marked.c
        printf 'void f(void) { __asm__(".warning \\"mine\\""); }\n' >assembly.c
        printf 'int f(void) { return ({ 1; }); }\n' >gnu.c
        printf 'int f(void) { return 1 +; }\n' >syntax.c
        printf 'int f(void) { return missing; }\n' | tee meaning.c >meaning.cpp
        printf '#include "missing.h"\n' >include.c
        for words in '-c -Wall -Wextra front.c' '-c -Wall -Werror front.c' '-c -O2 -Wall middle.c' \
            '-c -O2 -Wall -Werror middle.c' '-c -Werror=return-type middle.c' '-c -O2 marked.c' \
            '-c -O2 -Werror=unused-function middle.c' '-c -Wframe-larger-than=999 -Werror frame.c' \
            '-c -pedantic gnu.c' '-c -pedantic-errors gnu.c' '-c syntax.c' '-c -w meaning.c' '-c include.c' \
            '-c syntax.c front.c meaning.c' '-Werror front.c syntax.c meaning.cpp' '-c -pipe assembly.c' \
            '-c -fdiagnostics-color=always front.c' '-c -Wall -x c++ front.c' '-c meaning.cpp'; do
            # shellcheck disable=SC2086 # a list of words
            alike $words
            [[ $expected == *[Ww]arning:* || $expected == *error:* ]]
        done
        same "$(TERM=xterm script -qc "linecost cc $cc -c front.c" /dev/null)" \
            "$(TERM=xterm script -qc "$cc -c front.c" /dev/null)"
    }
    each check
}

@test "the pass draws no warning of its own, and expands no macro twice" {
    check() {
        cat >quiet.c <<'END'
#undef unix
int f(int unix);
int f(int unix)
{
    switch (unix) {
    case 1:
        unix++;
        __attribute__((fallthrough));
    default:
        while (unix > 9 && unix % 2)
            unix--;
    }
    return unix ? 1 : 2;
}
END
        wrap -c -O2 -Wall -Wextra -Wconversion -Wshadow -Wdeclaration-after-statement -Werror quiet.c
    }
    each check
}

@test "a source that the pass cannot take gets gcov's counters, with a warning" {
    check() {
        # This compiler refuses preprocessed text, and so all that the pass makes.
        printf '#!/bin/sh\ncase "$*" in *cpp-output*) exit 1 ;; esac\nexec %s "$@"\n' "$cc" >picky
        chmod +x picky
        run -0 linecost cc ./picky -c thirds.c
        contains "$output" "warning: thirds.c gets gcov's counters instead"
        wrap main.c thirds.o -o prog
        ./prog
        same "$(field runs thirds.c 6) $(field runs main.c 2)" "4 1"
    }
    each check
}

@test "defer and named loops get gcov's counters, with a warning" {
    printf '%s\n' 'int main(void) { int n = 0;' 'for (int i = 0; i < 3; i++) {' '_Defer' 'n++;' \
        'if (i == 1) continue; }' 'return n != 3; }' >defer.c
    run -0 linecost cc clang -fdefer-ts defer.c -o prog
    contains "$output" "defer.c:3: defer is not supported"
    ./prog
    same "$(field runs defer.c 4)" 3
    printf '%s\n' 'int main(void) { int n = 0;' 'outer: for (int i = 0; i < 3; i++) for (;;) {' 'n++;' \
        'continue outer; }' 'return n != 3; }' >named.c
    run -0 linecost cc clang -std=c2y named.c -o prog
    contains "$output" "named.c:4: named loops are not supported"
    ./prog
    same "$(field runs named.c 3)" 3
}

@test "--show-annotated prints text that compiles to the same counts, and writes nothing" {
    check() {
        linecost cc --show-annotated "$cc" -c thirds.c >shown.i
        [[ ! -e thirds.o ]]
        "$cc" -w -g -c shown.i
        wrap main.c shown.o -o prog
        counted
        run -2 linecost cc --show-annotated "$cc" shown.o
        contains "$output" "needs a source file"
        echo 'int f(void) { return 1; }' >other.cpp
        contains "$(linecost cc --show-annotated "$cc" -c other.cpp)" linecost_notes
        [[ ! -e other.o ]]
    }
    each check
}

@test "32-bit code is built without counters, with a warning" {
    check() {
        run -0 linecost cc "$cc" -m32 -c thirds.c
        contains "$output" "no counters are added for 32-bit x86"
        "$cc" -m32 -c thirds.c -o plain.o
        cmp thirds.o plain.o
    }
    each check
}

@test "no temporary file is left, even by an interrupted build" {
    sources
    mkdir temporary
    export TMPDIR=$PWD/temporary
    linecost cc gcc main.c thirds.c -o prog
    printf '#!/bin/sh\ncase "$*" in *cpp-output*) kill -TERM $PPID ;; esac\nexec gcc "$@"\n' >ending
    chmod +x ending
    run -143 linecost cc ./ending main.c thirds.c -o never
    [[ ! -e never ]]
    same "$(ls temporary)" ""
}
