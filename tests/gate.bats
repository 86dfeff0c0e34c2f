# linecost diff: matching lines, blaming them, the verdict, and the formats.
load helpers
load gate/helpers

# gate STATUS [OPTION]...: compares base.json with new.json at a 1% limit.
gate() {
    local status=0
    linecost diff base.json new.json --fail-over 1% --format json -o diff.json "${@:2}" || status=$?
    same "$status" "$1" || { cat diff.json >&2 && return 1; }
}

answer() {
    same "$(jq -r "$1" diff.json)" "$2" || { cat diff.json >&2 && return 1; }
}

top_is() {
    answer '.lines[0] | "\(.path):\(.line) \(.why)"' "$1"
}

refused() {
    run -2 --separate-stderr linecost diff "${@:2}"
    same "$output" ""
    contains "$stderr" "$1"
}

EXTRA_LOOP='/sum += table/a for (int k = 0; k < 9; k++) sum ^= k;'

@test "harmless edits change nothing, in any way of building, with the sources gone" {
    for WAY in instructions cc flags; do
        rm -rf base new
        edited base
        version new '1i /* A new\n   heading. */\n' 's/\bsum\b/total/g' 's/\bscan\b/add_up/' 's/^    /\t/' \
            's|seed = 1;|& // start|' '/^unsigned fill/,/^}/{H;d};/^int main/{x;G}'
        mv new/main.c new/program.c
        record new
        rm -r base new
        gate 0
        answer '[.verdict, .change, (.lines | length)] | join(" ")' "pass 0 0"
    done
}

@test "a function that moves to another file is the same function" {
    edited base
    version new '/^unsigned scan/,/^}/c unsigned scan(int);' 's/^static unsigned table/unsigned table/'
    { echo 'extern unsigned table[];' && sed -n '/^unsigned scan/,/^}/p' base/main.c; } >new/scan.c
    record new
    gate 0
    answer '.lines | length' 0
}

@test "splitting and joining lines is no growth" {
    for WAY in instructions cc flags; do
        rm -rf base new
        edited base
        edited new 's/at = 0; at < 1000; at++/at = 0;\n at < 1000;\n at++/' 's/limit) break/limit)\n break/' \
            '/value ^= /{N;s/\n//}'
        gate 0
        answer .change 0
    done
}

@test "a new line is named by its new number, through shifts and renames" {
    edited base
    edited new "$EXTRA_LOOP" '1i // one\n// two' 's/\bscan\b/add_up/' 's/\bsum\b/total/g'
    rm -r base new
    gate 1
    top_is "main.c:32 new"
    answer '[.verdict, .metric, .worst_function, .lines[0].new_hotspot, (.lines | length)] | join(" ")' \
        "fail instructions add_up true 1"
    answer .lines[0].delta "$(($(jq .totals.instructions new.json) - $(jq .totals.instructions base.json)))"
    linecost diff base.json new.json >report
    contains "$(<report)" "main.c:32"
    mv base.json swap && mv new.json base.json && mv swap new.json
    gate 0
    answer '.lines[-1] | "\(.line) \(.why)"' "30 removed"
}

@test "dearer and cheaper are told from ran-more and ran-less" {
    edited base
    edited new 's/table\[at\] & 255/table[at] % (limit + 3) % (limit + 5)/' 's/fill(size)/fill(size - 10)/'
    gate 1
    top_is "main.c:29 dearer"
    answer '.lines[] | select(.line == 19).why' ran-less
    mv base.json swap && mv new.json base.json && mv swap new.json
    gate 0 --fail-over 5%
    answer '[.lines[] | select(.line == (19, 29)).why] | join(" ")' "ran-more cheaper"
}

@test "when a loop runs more, the edit behind it is shown: in its function, a caller or a constant" {
    for WAY in instructions cc flags; do
        rm -rf base && edited base
        for edit in '28 s/at >= limit/at >= limit + 400/' '28 /at >= limit/d' '40 s/scan(500)/scan(900)/' \
            '4 s/ROUNDS 100/ROUNDS 150/'; do
            rm -rf new && edited new "${edit#* }"
            gate 1
            answer '.suspects[0].line' "${edit%% *}"
            answer '[.lines[] | select(.line == 27).why][0]' ran-more
        done
    done
}

@test "a real edit is suspected before renamed and reformatted lines" {
    edited base
    edited new 's/scan(500)/scan(900)/' 's/\bsum\b/total/g' 's/limit) break/limit)\n break/'
    gate 1
    answer '.suspects[0].line' 41
}

