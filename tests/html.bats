#!/usr/bin/env bats
# The HTML report, driven in headless Chromium. Any error in its console fails the test.
load helpers

write_program() {
    cat >a.c <<'END'
#include <stdio.h>
static volatile long sink;
__attribute__((noinline)) static void busy(long turns)
{
	for (long i = 0; i < turns; i++)
		sink += i;
}
void idle(void)
{
	puts("not reached");
}
int main(int argc, char **argv)
{
	for (int i = 0; i < 3; i++)
		busy(TURNS);
	if (argc > 5)
		idle();
	return 0;
}
END
}

# Builds and runs it without sampling, so that every figure is exact.
counted() {
    linecost cc gcc -g -DTURNS=1000 a.c -o prog
    LINECOST_HZ=0 ./prog
}

# drive EXPECTED <STEPS: what the steps give on page.html, a line each.
drive() {
    local seen
    seen=$("$TESTS/browser.py" page.html)
    same "$seen" "$1"
}

@test "the overview has the coverage, and tables sort, search and filter" {
    write_program && counted
    linecost ./prog --format html -o page.html
    drive "$(linecost ./prog | sed -n 's/^\([0-9]* of [0-9]*\) lines ran.*, \(.*\) branches.*, \(.*\) functions.*/\1|\2|\3/p')
3,003|a.c:5
a.c:8|a.c:10|a.c:17
a.c:3
a.c:18
a.c:6
#lines?reverse=1&sort=line&q=SINK+a.c
a.c:6
main|idle|busy
idle
a.c" <<'END'
open
text .card:not(.time) small
text .card .row:nth-child(2):has(.excerpt) :is(.runs, .place)
click .card a = never run
text .window .place
click nav a = Lines
click button[name=line]
text .window .row:first-child .place
click button[name=line]
text .window .row:first-child .place
key /
type SINK a.c
text .window .place
eval location.hash
open #lines?reverse=1&sort=line&q=SINK+a.c
text .window .place
open #functions?sort=function&reverse=1
text .window .wide
open #functions?only=never+called
text .window .wide
click nav a = Files
text .window .wide
END
}

@test "source shows runs, unrun lines, untaken branches and calls, and keys and links lead to them" {
    write_program && counted
    linecost ./prog --format html -o page.html
    drive '5
6
#source?file=a.c&line=6
5
8
8|10|17
1/2|16
1 found|10
3,000|                sink += i;
main|3 ×
15
busy|3 ×
This link names something that is not in this report.' <<'END'
open
click .card a = a.c:5
text .selected .number
key n
text .selected .number
eval location.hash
key j
text .selected .number
key u
text .selected .number
text .unrun .number
key b
text .selected :is(.untaken, .number)
key /
type reached
text .count, .selected .number
open #source?file=a.c&line=6
text .selected :is(.runs, code)
text .callers :is(.who, span.figure)
click .callers .sites a
text .selected .number
text .calls :is(.who, span.figure)
open #source?file=b.c
text .warning
END
}

@test "a plain build shows time and a flame graph that leads to the source, and no counts" {
    write_program
    gcc -g -DTURNS=50000000 a.c -o prog
    linecost run --format html -o page.html ./prog
    drive 'CPU time
all|main|busy
busy
3
cost|total|line|
all|main' <<'END'
open
text .cards:not(.halves) h2
click nav a = Flame
text .frame.roomy > :first-child
click .frame = busy
text .tools b
click .frame a = busy
text .selected .number
text .head .cell
open #flame?q=busy
text .roomy.faded > :first-child
END
}

@test "instructions have a column, and the page follows the system's theme until told otherwise" {
    write_program
    linecost cc --count=instructions gcc -g -DTURNS=1000 a.c -o prog
    LINECOST_HZ=0 ./prog
    linecost ./prog --format html -o page.html
    drive "$(field instructions a.c 6)
light
dark
light" <<'END'
prefer light
open #source?file=a.c&line=6
eval document.querySelector(".selected .instructions").textContent.replace(",", "")
eval getComputedStyle(document.body).colorScheme
prefer dark
eval getComputedStyle(document.body).colorScheme
click #theme
eval getComputedStyle(document.body).colorScheme
END
}

