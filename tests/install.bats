# linecost as it is installed: the package, the manual page, completion and the build recipes.
load helpers

# in_checkout ARGS...: runs make on what is built already, whatever flags it was built with.
in_checkout() {
    MAKEFLAGS='' make -s -C "$TESTS/.." -o all BUILD="$LINECOST_PREFIX/.." LDCONFIG=true "$@"
}

small_source() {
    printf '%s\n' 'volatile int sum;' 'int main(void) {' 'for (int i = 0; i < 7; i++)' 'sum += i;' '}' >main.c
}

# works_from PREFIX: the main job and `linecost cc`, with nothing but that prefix.
works_from() {
    PATH=$1/bin:${PATH#"$LINECOST_PREFIX/bin:"}
    same "$(command -v linecost)" "$1/bin/linecost"
    small_source
    gcc -g "${GCOV_FLAGS[@]}" main.c -o flags -L"$1/lib" -llinecost
    LD_LIBRARY_PATH=$1/lib ./flags
    same "$(field runs main.c 4 ./flags)" 7
    linecost cc gcc main.c -o wrapped
    contains "$(ldd wrapped)" "$1/lib/liblinecost.so.1"
    ./wrapped
    same "$(field runs main.c 4 ./wrapped)" 7
    run -0 linecost run --sort runs ./wrapped
    contains "$output" 'sum += i;'
}

commands() {
    linecost --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

# choices COMMAND OPTION: the values that the command names when it refuses one.
choices() {
    linecost "$1" "$2" '?' /dev/null 2>&1 | sed 's/.*one of //; s/, not .*//; s/;.*//; s/,//g'
}

# offered WORDS...: the completions of the last word.
offered() {
    # shellcheck disable=SC1091
    source "$LINECOST_PREFIX/share/bash-completion/completions/linecost"
    COMP_WORDS=(linecost "$@") COMP_CWORD=$#
    _linecost linecost "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

@test "the package names its libraries, belongs to root, and works where it is unpacked" {
    (umask 077 && in_checkout deb DEB_FOLDER="$PWD")
    for library in libc6 libdw1 libelf1 libglib2.0-0 libjson-c; do
        contains "$(dpkg-deb -f linecost_*.deb Depends)" $library
    done
    same "$(dpkg-deb -c linecost_*.deb | grep -Ev '^[-d]rw.r-.r-. root/root')" ''
    dpkg-deb -x linecost_*.deb root
    [[ -f root/usr/share/man/man1/linecost.1.gz && -f root/usr/share/bash-completion/completions/linecost ]]
    works_from "$PWD/root/usr"
}

@test "installed from a clone, it works with the checkout gone" {
    git -C "$TESTS/.." rev-parse HEAD || skip "this is no git checkout"
    git clone -q --depth 1 "file://$(realpath "$TESTS/..")" clone
    MAKEFLAGS='' make -s -j"$(nproc)" -C clone install BUILD=build CFLAGS=-O0 TOOL_FLAGS= DESTDIR= \
        PREFIX="$PWD/prefix" LDCONFIG=true
    rm -rf clone
    works_from "$PWD/prefix"
}

@test "uninstall removes what install wrote, and nothing else" {
    mkdir -p 'my prefix/lib' && touch 'my prefix/lib/other'
    in_checkout install PREFIX="$PWD/my prefix"
    [[ -x 'my prefix/bin/linecost' ]]
    in_checkout uninstall PREFIX="$PWD/my prefix"
    same "$(find 'my prefix' ! -type d -o -name 'linecost*')" 'my prefix/lib/other'
}

@test "pkg-config's flags serve dynamic, static and static-pie programs" {
    small_source
    read -ra flags < <(pkg-config --cflags --libs linecost)
    for compiler in gcc clang; do
        for kind in -pie -static -static-pie; do
            $compiler -fPIE $kind main.c -o "$compiler$kind" "${flags[@]}"
            "./$compiler$kind"
            linecost run "./$compiler$kind"
            rm ./*.gcda
            same "$(field runs main.c 4 "./$compiler$kind")" 14
        done
    done
    [[ $(linecost info ./gcc-pie) != *'not found'* ]]
}

@test "the manual page and completion have every command, option and format" {
    run -0 --separate-stderr groff -man -ww -Tascii -P-cbou "$LINECOST_PREFIX/share/man/man1/linecost.1"
    same "$stderr" ''
    page=$output
    contains "$(commands)" system
    same "$(offered '')" "$(commands | xargs)"
    for command in $(commands); do
        contains "$page" $'\n'"       $command "
        for option in $(linecost "$command" --help | grep -oE '^  (-., )?--[a-z-]+' | tr -d ,); do
            grep -qE -e " ${option}([ ,=]|\$)" <<<"$page" || contains '' "$option"
            [[ $option != --* ]] || contains "$(offered "$command" --) " "$option "
        done
    done
    contains "$(offered diff -f '')" markdown
    for format in $(choices report --format) $(offered diff -f ''); do
        grep -qw "$format" <<<"${page#*FORMATS}" || contains '' "$format"
    done
    for option in --format --sort --by; do
        same "$(offered run $option '' | xargs -n1 | sort)" "$(choices report $option | xargs -n1 | sort)"
    done
    same "$(offered ./prog --format = js)" json
    same "$(offered show ./pr)" ''
}

@test "the recipes for Make, CMake and Meson give counts" {
    cp -r "$TESTS"/../samples/{make,cmake,meson} .
    small_source && mv main.c swap_sort.c
    MAKEFLAGS='' make -C make LINECOST=1
    (cd cmake && cmake -B build -DLINECOST=ON && MAKEFLAGS='' cmake --build build)
    (cd meson && meson setup build --native-file linecost.ini && meson compile -C build)
    for program in make/counted/swap_sort {cmake,meson}/build/swap_sort; do
        $program
        same "$(field runs swap_sort.c 4 "$program")" 7
    done
}

@test "the recipe for CMake serves Fortran" {
    mkdir fortran
    sed 's/^project(.*/project(sums Fortran)/; s|\.\./swap_sort.c|sums.f90|' \
        "$TESTS/../samples/cmake/CMakeLists.txt" >fortran/CMakeLists.txt
    printf '%s\n' 'do i = 1, 7' 'print *, i' 'end do' 'end' >fortran/sums.f90
    (cd fortran && FC=gfortran cmake -B build -DLINECOST=ON && MAKEFLAGS='' cmake --build build)
    fortran/build/swap_sort
    same "$(field runs sums.f90 2 fortran/build/swap_sort)" 7
}

@test "an older compiler is refused before anything is built" {
    printf '#!/bin/sh\nexec gcc -U__GNUC__ -D__GNUC__=15 "$@"\n' >older && chmod +x older
    run -2 env MAKEFLAGS='' make -s -C "$TESTS/.." BUILD="$PWD/build" CC="$PWD/older"
    contains "$output" 'needs GCC 16'
    same "$(find . -name '*.o')" ''
}

@test "counting instructions warns of assembly source" {
    printf '.text\nnop\n' >hand.s
    run -0 linecost cc --count=instructions gcc -c hand.s
    contains "$output" 'instructions of hand.s are not counted'
    same "$(linecost cc gcc -c hand.s 2>&1)" ''
}
