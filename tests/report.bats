#!/usr/bin/env bats
# The commands, their options and the formats, on programs that are fine.
load helpers

# One program and one run serve the tests that only read.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp "$TESTS/../samples/rare_but_costly.c" rare.c
    build -O2 rare.c
    ./prog
    linecost ./prog --format json -o saved.json
    export RARE=$PWD/prog SAVED=$PWD/saved.json
}

# Writes main.c: line 3 runs 10 times, line 4 four times, and line 8 once if there is an argument.
small_source() {
    cat >main.c <<'END'
static int thirds(int n) {
    int found = 0;
    for (int i = 0; i < n; i++) if (i % 3 == 0)
        found++;
    return found; }
int main(int argc, char **argv) {
    if (argc > 1)
        return argv[1][0] - '0';
    return thirds(10) - 4;
}
END
}

small() {
    small_source
    build -O0 main.c
    ./prog
}

# The places in the ranking on standard input, in order.
ranked() {
    sed '/^1\. /,$d' | grep -o '[a-z]*\.c:[0-9]*' | xargs
}

# on_terminal COLUMNS ARGS...
on_terminal() {
    TERM=xterm script -qec "stty cols $1; linecost ${*:2}" /dev/null </dev/null | tr -d '\r'
}

@test "the report ranks the costliest line first, and names the callee" {
    run -0 linecost "$RARE"
    contains "${lines[0]}" "prog: 1 run, "
    contains "${lines[1]}" "lines ran (100%)"
    [[ ${lines[3]} =~ %\ ±.*\ 200\ .*rare.c:15\ +memcpy.*→\ .*mem(cpy|move) ]]
    contains "$output" "1. main   rare.c:10"
    same "$(linecost report "$RARE")" "$output"
}

@test "each sort key gives its own order" {
    same "$(linecost "$RARE" --sort runs --top 1 | ranked)" rare.c:12
    same "$(linecost --sort per-run --top 1 "$RARE" | ranked)" rare.c:15
    cat >main.c <<'END'
static void spin(void) { for (volatile long i = 0; i < 100000000; i++); }
int main(void) {
    spin();
}
END
    build -O0 main.c && ./prog
    same "$(linecost ./prog --sort cost | ranked)" main.c:1
    contains "$(linecost ./prog --sort total | ranked)" main.c:3
    same "$(linecost ./prog --exclude spin --top 1 | ranked)" main.c:3
}

@test "--top and --functions limit the report" {
    small
    same "$(linecost ./prog --sort runs --top 2 | ranked)" "main.c:3 main.c:4"
    same "$(linecost ./prog --sort runs --top 0 | ranked | wc -w)" 8
    same "$(linecost ./prog --sort runs --functions 1 | grep -c '^[0-9]\. ')" 1
    run -0 linecost ./prog --sort runs --functions 0
    [[ $output != *│* ]]
}

@test "--blocks and --branches add their counts" {
    small
    run -0 linecost show ./prog main
    [[ $output != *block* && $output != *"branches:"* ]]
    [[ $(linecost show ./prog thirds --branches) =~ branches:\ 4\ \|\ 6\ \|\ 10\ \|\ 1 ]]
    [[ $(linecost show ./prog thirds --blocks) =~ blocks:\ .*11 ]]
}

@test "a terminal gets colour, unless NO_COLOR is set; a pipe never does" {
    contains "$(on_terminal 120 "$RARE")" $'\e['
    contains "$(on_terminal 120 "$RARE")" █
    run -0 linecost "$RARE"
    [[ $output != *$'\e'* && $output != *█* ]]
    NO_COLOR=1 run -0 on_terminal 120 "$RARE"
    contains "$output" rare.c:15
    [[ $output != *$'\e'* ]]
}

@test "the report fits the terminal" {
    for columns in 60 80 100; do
        (($(NO_COLOR=1 on_terminal $columns "$RARE" | LC_ALL=C.UTF-8 wc -L) <= columns))
    done
}

