#!/usr/bin/env bats
# Each export, through a program that really reads it.
load helpers

record_sample() {
    mkdir -p 'a <&"b'
    cat >'a <&"b/work.h' <<'END'
template <class T> T larger(T a, T b) { return a > b ? a : b; }
END
    cat >main.cc <<'END'
#include "work.h"
static volatile unsigned long mod = 1000003, sink;
void unused(int n) { if (n) sink = 0; }
__attribute__((noinline)) static void spin()
{
    for (long i = 0; i < 20000000; i++) sink = (sink * 31 + 7) % mod;
}
int main()
{
    for (int i = 0; i < 3; i++)
        spin();
    return larger(1, 2) + larger(1.0, 0.5) != 3;
}
END
    COMPILER=g++ build -O0 -I'a <&"b' main.cc
    ./prog
    linecost ./prog --format json -o profile.json
}

lcov_totals() {
    lcov --rc lcov_branch_coverage=1 --summary "$1" 2>/dev/null | grep -o '([0-9]* of [0-9]* [a-z]*)'
}

@test "lcov's totals are ours, and those of its own capture; genhtml reads the file" {
    record_sample
    linecost ./prog --format lcov -o ours.info
    lcov -q --rc lcov_branch_coverage=1 -c -d . -o theirs.info
    same "$(lcov_totals ours.info)" "$(lcov_totals theirs.info)"
    same "$(lcov_totals ours.info | tr -dc '0-9 \n' | xargs)" \
        "$(linecost ./prog | sed -n 2p | grep -o '[0-9]* of [0-9]*' | sed 's/ of//' | awk '{n[NR] = $0} END {print n[1], n[3], n[2]}')"
    genhtml -q --branch-coverage ours.info -o pages
    grep -rq 60000003 pages
}

@test "Cobertura is well formed, and its names and figures read back" {
    record_sample
    linecost profile.json --format cobertura -o coverage.xml
    xpath() { xmllint --xpath "$1" coverage.xml; }
    same "$(xpath 'string(//class[contains(@name, "work.h")]/@filename)')" 'a <&"b/work.h'
    same "$(xpath 'string(//class[@name="main.cc"]/lines/line[@number=11]/@hits)')" 3
    same "$(xpath 'string(//class[@name="main.cc"]/lines/line[@number=3]/@condition-coverage)')" '0% (0/2)'
    same "$(xpath 'string(/coverage/@lines-valid)')" "$(xpath 'count(//class/lines/line)')"
}

@test "callgrind_annotate gives our total, our runs, and callers' inclusive time" {
    record_sample
    linecost profile.json --format callgrind -o callgrind.out
    run -0 callgrind_annotate --inclusive=yes --auto=no callgrind.out
    output=${output//,/}
    same "$(awk '/PROGRAM TOTALS/ {print $1}' <<<"$output")" "$(jq .totals.cpu_ns profile.json)"
    same "$(awk '/:main$/ {print $1}' <<<"$output")" "$(jq '.functions[] | select(.name == "main").total_ns' profile.json)"
    run -0 callgrind_annotate --show=Runs callgrind.out main.cc
    contains "$(grep 'i < 20000000' <<<"$output")" 60,000,003
}

@test "folded stacks lead from main to the hot function, and sum to the CPU time" {
    record_sample
    linecost profile.json --format folded -o stacks
    contains "$(awk '{print $NF, $0}' stacks | sort -rn | head -1)" ';main;spin '
    jq -e --argjson us "$(awk '{sum += $NF} END {print sum}' stacks)" '(.totals.cpu_ns / 1000 - $us | fabs) < 50' profile.json
}

@test "a format whose figures are missing is refused, not written empty" {
    echo 'int main(void) { return 0; }' >main.c
    gcc -g main.c -o prog
    linecost run --format json -o profile.json ./prog
    run -2 linecost profile.json --format lcov -o ours.info
    contains "$output" "no counts of lines"
    [[ ! -e ours.info ]]
}