@test "an edit that has no code of its own is shown: in a header, or folded by the optimiser" {
    for WAY in instructions cc flags; do
        rm -rf base new
        for name in base new; do
            version $name 's/^#define ROUNDS.*/#include "config.h"/' 's/unsigned result/word result/'
            printf 'typedef unsigned word;\n#define ROUNDS %s\n' "$([[ $name == base ]] && echo 100 || echo 150)" >$name/config.h
            compile $name
            linecost run --root $name --format json -o $name.json $name/prog >/dev/null
            linecost merge $name.json -o $name.json
        done
        gate 1
        answer '.suspects | map("\(.path):\(.line)") | join(" ")' config.h:2
    done
    rm -r base new
    WAY=instructions OPTIMISE=-O2
    folded=('s/^unsigned scan/__attribute__((noipa)) &/' 's/scan(500)/scan(limit)/')
    edited base "${folded[@]}" 's/result = 0;/&\n int limit = 500;/'
    edited new "${folded[@]}" 's/result = 0;/&\n int limit = 900;/'
    gate 1
    answer '.suspects[0].line' 38
}

@test "an improvement elsewhere does not hide a regression" {
    edited base
    edited new 's/scan(500)/scan(700)/' 's/fill(size)/fill(size \/ 2)/'
    gate 1
    answer '"\(.change < 0) \(.worst_function)"' "true scan"
    run -1 linecost diff base.json new.json --fail-over 1%
    contains "$output" "scan alone grew"
    contains "$output" "Lines that improved"
}

@test "inlining is no growth, by the compiler or by hand" {
    OPTIMISE=-O2
    edited base 's/^static unsigned mix/__attribute__((noinline)) &/'
    edited new
    gate 0
    answer '.change < 0' true
    OPTIMISE=-O0
    for WAY in instructions cc; do
        rm -r base new && edited base
        edited new '/^static unsigned mix/,/^}/d' 's/seed = mix(seed);/seed ^= seed >> 7;\n seed *= 2654435761u;/'
        gate 0
    done
}

@test "inlining by hand is no growth where the function stays, at one call or two" {
    local body='seed ^= seed >> 7;\n seed *= 2654435761u;' kept='s/result = 0/result = mix(argc)/'
    for WAY in instructions cc flags; do
        for calls in '& ' '&\n table[0] = 1;\n &'; do
            rm -rf base new
            edited base "$kept" "s/seed = mix(seed);/$calls/"
            edited new "$kept" "s/seed = mix(seed);/$calls/" "s/seed = mix(seed);/$body/g"
            gate 0
        done
    done
}

@test "a function that is gone, or called less, excuses no regression elsewhere" {
    edited base
    edited new '/^static unsigned mix/,/^}/d' 's/seed = mix(seed);//' '/sum += table/a sum ^= at;'
    gate 1
    answer .worst_function scan
    rm -r new
    edited new 's/table\[at\] & 255/table[at] % (limit + 3) % (limit + 5)/' 's/fill(size)/fill(size \/ 2)/'
    gate 1
    answer '"\(.change < 0) \(.worst_function)"' "true scan"
}

@test "figures are per run" {
    version base && record base 500 500 500
    edited new
    gate 0
    answer .change 0
    rm -r new && version new 's/scan(500)/scan(600)/' && record new 500 500
    gate 1 --metric runs
    answer '.lines[] | select(.line == 29).delta' 10000
}

@test "growth of exactly the limit passes" {
    version base && record base
    jq '.files[0].lines[0].instructions += 100 | .totals.instructions = 10100' base.json >new.json
    jq '.totals.instructions = 10000' base.json >swap && mv swap base.json
    gate 0
    gate 1 --fail-over 0.99%
}

@test "counts that vary in the baseline are marked and allowed for, and hide no steady line" {
    version base && record base 400 600 500
    version new && record new 580
    gate 0
    answer '[.change > 0.05, .lines[0].varies] | all' true
    run -0 linecost diff base.json new.json
    contains "$output" "varies"
    rm -r new && version new 's/scan(500)/scan(600)/' && record new 480
    gate 1
    answer .worst_function scan
}

@test "runs on different inputs are not taken for noise" {
    version base && record base 100 3000 900
    for edit in 's/value >> 7/& ^ value >> 9/' 's/^ *table\[i % 1000\] = seed;/&\n table[0] += i;/'; do
        rm -rf new && version new "$edit" && record new 900 100 3000
        gate 1
        answer '"\(.allowed_noise) \(.lines[0].varies)"' "0 false"
    done
}