@test "a narrow terminal gets the shortest names that tell files apart" {
    mkdir -p a/long/way/down/{left,right}
    echo 'int right(void); int main(void) { return right(); }' >a/long/way/down/left/util.c
    echo 'int other(void); int right(void) { return other(); }' >a/long/way/down/right/util.c
    echo 'int other(void) { return 0; }' >a/long/way/down/other.c
    for name in left/util right/util other; do
        gcc -g "${GCOV_FLAGS[@]}" -c a/long/way/down/$name.c -o "${name/\//-}.o"
    done
    build ./*.o && ./prog
    NO_COLOR=1 run -0 on_terminal 80 ./prog --root . --sort runs --functions 0
    same "$(grep -o '[a-z/]*\.c:1' <<<"$output" | sort | xargs)" "left/util.c:1 other.c:1 right/util.c:1"
}

@test "show takes a file, a line or a function, and marks lines that never ran" {
    small
    run -0 linecost show ./prog main.c
    same "$(grep -c │ <<<"$output")" 10
    [[ $output =~ \#####\ +8\ │ ]]
    for what in thirds main.c:4; do
        run -0 linecost show ./prog $what
        contains "$output" "found++"
        [[ $output != *argc* ]]
    done
}

@test "runs add up, and reset forgets them but spares .gcda files" {
    small
    ./prog
    same "$(field runs main.c 4)" 8
    before=$(cksum ./*.gcda)
    run -0 linecost reset ./prog
    contains "$output" "forgot 2 runs"
    same "$(cksum ./*.gcda)" "$before"
    ./prog
    same "$(field runs main.c 4)" 4
}

@test "the listing has one annotated file for each source" {
    small_source
    mkdir lib && echo 'int unused(void) { return 1; }' >lib/other.c
    build main.c lib/other.c && LINECOST_HZ=0 ./prog
    linecost ./prog --format listing -o out
    same "$(find out -type f | sort | xargs)" "out/lib/other.c.txt out/main.c.txt"
    grep -E ' 4 +4 │ +found' out/main.c.txt
    grep -E '##### +1 │ int unused' out/lib/other.c.txt
}

@test "a saved profile gives the program's report" {
    same "$(linecost "$SAVED" --branches --blocks)" "$(linecost "$RARE" --branches --blocks)"
}

@test "JSON comes back identical, however it was saved" {
    cp "$SAVED" same.json
    jq -S . "$SAVED" >jq.json
    sed 's/$/\r/' "$SAVED" >crlf.json
    { printf '\xef\xbb\xbf' && cat "$SAVED"; } >bom.json
    iconv -f UTF-8 -t UTF-16 "$SAVED" >utf16.json
    for file in same jq crlf bom utf16; do
        linecost $file.json --format json | cmp - "$SAVED"
    done
    linecost <(cat "$SAVED") --format json | cmp - "$SAVED"
}

@test "JSON holds source text only with --with-source" {
    small
    linecost ./prog --format json -o bare.json
    linecost ./prog --format json --with-source -o full.json
    rm main.c
    run -1 grep found++ bare.json
    contains "$(linecost show full.json thirds)" "found++"
}

@test "run reports on that run alone, to stderr, and keeps it for later reports" {
    small
    run -0 --separate-stderr linecost run ./prog
    same "$output" ""
    contains "${stderr-}" "prog: 1 run"
    linecost run --format json -o one.json ./prog
    same "$(field runs main.c 4 one.json)" 4
    same "$(field runs main.c 4)" 12
}

@test "run exits with the program's status, and passes its arguments on" {
    small
    run -7 linecost run ./prog 7 --top x
    echo 'int raise(int); int main(void) { raise(15); }' >main.c
    build main.c
    run -143 linecost run ./prog
}

@test "run times a program that was not built for it, and leaves counts unknown" {
    gcc -O2 -g "$TESTS/../samples/hidden_in_libc.c" -o prog
    run -0 linecost run --format json -o plain.json ./prog
    contains "$output" "588890 characters"
    same "$(linecost plain.json --top 1 | ranked)" libc.c:15
    same "$(field runs libc.c 15 plain.json)" null
    contains "$(linecost ./prog)" "Time only: build with -fprofile-arcs"
}

@test "without the runtime the report has counts, and says how to get time" {
    small_source
    gcc -g "${GCOV_FLAGS[@]}" main.c -o prog && ./prog
    contains "$(linecost ./prog)" "Counts only: link with -llinecost"
    same "$(field runs main.c 4) $(field cost_ns main.c 4)" "4 null"
}

@test "without -g time is per function, and the report says so" {
    gcc -O1 -fno-inline "$TESTS/../samples/swap_sort.c" -o prog
    run -0 linecost run ./prog
    contains "$output" "Add -g"
    grep -E '(9[0-9]\.[0-9]|100)%.* swap_sort$' <<<"$output"
}

@test "an edited source is named, and its text is not shown" {
    small
    linecost ./prog --format json -o saved.json
    sed -i '1i /* edited */' main.c
    touch -d '1 minute' main.c
    for profile in ./prog saved.json; do
        run -0 linecost $profile --sort runs
        contains "$output" "Source changed since the build, so its text is not shown: main.c"
        contains "$output" main.c:4
        [[ $output != *found* ]]
    done
}

@test "a missing source is named, and --root finds it" {
    mkdir src bin && (cd src && small_source && build main.c && mv prog ../bin && ../bin/prog)
    mkdir elsewhere && mv src/* elsewhere && rmdir src
    run -0 linecost bin/prog --root elsewhere --format json -o saved.json
    [[ $output != *"not found"* ]]
    contains "$(linecost show bin/prog thirds --root elsewhere)" "found++"
    rm elsewhere/main.c
    run -0 linecost show saved.json thirds
    contains "$output" "Source not found: main.c"
    [[ $output =~ \ 4\ +4\ │ ]]
}

@test "control characters in sources and names never reach the terminal" {
    name=$'odd\e[31m\a.c'
    printf 'int main(void) { return 0; /* \e]0;title\a \xc2\x9b \xff */ }\n' >"$name"
    build "$name" && ./prog
    mv prog $'prog\e[2J' && ./$'prog\e[2J'
    linecost ./prog*J --format json --with-source -o saved.json
    {
        linecost ./prog*J --sort runs
        linecost show saved.json main
        linecost show saved.json $'none\e[2J' || true
    } >shown 2>&1
    grep title shown
    iconv -f UTF-8 -t UTF-8 shown
    LC_ALL=C run -1 grep $'[\e\a]\|\xc2\x9b' shown
    jq -e .files[0].path saved.json
}

