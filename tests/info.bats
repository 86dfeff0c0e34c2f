#!/usr/bin/env bats
# linecost info.
load helpers

source_file() {
    printf '#include <stdio.h>\nint main(void) { return !fopen("started", "w"); }\n' >main.c
}

# row TITLE: that row of the information on ./prog.
row() {
    linecost info ./prog | sed -n "s/^$1 *//p"
}

@test "a plain program is described, and not started" {
    source_file
    gcc main.c -s -Wl,--build-id -o prog
    same "$(row architecture)" "x86-64 ELF program, dynamically linked"
    same "$(row 'build ID')" "$(readelf -n prog | sed -n 's/.*Build ID: //p')"
    same "$(row 'debug info'), $(row symbols), $(row counters), $(row runtime)" "none, stripped, none, not linked"
    contains "$(row libraries)" "libc.so.6 => /"
    contains "$(row Next:)" "linecost run ./prog"
    contains "$(linecost info prog)" "compile with -g"
    [[ ! -e started ]]
}

@test "linecost cc links with a build ID, unless the command chooses otherwise" {
    source_file
    linecost cc gcc main.c -o prog
    [[ $(row 'build ID') =~ ^[0-9a-f]{40}$ ]]
    linecost cc gcc main.c -Xlinker --build-id=0x12345678 -o prog
    same "$(row 'build ID')" 12345678
    linecost cc gcc main.c -Wl,--build-id=none -o prog
    same "$(row 'build ID')" "none, so builds are told apart by their code and data"
}

@test "each kind of counter is told apart" {
    source_file
    build main.c
    same "$(row counters), $(row runtime)" "gcov's, for lines and branches, in 1 file, linked"
    linecost cc gcc main.c -o prog
    same "$(row counters)" "linecost cc's, for lines, branches and calls, in 1 file"
    linecost cc --count=instructions gcc main.c -o prog
    same "$(row counters)" "linecost cc's, for instructions, in 1 file"
}

@test "runs are counted by build, and the next step follows them" {
    source_file
    build main.c
    same "$(row runs)" "none recorded"
    contains "$(row Next:)" "Run it as usual"
    ./prog
    ./prog
    contains "$(row runs)" "2 of this build and 0 of others"
    contains "$(row Next:)" "See the report with \`linecost ./prog\`"
    build -O2 main.c
    contains "$(row runs)" "0 of this build and 2 of others"
    contains "$(row Next:)" "Run it as usual"
}

@test "debug information is found in a separate file" {
    source_file
    gcc -g main.c -o prog
    same "$(row 'debug info')" yes
    objcopy --only-keep-debug prog prog.debug
    objcopy --strip-debug --add-gnu-debuglink=prog.debug prog
    same "$(row 'debug info')" "in a separate file"
}

@test "libraries are found as the loader finds them" {
    echo 'int f(void) { return 0; }' >f.c
    echo 'int f(void); int main(void) { return f(); }' >main.c
    linecost cc gcc -shared -fPIC f.c -o libf.so
    gcc main.c -o prog -L. -lf
    same "$(row libraries)" "libf.so => not found"
    contains "$(row Next:)" "cannot find libf.so"
    same "$(LD_LIBRARY_PATH=$PWD row libraries)" "libf.so => $PWD/libf.so (built for linecost)"
    contains "$(linecost info libf.so)" "x86-64 ELF shared library"
}

@test "a static program is told to link the runtime" {
    source_file
    for way in -static -static-pie; do
        gcc "$way" main.c -o prog
        same "$(row architecture), $(row libraries)" "x86-64 ELF program, statically linked, none"
        contains "$(row Next:)" "Link it with -llinecost"
    done
}

@test "it says which sampling is allowed" {
    source_file
    gcc main.c -o prog
    gcc "$TESTS/no_perf.c" -o no_perf
    contains "$(row sampling)" "CPU timers"
    same "$(LINECOST_HZ=0 row sampling)" "off, as LINECOST_HZ is 0"
    run -0 ./no_perf linecost info ./prog
    contains "$output" "at the kernel's tick rate: under a seccomp filter"
    contains "$(grep '^whole machine' <<<"$output")" "sample the whole machine"
}

@test "an odd name is quoted for the shell and made printable" {
    source_file
    gcc main.c -o $'a b;\033c'
    run -0 linecost info $'a b;\033c'
    contains "$output" "linecost run './a b;"
    [[ $output != *$'\033'* ]]
}

@test "what is not a program is refused" {
    source_file
    gcc -c main.c
    run -2 linecost info main.o
    contains "$output" "an object file"
    run -2 linecost info absent
    contains "$output" "absent"
}
