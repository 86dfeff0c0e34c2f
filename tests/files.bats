# Sources, paths, builds and outputs as users have them.
load helpers

WAYS=(gcc-flags clang-flags gcc clang instructions plain)

# Line 7 takes the time, and runs as often as this.
RUNS=3000000
source_text() {
    printf '%s\n' 'volatile double sum = 1;' '/* note */' 'static void' 'work(int count)' '{' \
        '    for (int i = 0; i < count; i++)' '        sum = 1 + 3 / sum + 5 / sum;' '}' \
        "int main(void) { work($RUNS); }"
}

# compile ARGS...: in the way that $way names, with $LAUNCHER before the compiler.
compile() {
    case $way in
    gcc-flags) $LAUNCHER gcc -g "${GCOV_FLAGS[@]}" "$@" "${RUNTIME[@]}" ;;
    clang-flags)
        read -ra flags < <(pkg-config --cflags --libs linecost)
        $LAUNCHER clang -Qunused-arguments "$@" "${flags[@]}"
        ;;
    gcc | clang) $LAUNCHER linecost cc "$way" "$@" ;;
    instructions) $LAUNCHER linecost cc --count=instructions gcc "$@" ;;
    plain) $LAUNCHER gcc -g "$@" ;;
    esac
}

record() {
    LINECOST_HZ=5000 linecost run -o /dev/null "${1:-./prog}"
}

# is_sound NAME [PROGRAM]: line 7 of that file has its count, its time and its text.
is_sound() {
    local program=${2:-./prog}
    same "$(linecost "$program" -f json | jq --arg name "$1" --arg way "$way" --argjson runs $RUNS '
        [.files[] | select(.path | endswith($name)) | .lines[] | select(.line == 7) | .cost_ns > 0 and
         if $way == "instructions" then .instructions > $runs else $way == "plain" or .runs == $runs end]' -c)" '[true]'
    linecost show "$program" "$1" >shown
    grep -aq ' 7 .*sum = 1 + 3' shown || contains "$(cat shown)" 'line 7'
    run -1 grep -aE 'not found|changed since' shown
}

# each_way FUNCTION: calls it in a new folder for each way of building.
each_way() {
    for way in "${WAYS[@]}"; do
        echo "way: $way, $1 ${2:0:80}"
        cd "$(mktemp -d "$BATS_TEST_TMPDIR/XXXXXX")" || return
        "$@"
    done
}

saved_as() {
    source_text | LC_ALL=C sed "$1" | head -c -1 >main.c
    compile -w main.c -o prog && record
    is_sound main.c
    iconv -f UTF-8 -t UTF-8 shown >/dev/null
    run -1 env LC_ALL=C grep -aP '[\x00-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xef\xbb\xbf' shown
    contains "$(cat shown)" "work($RUNS); }"
}

@test "a BOM, CRLF, Latin-1, form feeds, escapes and no last newline keep the lines" {
    each_way saved_as '1s/^/\xef\xbb\xbf/; s/$/\r/; 2s/note/caf\xe9 \x1b[31m \xc2\x9b/; 3s/^/\f/; 7s|;|; /* \xe9 */|'
}

@test "a huge line keeps the lines" {
    local digits
    digits=$(printf %0100000d 0)
    each_way saved_as "2s/note/$digits/; 2s/0/0123456789/g"
}

@test "tabs and wide characters keep their columns" {
    way=gcc
    source_text | sed '6s|.*|\t/*漢字*/\tfor (int i = 0; i < count; i++)|; 7s/^ */\t\t\t/' >main.c
    compile main.c -o prog && record
    is_sound main.c
    same "$(sed -n 's/for (.*//p' shown | LC_ALL=C.UTF-8 wc -L)" \
        "$(sed -n 's/sum = 1 + .*//p' shown | LC_ALL=C.UTF-8 wc -L)"
}

odd_path() {
    mkdir "$1" && cd "$1" && source_text >"$1.c"
    compile -c "$1.c" -o "$1.o" && compile "$1.o" -o "$1" && record "./$1"
    is_sound "$1.c" "./$1"
}

@test "paths may hold spaces, quotes and letters beyond ASCII" {
    each_way odd_path "it's \"größe\" 漢 \$x"
}

through_links() {
    mkdir -p real/deep store && source_text >store/main.c
    ln -s ../store/main.c real/main.c && ln -s real/deep link && cd link || return
    compile ../main.c -o real-prog && ln -s real-prog prog && record
    is_sound main.c
}

@test "the source, the folder and the program may be symbolic links" {
    each_way through_links
}

namesakes() {
    mkdir left right && source_text | sed 's/^int main(void) {/void other(void); & other();/' >left/util.c
    source_text | sed 's/^volatile/static &/; s/int main/void other/' >right/util.c
    (cd left && compile -c util.c) && (cd right && compile -c util.c)
    compile left/util.o right/util.o -o prog && record
    is_sound left/util.c
    is_sound right/util.c
}

@test "two files of one name stay apart" {
    each_way namesakes
}

generated() {
    mkdir out && source_text >model.in
    { printf '/* generated */\n\n#line 1 "model.in"\n' && source_text; } >out/model.c
    compile out/model.c -o prog && record
    is_sound model.in
}

@test "generated code is shown in the file that #line names" {
    each_way generated
}

mapped() {
    mkdir src out && source_text >src/main.c
    (cd out && compile -ffile-prefix-map="${PWD%/out}=$1" "${PWD%/out}/src/main.c" -o prog) && record out/prog
    is_sound main.c out/prog
}