@test "every command has help with an example, and there is a version" {
    commands=$(linecost --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')
    contains "$commands" report
    for command in $commands; do
        run -0 linecost "$command" --help
        contains "$output" Example
    done
    same "$(linecost --version)" "linecost $(pkg-config --modversion linecost)"
}

@test "an install through DESTDIR works from PREFIX, by pkg-config, with gcc and clang" {
    # -o all: install what is built, whatever flags it was built with.
    MAKEFLAGS='' make -s -C "$TESTS/.." -o all install BUILD="$LINECOST_PREFIX/.." \
        DESTDIR="$PWD/package" PREFIX="$PWD/prefix"
    [[ ! -e prefix ]]
    mv "package$PWD/prefix" prefix
    small_source
    for compiler in gcc clang; do
        read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs linecost)
        $compiler main.c -o $compiler-prog "${flags[@]}"
        contains "$(ldd $compiler-prog)" "$PWD/prefix/lib/liblinecost.so.1"
        ./$compiler-prog
        rm ./*.gcda
        PATH=$PWD/prefix/bin:$PATH
        same "$(field runs main.c 4 ./$compiler-prog)" 4
    done
}

@test "--root finds a source that was below the program's folder" {
    mkdir src && (cd src && small_source)
    build src/main.c && ./prog
    mkdir moved && mv src moved
    contains "$(linecost show ./prog thirds 2>&1)" "Source not found"
    for root in moved moved/src; do
        contains "$(linecost show ./prog thirds --root $root)" "found++"
    done
}

@test "calls are counted for each line and callee, and survive in a saved profile" {
    cat >main.c <<'END'
static int odd(int n) { return n & 1; }
int (*pointer)(int) = odd, twice(int n), unused(void);
int main(void) {
    int sum = 0;
    for (int i = 0; i < 10; i++)
        sum += odd(i) ? twice(twice(i)) : pointer(i);
    return sum ? 0 : unused();
}
int twice(int n) { return 2 * n; }
int unused(void) { return 1; }
END
    linecost cc gcc -O2 main.c -o prog && ./prog
    linecost ./prog --format json -o saved.json
    for profile in ./prog saved.json; do
        same "$(field calls main.c 6 $profile | jq -c .)" '{"[indirect]":5,"odd":10,"twice":10}'
        same "$(field calls main.c 4 $profile)" null
        run -0 linecost show $profile main --calls
        contains "$output" "calls: [indirect] 5 | odd 10 | twice 10"
        contains "$output" "calls: unused never"
        [[ $(linecost show $profile main) != *calls:* ]]
    done
    sed -i 's/"odd":10/"odd":-1/' saved.json
    run -2 linecost saved.json
    contains "$output" 'wrong value in "calls"'
}

@test "the time that saving gcov's counters takes is not charged to a line" {
    cat >slow.c <<'END'
#include <time.h>
void __wrap___gcov_exit(void) { while (clock() < CLOCKS_PER_SEC / 10) continue; }
END
    gcc -shared -fPIC slow.c -o libslow.so
    small_source
    build main.c -Wl,--wrap=__gcov_exit "$PWD/libslow.so" && ./prog
    linecost ./prog --format json -o saved.json
    jq -e 'any(.other_functions[]; .name | startswith("_sub_D_"))' saved.json
    jq -e 'all(.functions[]; .name | startswith("_sub_") | not)' saved.json
    jq -e '.totals | .unattributed_ns > .cpu_ns / 2' saved.json
}

@test "glibc's internal aliases are shown by their public names" {
    cat >main.c <<'END'
#include <time.h>
void __GI___libc_spin(void) { while (clock() < CLOCKS_PER_SEC / 10) continue; }
int main(void) { __GI___libc_spin(); }
END
    build main.c && ./prog
    contains "$(linecost ./prog --exclude spin)" "→ spin"
}

@test "work that takes over a second shows progress on a terminal, and nowhere else" {
    echo '{"format": "linecost", "version": 1, "files": []}' >quick.json
    mkfifo slow.json
    feed() { sleep 1.4 && cat quick.json >slow.json; }
    feed &
    contains "$(TERM=xterm script -qec 'linecost merge quick.json slow.json -o all.json' /dev/null)" "reading profiles (1 s)"
    feed &
    same "$(linecost merge quick.json slow.json -o all.json 2>&1)" ""
    same "$(TERM=xterm script -qec 'linecost merge quick.json -o all.json' /dev/null)" ""
}