# timed NAME MS...: makes NAME.json from one.json, with these runs' times, all spent on line 29.
timed() {
    jq '($ARGS.positional | map(. * 1000000)) as $times | ($times | add) as $ns | ($times | length) as $runs |
        del(.stacks, .times) | .runs = $runs | .run_cpu_ns = $times | .totals.instructions *= $runs |
        .totals += {cpu_ns: $ns, user_ns: $ns, samples: ($ns / 1000000)} |
        .files[0].lines[] |= (.instructions *= $runs | .runs = null | .passes = (.passes // 0) * $runs |
            if .line == 29 then .cost_ns = $ns | .samples = $ns / 1000000 else .cost_ns = 0 end) |
        .functions[].instructions *= $runs' one.json --jsonargs "${@:2}" >"$1.json"
}

@test "time fails only on a significant rise, and needs five runs a side" {
    edited one
    timed base 100 120 90 110 80
    timed new 110 130 95 120 85
    gate 0 --metric time
    run -0 linecost diff base.json new.json
    contains "$output" "Time: +8.0% (99% interval -29.8% to +45.8%), inconclusive"
    timed new 200 210 190 205 195
    gate 1 --metric time
    top_is "main.c:29 dearer"
    timed new 200 210 190 205
    refused "needs five" base.json new.json --metric time
}

@test "a rise in time that the counts do not explain is called out" {
    version base 's/result += scan(500);/memset(big, round, size);/' 's/^#define.*/&\n#include <string.h>\nchar big[1 << 23];/' \
        's/fill(size)/fill(5)/'
    cp -r base new
    record base 1 1 1 1 1
    record new 8000000 8000000 8000000 8000000 8000000
    gate 0
    answer .time.unexplained true
    COLUMNS=200 run -0 linecost diff base.json new.json
    contains "$output" "main.c:42"
}

@test "what cannot be compared exits 2, and never passes" {
    edited base
    jq '.approximate = true | .warnings = ["A run was cut short."]' base.json >cut.json
    refused "cut short" base.json cut.json --fail-over 1%
    refused "cut short" cut.json base.json
    jq '.files = [] | .functions = [] | .totals.instructions = 0 | del(.stacks, .times)' base.json >empty.json
    refused "empty" base.json empty.json --fail-over 1%
    head -c 300 base.json >half.json
    refused "half.json" base.json half.json
    refused "missing.json" missing.json base.json
    WAY=plain edited plain
    refused "has no runs" base.json plain.json
    WAY=cc edited counted
    refused "different ways" base.json counted.json
    refused "has no instructions" base.json counted.json --metric instructions
    mkdir other && printf 'int main(void)\n{\n    volatile int a = 1;\n    a++;\n    a--;\n    a *= 2;\n    return a - 2;\n}\n' >other/other.c
    record other
    refused "no source in common" base.json other.json
    for limit in -1% nan 2x ''; do refused "percentage" base.json base.json "--fail-over=$limit"; done
    refused "--metric takes" base.json base.json --metric cycles
    refused "no format" base.json base.json --format lcov
    refused "overwrite" base.json counted.json -o ./base.json
}

@test "profiles with only the fixed fields are compared" {
    edited base
    edited new 's/scan(500)/scan(700)/' '1i // shifted'
    for name in base new; do
        jq '{format, version, root, approximate, warnings, totals,
             files: [.files[] | {path, lines: [.lines[] | {line, runs, instructions, cost_ns, total_ns, wait_ns}]}],
             functions: [.functions[] | {name, path, line, calls, instructions, cost_ns, total_ns}]}' $name.json >swap
        mv swap $name.json && rm -r $name
    done
    gate 1
    top_is "main.c:30 ran-more"
    cp base.json new.json
    gate 0
}

# Makes a regression whose path, source and function name try to be markup.
hostile() {
    HOSTILE_PATH=$'a,b::c%0A|<i>`\n::error::x.c'
    # shellcheck disable=SC2016
    HOSTILE_TEXT='/* </code><img src=x>|[a](b) **c** http://a.io www.a.io a@b.io &lt; %0A \ `d` */'
    edited base
    version new "$EXTRA_LOOP"
    TEXT=$HOSTILE_TEXT awk '/k < 9/ { print "for (int k = 0; k < 9; k++); " ENVIRON["TEXT"]; next } 1' new/main.c >swap
    mv swap new/main.c && record new
    mv new/main.c "new/$HOSTILE_PATH"
    jq --arg path "$HOSTILE_PATH" '(.files[], .functions[]).path = $path |
        (.functions[] | select(.name == "scan")).name = "- **s** [a](b) http://a.io\n# \u001b[2J"' new.json >swap
    mv swap new.json
}