@test "-ffile-prefix-map may name a relative or a missing folder" {
    each_way mapped .
    each_way mapped /no/such/folder
}

cached() {
    export CCACHE_DIR=$PWD/cache
    source_text >main.c
    LAUNCHER=ccache compile -c main.c && rm -f main.o main.gcno
    LAUNCHER=ccache compile -c main.c
    [[ $way != gcc-flags ]] || contains "$(ccache --print-stats)" $'direct_cache_hit\t1'
    compile main.o -o prog && record
    is_sound main.c
}

@test "objects may come from ccache" {
    each_way cached
}

moved() {
    mkdir -p old/{src,out} && source_text >old/src/main.c
    (cd old/out && compile ../src/main.c -o prog && record)
    cp -r old new && rm -r old && touch -d '1 minute' new/src/main.c
    is_sound main.c new/out/prog
    contains "$(cat shown)" 'may go unseen'
    sed -i '1i /* edited */' new/src/main.c && touch -d '1 hour ago' new/src/main.c
    run -0 linecost show new/out/prog main.c
    contains "$output" 'Source changed since the build'
    [[ $output != *'sum = 1'* ]]
}

@test "a moved tree is read, and an edit in it is noticed whatever the file times say" {
    each_way moved
}

# edition NUMBER: builds ./prog with no build ID, and always of the same size and time.
edition() {
    source_text | sed "s/sum = 1;/sum = $1;/" >main.c
    compile -Wl,--build-id=none -frandom-seed=1 main.c -o prog
    touch -d 2020-01-01 main.c prog
}

without_build_id() {
    edition 1 && record
    same "$(readelf -n prog | grep -c 'Build ID')" 0
    cp prog copy && mv copy prog
    is_sound main.c
    objcopy --only-keep-debug prog prog.debug
    objcopy --strip-all --add-gnu-debuglink=prog.debug prog
    is_sound main.c
    edition 1 && linecost reset ./prog && record
    edition 2
    contains "$(linecost info ./prog)" '0 of this build and 1 of others'
}

@test "with no build ID, runs outlast copying and stripping, and builds of one size and time stay apart" {
    each_way without_build_id
}

@test "a function that a macro defines is no sign of an edit in a moved tree" {
    way=gcc
    mkdir old && { source_text && printf '#define GET(x) int get_##x(void) { return 1; }\nGET(one)\nint get_one(void);\n'; } >old/main.c
    (cd old && compile main.c -o prog && record)
    mv old new
    is_sound main.c new/prog
}

with_dwarf() {
    source_text >main.c
    compile "$1" -c main.c && compile "$1" main.o -o prog && record
    is_sound main.c
}

@test "DWARF may be split or compressed" {
    each_way with_dwarf -gsplit-dwarf
    each_way with_dwarf -gz
}

@test "DWARF that is compressed with zstd is read, or named as the trouble" {
    way=plain
    source_text >main.c
    compile main.c -o prog
    objcopy --compress-debug-sections=zstd prog || skip "this objcopy has no zstd"
    record
    if [[ $(linecost info ./prog) == *unreadable* ]]; then
        contains "$(linecost ./prog 2>&1 | xargs -0)" 'compressed with zstd'
        objcopy --decompress-debug-sections prog
    fi
    is_sound main.c
}

stripped() {
    source_text >main.c
    compile main.c -o prog
    objcopy --only-keep-debug --compress-debug-sections prog prog.debug
    strip prog && objcopy --add-gnu-debuglink=prog.debug prog && record
    is_sound main.c
}

@test "a stripped program is read with its debug file" {
    each_way stripped
}

@test "an output file is replaced whole or not at all, and a full disk is an error" {
    way=gcc
    source_text >main.c && compile main.c -o prog && record
    mkdir out && echo old >out/kept && chmod 664 out/kept && ln -s out/kept link
    # A limit on file size fails the write midway, as a full disk does.
    run -2 prlimit --fsize=100 linecost ./prog -f json -o link
    contains "$output" 'cannot write link'
    same "$(ls -A out) $(cat link)" 'kept old'
    for format in text json lcov; do
        run -2 linecost ./prog -f $format -o /dev/full
        contains "$output" 'free some space'
        run -2 sh -c "linecost ./prog -f $format >/dev/full"
        contains "$output" 'free some space'
    done
    (umask 077 && linecost ./prog -f json -o link)
    same "$(stat -c %a out/kept) $(jq -r .program out/kept)" '664 prog'
    linecost ./prog -o "$(printf '%0255d' 0)"
}

@test "names that are not UTF-8 are found again from a saved profile, and stay apart" {
    mkdir $'d\xe4' && cd $'d\xe4'
    local names=($'caf\xe9.c' $'caf\xe8.c' $'caf\xee\xbf\xa9.c')
    echo 'int one(void), two(void); int main(void) { return one() + two() - 3; }' >"${names[0]}"
    echo 'int one(void) { return 1; }' >"${names[1]}"
    echo 'int two(void) { return 2; }' >"${names[2]}"
    build "${names[@]}"
    ./prog
    linecost ./prog --format json -o saved.json
    iconv -f UTF-8 -t UTF-8 saved.json >/dev/null
    same "$(jq '[.files[].path] | unique | length' saved.json)" 3
    same "$(linecost saved.json --format lcov 2>&1)" "$(linecost ./prog --format lcov)"
    contains "$(linecost show saved.json "${names[1]}")" "{ return 1; }"
}
