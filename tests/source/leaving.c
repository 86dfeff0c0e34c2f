/* Calls that do not return, from each place where a call can stand. What follows must not count. */
#include <setjmp.h>
#include "check.h"

static jmp_buf back;
static int sink;

static int leave(int now)
{
    if (now)
        longjmp(back, 1);
    return 1;
}

static int after(void) { return 1; } /* count: 6 */
static void leave_scope(int *now) { leave(*now); }

static void statement(int now)
{
    leave(now); /* count: 2 */
    sink += after(); /* count: 1 */
}

static void comma(int now)
{
    leave(now), /* count: 2 */
    sink += after(); /* count: 1 */
}

static void declarators(int now)
{
    int first = leave(now), /* count: 2 */
        second = after(); /* count: 1 */
    sink += first + second; /* count: 1 */
}

static void arm(int now)
{
    sink += sink >= 0
        ? leave(now) /* count: 2 */
        : 0; /* count: 0 */
    sink++; /* count: 1 */
}

static void arguments(int now)
{
    leave(now
        ? 1 /* count: 1 */
        : 0); /* count: 1 */
    sink++; /* count: 1 */
}

static void condition(int now)
{
    if (leave(now) && after()) /* count: 2 */ /* branches: 1 0 1 0 */
        sink++; /* count: 1 */
    else
        sink--; /* count: 0 */
}

static void clauses(int now)
{
    for (int i = leave(now);;) {
        sink += i; /* count: 1 */
        break;
    }
}

static void step(int now)
{
    for (int i = 0;; i += leave(now)) {
        if (i) /* count: 3 */
            break; /* count: 1 */
    }
}

static void selector(int now)
{
    switch (leave(now)) { /* count: 2 */
    case 1:
        sink++; /* count: 1 */
    }
    sink++; /* count: 1 */
}

static void array_size(int now)
{
    char array[leave(now)]; /* count: 2 */
    sink += sizeof(array); /* count: 1 */
}

static void generic(int now)
{
    sink += _Generic(now, int: leave(now), default: 0); /* count: 2 */
    sink += after(); /* count: 1 */
}

static void scope(int now)
{
    if (sink) {
        __attribute__((cleanup(leave_scope))) int value = now;
        sink++; /* count: 2 */
    }
    sink++; /* count: 1 */
}

static void scope_of_function(int now) { __attribute__((cleanup(leave_scope))) int value = now; }

static void scope_of_callee(int now)
{
    scope_of_function(now); /* count: 2 */
    sink += after(); /* count: 1 */
}

static void scope_of_loop(int now)
{
    for (__attribute__((cleanup(leave_scope))) int value = now, i = 0; i < 0;)
        sink += value; /* count: 0 */
    sink++; /* count: 1 */
}

int main(void)
{
    static void (*const tests[])(int) = { statement, comma, declarators, arm, arguments, condition,
        clauses, step, selector, array_size, generic, scope, scope_of_callee, scope_of_loop };
    static int i, jumps;

    for (i = 0; i < 14; i++) { /* count: 15 */
        tests[i](0); /* count: 14 */
        if (setjmp(back) == 0) /* branches: 14 14 */
            tests[i](1); /* count: 14 */
        else
            jumps++; /* count: 14 */
    }
    CHECK(jumps == 14);
    exit(0); /* count: 1 */
}