@test "Markdown keeps names and source as text, in GitHub's own parser" {
    hostile
    run -1 linecost diff base.json new.json --fail-over 1% --format markdown -o summary.md
    cmark-gfm --unsafe -e table -e autolink -e strikethrough summary.md >summary.html
    same "$(grep -o '<[a-z][a-z0-9]*' summary.html | sort -u | tr -d '<' | xargs)" "code h3 h4 p table tbody td th thead tr"
    python3 -c 'import html, re, sys; print(html.unescape(re.sub("<.*?>|\u200b", "", sys.stdin.read())))' <summary.html >shown
    contains "$(<shown)" "$HOSTILE_TEXT"
}

@test "GitHub's annotations escape their values, as its toolkit does" {
    hostile
    run -1 linecost diff base.json new.json --fail-over 1% --format github
    contains "${lines[0]}" '::error file=a%2Cb%3A%3Ac%250A|<i>`%0A%3A%3Aerror%3A%3Ax.c,line=30,title=linecost::+'
    contains "${lines[0]}" '&lt; %250A'
    same "$(grep -cvE '^::error (file=[^:,]+,line=[0-9]+,)?title=linecost::[^[:cntrl:]]+$' <<<"$output")" 0
}

@test "GitLab's report has the fields that it requires" {
    hostile
    run -1 linecost diff base.json new.json --fail-over 1% --format gitlab -o diff.json
    answer '.[0].location | "\(.path) \(.lines.begin)"' "$HOSTILE_PATH 30"
    answer 'all(.[]; (.description, .check_name, .fingerprint | type == "string") and .severity == "major")' true
    contains "$(jq -r '.[0].description' diff.json)" "$HOSTILE_TEXT"
    run -1 linecost diff base.json new.json --fail-over 1%
    [[ $output != *$'\e'* ]]
}

@test "a huge diff stays within GitHub's limits, the worst first" {
    for name in base new; do
        jq -n --arg name $name '("<" * 3000) as $path | {format: "linecost", version: 1, totals: {}, functions: [],
            files: [{path: $path, lines: [range(1; 5001) | {line: ., runs: (if $name == "new" then 9 + . else 9 end)}]}]}' >$name.json
    done
    run -1 linecost diff base.json new.json --fail-over 1% --top 0 --format github
    same "${#lines[@]}" 10
    contains "${lines[0]}" ",line=5000,"
    linecost diff base.json new.json --top 0 --format markdown -o summary.md
    (($(wc -c <summary.md) < 1 << 20))
    linecost diff base.json new.json --top 0 --format gitlab -o diff.json
    answer 'map(.fingerprint) | unique | length' 5000
}

# A repository whose second commit has the edit $1.
repository() {
    git init -q project && version project
    commit() { git -C project add . && git -C project -c user.name=test -c user.email=test@example.org commit -qm "$1"; }
    commit base && version project "$1" && commit head
    cd project || return
    unset GITHUB_ACTIONS GITHUB_STEP_SUMMARY
    # shellcheck disable=SC2016
    export GATE_BUILD='$CC -O2 -g main.c -o prog' GATE_RUN='./prog 700' GATE_PROGRAM=prog
}

@test "the CI script fails a regression, and publishes its line" {
    repository 's/table\[at\] & 255/table[at] % (limit + at) % (at + 5)/'
    GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=$PWD/../summary run -1 "$TESTS/../samples/ci/linecost-gate" HEAD^
    same "$(grep -c '^::error file=main.c,line=29,' <<<"$output")" 1
    contains "$(<../summary)" "### linecost: FAIL"
    contains "$(<../summary)" "table&#91;at&#93; %"
    same "$(jq -r '.[0].location.path' linecost-gate/code-quality.json)" main.c
    same "$(git status --porcelain)" $'?? linecost-gate/\n?? prog'
}

@test "the CI script passes a harmless edit, and exits 2 on trouble, leaving no old verdict" {
    repository 's/\bsum\b/total/g'
    run -0 "$TESTS/../samples/ci/linecost-gate" HEAD^
    contains "$output" "PASS: instructions unchanged"
    GATE_RUN=false run -2 "$TESTS/../samples/ci/linecost-gate" HEAD^
    [[ ! -e linecost-gate/summary.md ]]
    GATE_RUN=true run -2 "$TESTS/../samples/ci/linecost-gate" HEAD^
    run -2 "$TESTS/../samples/ci/linecost-gate" no-such-commit
    contains "$output" "fetch"
}

@test "the sample workflow is clean under actionlint" {
    command -v actionlint || skip "no actionlint: make deps installs it where there is micromamba"
    # actionlint 1.7.12 is older than this runner.
    actionlint -ignore 'label "ubuntu-26.04" is unknown' "$TESTS/../samples/ci/github.yml"
}
