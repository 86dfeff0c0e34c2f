#!/usr/bin/env bats
# Bad input gets one line that names the file, the cause and the next step.
load helpers

# refused FILE CAUSE ARGS...: linecost ARGS prints just that line, and exits with $STATUS (2).
refused() {
    local status=0
    linecost "${@:3}" >out 2>err || status=$?
    cat out err
    same "$status $(wc -c <out) $(wc -l <err)" "${STATUS:-2} 0 1"
    contains "$(cat err)" "$1"
    contains "$(cat err)" "$2"
    grep -q '^linecost: .*; [a-z]' err
}

program() {
    echo "int main(void) { for (int i = 0; i < ${1:-3}; i++); return 0; }" >main.c
    build main.c
}

without_runtime() {
    program
    gcc -g "${GCOV_FLAGS[@]}" main.c -o prog
}

# poke FILE OFFSET BYTES
poke() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "a program with no runs yet" {
    program
    refused ./prog "no recorded runs yet" ./prog
    gcc main.c -o plain
    refused ./plain "not built to record" ./plain
}

@test "a path that is missing, a folder or empty" {
    refused absent "No such file" ./absent
    mkdir place && refused place "is a folder" place
    touch nothing && refused nothing "is empty" nothing
}

@test "a file that is not ELF" {
    printf '#!/bin/sh\ntrue\n' >wrapper && refused wrapper script wrapper
    printf '\xcf\xfa\xed\xfe%060d' 0 >apple && refused apple Mach-O apple
    printf '\xca\xfe\xba\xbe\0\0\0\2%060d' 0 >fat && refused fat universal fat
    echo 'int x;' >main.c && refused main.c "not an ELF program" main.c
}

@test "an object file, a cut program, and another architecture" {
    program
    gcc -c main.c && refused main.o "object file" main.o
    for size in 10 200 5000; do
        head -c $size prog >short && refused short "cut short" short
    done
    poke prog 18 '\xb7' && refused ./prog "another architecture" ./prog
}

@test "recordings of another build" {
    program && ./prog
    program 4
    refused ./prog "another build" ./prog
    ./prog
    contains "$(linecost ./prog)" "Left out 1 run of other builds"
}

@test "a .gcda file of another build" {
    without_runtime && ./prog
    mv ./*.gcda old
    echo 'int main(int argc, char **argv) { return argc > 5 && argv; }' >main.c
    gcc -g "${GCOV_FLAGS[@]}" main.c -o prog
    mv old prog-main.gcda
    refused prog-main.gcda "another build" ./prog
}

@test "gcov files that are cut short or newer" {
    without_runtime && ./prog
    for file in prog-main.gcno prog-main.gcda; do
        cp $file whole
        truncate -s -10 $file && refused $file "cut short" ./prog
        cp whole $file
        poke $file 4 '*19Z' && refused $file "upgrade linecost" ./prog
        cp whole $file
    done
}

@test "a recording that is cut short or newer" {
    program && ./prog
    recording=$(find . -type f -path '*.linecost*' -size +0 | head -1)
    cp "$recording" whole
    truncate -s 100 "$recording" && refused "${recording##*/}" "cut short" ./prog
    cp whole "$recording"
    poke "$recording" 8 '\x63' && refused "${recording##*/}" "upgrade linecost" ./prog
    linecost reset ./prog && ./prog && linecost ./prog
}

@test "JSON that is cut short, newer, foreign or wrong" {
    program && ./prog
    linecost ./prog --format json -o good.json
    head -c 200 good.json >bad.json && refused bad.json "cut short" bad.json
    cat good.json good.json >bad.json && refused bad.json "more follows" bad.json
    echo '{"a": 1}' >bad.json && refused bad.json "no linecost profile" bad.json
    jq '.version = 99' good.json >bad.json && refused bad.json "upgrade linecost" bad.json
    for value in -1 1.5 '"7"' 1e30; do
        jq ".files[0].lines[0].runs = $value" good.json >bad.json
        refused bad.json 'wrong value in "runs"' bad.json
    done
    jq '.stacks = [[5, 0, 1, 0]]' good.json >bad.json && refused bad.json '"stacks"' bad.json
}

@test "wrong options and arguments" {
    program && ./prog
    refused --nonsense "Unknown option" ./prog --nonsense
    refused speed "cost, total, runs, per-run" ./prog --sort speed
    refused --top "from 0" ./prog --top -1
    refused pdf "choose one of text" ./prog --format pdf
    refused -o "name a folder" ./prog --format listing
    refused extra "unexpected argument" ./prog extra
    refused show "too few arguments" show ./prog
    refused nowhere "no figures" show ./prog nowhere
    refused main.c "no line 99" show ./prog main.c:99
}

@test "output that cannot be written, or would overwrite the program or a source" {
    program && ./prog
    refused no/such/file "cannot write" ./prog -o no/such/file
    refused /dev/full "free some space" ./prog -o /dev/full
    before=$(cksum prog main.c)
    refused prog "would overwrite" ./prog -o prog
    refused main.c "would overwrite" ./prog -o main.c
    refused main.c "would overwrite" show ./prog main -o main.c
    same "$(cksum prog main.c)" "$before"
}

@test "run's own failures have env's statuses" {
    program
    STATUS=127 refused ./absent "no such program" run ./absent
    STATUS=127 refused prog "write ./prog" run prog
    STATUS=126 refused ./main.c "not executable" run ./main.c
    STATUS=125 refused pdf "no format" run --format pdf ./prog
    STATUS=125 refused no/such/file "cannot write" run -o no/such/file ./prog
    [[ ! -e prog-main.gcda ]] # none of these started the program
}

@test "a library without runs points to its program, and a listing needs a real folder" {
    echo 'int one(void) { return 1; }' >one.c
    linecost cc gcc -shared -fPIC one.c -o libone.so
    run -2 linecost ./libone.so
    contains "$output" "name the program that loads it"
    run -125 linecost run ./libone.so
    contains "$output" "name the program that loads it"
    run -2 linecost ./libone.so --format listing -o -
    contains "$output" "name a folder"
}
