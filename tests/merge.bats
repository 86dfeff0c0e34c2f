# linecost merge and trend.
load helpers
load gate/helpers

shards() {
    version a && record a 20000
    version b && record b 9000 300
    version c && record c 30000
}

@test "shards from different checkouts give the same bytes in any order and grouping" {
    for WAY in instructions cc flags; do
        rm -rf a b c && shards
        linecost merge a.json b.json c.json -o all.json
        same "$(field runs main.c 19 all.json)" 5930000
        same "$(jq -c '[.runs, .totals.samples, .totals.cpu_ns]' all.json)" \
            "$(jq -sc '[1, (map(.totals.samples) | add), (map(.totals.cpu_ns) | add)]' a.json b.json c.json)"
        rm -r a b c
        linecost merge c.json a.json b.json | cmp - all.json
        linecost merge b.json c.json -o bc.json
        linecost merge bc.json a.json | cmp - all.json
        linecost merge c.json a.json -o ca.json
        linecost merge b.json ca.json | cmp - all.json
        linecost merge all.json | cmp - all.json
    done
}

@test "a merged set is one run to the gate, however it was sharded" {
    version a && record a 100 && version b && record b 900
    version c 's/value >> 7/& ^ value >> 9/' && record c 100 900
    version d && record d 900 100
    linecost merge a.json b.json -o base.json
    linecost merge c.json -o slower.json
    linecost merge d.json -o equal.json
    run -0 linecost diff base.json equal.json --fail-over 0%
    contains "$output" unchanged
    run -1 linecost diff equal.json slower.json --fail-over 1%
    contains "$output" main.c:9
}

@test "memory does not grow with the number of shards" {
    edited a
    jq '.files += [{path: "big.c", lines: [range(1; 2000) | {line: ., runs: 1}]}]' a.json >big.json
    peak_kb() {
        python3 -c 'import resource, subprocess, sys
subprocess.run(["linecost", "merge", "-o", "all.json"] + ["big.json"] * int(sys.argv[1]), check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)' "$1"
    }
    few=$(ASAN_OPTIONS=quarantine_size_mb=0 peak_kb 5)
    many=$(ASAN_OPTIONS=quarantine_size_mb=0 peak_kb 200)
    same "$(jq '.files[] | select(.path == "big.c").lines[0].runs' all.json)" 200
    ((many < few + 8000))
}

@test "shards of other sources or other counters are refused, and one approximate shard marks the sum" {
    edited a
    edited b 's/scan(500)/scan(600)/'
    WAY=cc edited c
    echo kept >all.json
    run -2 linecost merge a.json b.json -o all.json
    contains "$output" "another version of main.c"
    run -2 linecost merge a.json c.json -o all.json
    contains "$output" "counted in another way"
    same "$(<all.json)" kept
    jq '.approximate = true | .warnings = ["A run was cut short."]' a.json >cut.json
    same "$(linecost merge a.json cut.json | jq -c '[.approximate, .warnings]')" '[true,["A run was cut short."]]'
}

@test "a shard without samples is warned of, and the totals still add up" {
    version a && record a 30000
    version b && LINECOST_HZ=0 record b 30000
    linecost merge a.json b.json -o all.json
    linecost merge b.json a.json | cmp - all.json
    jq -e '.totals | .cpu_ns == null or .cpu_ns == .user_ns + .library_ns + .kernel_ns + .unattributed_ns' all.json
    contains "$(jq -r '.warnings[]' all.json)" "not sampled"
}

@test "--time-from joins a plain build's time to another build's counts, per run" {
    version plain && WAY=plain record plain 100000
    version counted && WAY=cc record counted 100000 100000
    linecost merge --time-from plain.json counted.json -o both.json
    same "$(field runs main.c 19 both.json)" 20000000
    read -r line cost < <(jq -r '.files[0].lines | max_by(.cost_ns) | "\(.line) \(.cost_ns)"' plain.json)
    ((cost > 0))
    same "$(field cost_ns main.c "$line" both.json)" $((2 * cost))
    same "$(jq -c '[.runs, .totals.cpu_ns]' both.json)" "$(jq -c '[2, 2 * .totals.cpu_ns]' plain.json)"
    same "$(linecost merge both.json both.json | jq .time_is_plain)" true
    version other 's/scan(500)/scan(600)/' && WAY=plain record other 100000
    run -2 linecost merge --time-from other.json counted.json
    contains "$output" "another version"
    version untimed && LINECOST_HZ=0 record untimed
    run -2 linecost merge --time-from untimed.json counted.json
    contains "$output" "has no time"
}

@test "trend follows a line through shifts and renames, and says where it moved" {
    WAY=cc
    edited v1
    edited v2 '1i // one\n// two' 's/\bsum\b/total/g'
    version v3 's/scan(500)/scan(900)/' && mv v3/main.c v3/program.c && record v3
    rm -r v1 v2 v3
    same "$(linecost trend v1.json v2.json v3.json --format json |
        jq -r '.lines[] | select(.[0].line == 29) | map("\(.path):\(.line)=\(.value)") | join(" ")')" \
        "main.c:29=50000 main.c:31=50000 program.c:29=90000"
    COLUMNS=160 run -0 linecost trend v1.json v2.json v3.json
    contains "$(grep 'program.c:29 (was main.c:29)' <<<"$output")" "+80.0% in 3"
    run -2 linecost trend v1.json v2.json --metric instructions
    contains "$output" "not all of these profiles have instructions"
}
