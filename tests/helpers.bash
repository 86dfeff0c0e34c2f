# Loaded by every .bats file. `make test` installs the build under $LINECOST_PREFIX first.
bats_require_minimum_version 1.5.0

export TESTS=$BATS_TEST_DIRNAME
export PATH=$LINECOST_PREFIX/bin:$PATH
export PKG_CONFIG_PATH=$LINECOST_PREFIX/lib/pkgconfig
GCOV_FLAGS=(-fprofile-arcs -ftest-coverage)
RUNTIME=("-L$LINECOST_PREFIX/lib" "-Wl,-rpath,$LINECOST_PREFIX/lib" -llinecost)

# Each test works in an empty folder of its own, with a state folder of its own.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_STATE_HOME=$BATS_TEST_TMPDIR/state
    unset LINECOST_DIR LINECOST_HZ NO_COLOR
}

# build ARGS...: makes ./prog with gcov's counters and the runtime, by $COMPILER (gcc).
build() {
    "${COMPILER:-gcc}" -g "${GCOV_FLAGS[@]}" -o prog "$@" "${RUNTIME[@]}"
}

# field NAME FILE LINE [PROFILE]: one figure of a line, from ./prog or a saved profile.
field() {
    linecost "${4:-./prog}" --format json 2>/dev/null |
        jq --arg name "$1" --arg file "$2" --argjson line "$3" \
            '.files[] | select(.path | endswith($file)) | .lines[] | select(.line == $line)[$name]'
}

# same ACTUAL EXPECTED: fails, and says how, if they differ.
same() {
    [[ $1 == "$2" ]] || { printf 'got:      %s\nexpected: %s\n' "$1" "$2" >&2 && return 1; }
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || { printf 'no "%s" in:\n%s\n' "$2" "$1" >&2 && return 1; }
}