@test "hostile source text, paths and names stay text" {
    local name=$'a<img src=x onerror=alert(1)>&#%41?\'\xff.c'
    printf '%s\n' \
        $'int odd(void) { return 0; } /* </script><!-- <script>alert("\\")</SCRIPT> &amp; \xff\xfe \e[1m */' \
        'int main(void) { return odd(); }' >"$name"
    gcc -g "${GCOV_FLAGS[@]}" "$name" -o '<i>prog' "${RUNTIME[@]}"
    './<i>prog'
    linecost './<i>prog' --format html -o page.html
    iconv -f UTF-8 -t UTF-8 page.html >/dev/null
    drive "<i>prog
main|odd
a<img src=x onerror=alert(1)>&#%41?'�.c
"'int odd(void) { return 0; } /* </script><!-- <script>alert("\")</SCRIPT> &amp; �� ␛[1m */
0' <<'END'
open #functions?sort=function
text #program
text .window .wide
click .window .row:last-child .place a
text h1
text .selected code
eval document.querySelectorAll("img, #program i, main script").length
END
    # No compiler takes such a name for a function, but a saved profile may hold it.
    linecost './<i>prog' --format json --with-source | sed 's|"odd"|"\\"</script><b>\\""|g' >saved.json
    linecost saved.json --format html -o page.html
    drive '"</script><b>"' <<<$'open #functions?sort=function\nclick .window .wide a\ntext .signature'
}

@test "a changed or missing source shows its figures without text, and no path of the machine" {
    write_program && counted
    linecost ./prog --format json -o saved.json
    linecost saved.json --format html -o page.html
    run ! grep -F "$PWD" page.html
    sed -i 's/sink += i/sink -= i/' a.c
    local steps=$'open #source?file=a.c&line=6\ntext .selected :is(.runs, code)\ntext .warning'
    linecost saved.json --format html -o page.html
    drive $'3,000|\nThis file has changed since the build, so only its figures are shown.' <<<"$steps"
    rm a.c
    linecost saved.json --format html -o page.html
    contains "$("$TESTS/browser.py" page.html <<<"$steps")" $'3,000|\nThis file was not found'
}

@test "any line of a very long file can be reached, with few rows in the page" {
    { seq -f '// filler %.0f' 500000 && echo 'int main(void) { return 0; }'; } >a.c
    counted
    linecost ./prog --format html -o page.html
    drive '500001
True
// filler 400000
True
True' <<'END'
open #source?file=a.c
text .selected .number
eval document.querySelector(".selected").getBoundingClientRect().bottom <= innerHeight
open #source?file=a.c&line=400000
text .selected code
eval Math.abs(document.querySelector(".selected").getBoundingClientRect().top - innerHeight / 2) < 100
eval document.querySelectorAll(".row").length < 100
END
}

@test "a diff shows the sides aligned, and says when the base's text is gone" {
    write_program && counted
    linecost ./prog --format json --with-source -o base.json
    linecost ./prog --format json -o bare.json
    sed -i '1i /* </script> */' a.c
    sed -i 's/i < turns/i < 2 * turns/' a.c
    counted
    linecost ./prog --format json -o new.json
    run -1 linecost diff base.json new.json --fail-over 2% --format html -o page.html
    local start=$'open\ntext h1\nclick .card a = a.c:7\ntext .selected :is(.figure, .number, .reason)\nkey e'
    local verdict figures='3,000|6|+3,000|ran-more|6,000|7'
    verdict=$(linecost diff base.json new.json --fail-over 2% | head -1)
    drive "$verdict
$figures
−|        for (long i = 0; i < turns; i++)|+|        for (long i = 0; i < 2 * turns; i++)" <<END
$start
text .selected :is(.sign, code)
END
    run -1 linecost diff bare.json new.json --fail-over 2% --format html -o page.html
    drive "$verdict
$figures
|        for (long i = 0; i < 2 * turns; i++)
The base's text is not at hand, so only its figures are shown. Save it with --with-source to see both." <<END
$start
text .selected code
text .warning
END
}

@test "a diff follows a renamed file and a moved function" {
    write_program && counted
    linecost ./prog --format json --with-source -o base.json
    { sed '8,11d' a.c | sed '2a void idle(void);' && sed -n '8,11p' a.c; } >b.c
    rm a.c
    linecost cc gcc -g -DTURNS=2000 b.c -o prog
    LINECOST_HZ=0 ./prog
    linecost ./prog --format json -o new.json
    linecost diff base.json new.json --format html -o page.html
    drive 'b.c
base: a.c|new
3,003|5|+3,000|6,003|6
0|↕' <<'END'
open #files
text .window .wide
click .window a
text .head .code
text .selected :is(.figure, .number)
open #source?file=b.c&line=19
text .selected .half:last-child :is(.figure, .sign)
END
}

@test "every key of --sort is one that the page knows" {
    write_program && counted
    for key in cost:cost total:total runs:runs per-run:perRun instructions:instructions wait:wait; do
        contains "$(linecost ./prog --format html --sort "${key%:*}")" "\"sort\":\"${key#*:}\""
    done
}
