# Versions of tests/gate/main.c, each in a checkout of its own.

# version NAME [SED-SCRIPT]...: writes NAME/main.c.
version() {
    local name=$1 script
    mkdir -p "$name" && cp "$TESTS/gate/main.c" "$name"
    for script in "${@:2}"; do
        cp "$name/main.c" before && sed -i "$script" "$name/main.c"
        ! cmp -s before "$name/main.c" || { echo "no effect: $script" >&2 && return 1; }
    done
}

# compile NAME: builds NAME/prog in the way $WAY (instructions), with $OPTIMISE (-O0).
compile() {
    local flags=(-g "${OPTIMISE:--O0}")
    case ${WAY:-instructions} in
    instructions) (cd "$1" && linecost cc --count=instructions gcc "${flags[@]}" ./*.c -o prog) ;;
    cc) (cd "$1" && linecost cc gcc "${flags[@]}" ./*.c -o prog) ;;
    flags) (cd "$1" && build "${flags[@]}" ./*.c) ;;
    plain) (cd "$1" && gcc "${flags[@]}" ./*.c -o prog "${RUNTIME[@]}") ;;
    esac
}

# record NAME [SIZE]...: builds, runs once for each size, and saves NAME.json.
record() {
    local name=$1 size
    shift
    compile "$name"
    for size in "${@:-500}"; do "$name/prog" "$size" >/dev/null; done
    linecost "$name/prog" --root "$name" --format json -o "$name.json"
}

# edited NAME [SED-SCRIPT]...
edited() {
    version "$@" && record "$1"
}
