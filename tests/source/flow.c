/* Statements that jump, in standard and GNU C. */
#include "check.h"

static int cleaned;
static void clean(int *value) { cleaned += *value; } /* count: 3 */

static int duff(int count)
{
    int turns = (count + 3) / 4, done = 0;

    switch (count % 4) {
    case 0: do { done++; /* count: 2 */
    case 3:      done++; /* count: 2 */
    case 2:      done++; /* count: 3 */
    case 1:      done++; /* count: 3 */
            } while (--turns > 0); /* count: 3 */ /* branches: 2 1 */
    }
    return done;
}

static int classify(int c)
{
    int score = 0;

    switch (c) { /* count: 10 */
        int unreached;
    case 0 ... 2:
        score++; /* count: 3 */
        __attribute__((fallthrough));
    case 3: case 4:
        if (c == 4) { /* count: 5 */
            break; /* count: 1 */
    case 5:
            score += 100; /* count: 1 */
        }
        /* fall through */
    default:
        unreached = 10;
        score += unreached; /* count: 9 */
    }
    switch (c) case 9: score++;
    switch (c) {}
    switch (c) default: switch (c) { case 1: ; }
    return score; /* count: 10 */
}

/* The breaks, and the values that have no case, all pass the closing brace. */
static void switch_last(int c, int (*call)(int))
{
    switch (c) {
    case 0:
        call(1); /* count: 1 */
        break; /* count: 1 */
    case 1:
        call(1); /* count: 1 */
        break; /* count: 1 */
    }
}

static int interpret(const char *code)
{
    static void *const table[] = { &&stop, &&up, &&twice };
    int value = 0;

    goto *table[(int)*code++]; /* count: 1 */
up:
    value++; /* count: 3 */
    goto *table[(int)*code++];
twice:
    value *= 2; /* count: 1 */
    goto *(*code ? table[(int)*code++] : (void *)&&stop);
stop:
    return value; /* count: 1 */
}

static int is_zero(int x)
{
    __asm__ goto("test %0, %0; jz %l1" : : "r"(x) : "cc" : zero); /* count: 3 */
    return 0; /* count: 2 */
zero:
    return 1; /* count: 1 */
}

#define FIND(n) ({ __label__ found; int i; for (i = 0; i < 9; i++) if (i == (n)) goto found; i = -1; found: i; })

static int expressions(int limit)
{
    __label__ out;
    int sum = FIND(2) + FIND(20); /* count: 12 */

    for (int i = 0;; i++) { /* count: 6 */
        sum += ({
            if (i == 1)
                continue; /* count: 1 */
            if (i == limit)
                goto out; /* count: 1 */
            i ?: limit; /* count: 4 */ /* branches: 3 1 */
        });
    }
out:
    return sum; /* count: 1 */
}

static int scopes(int n)
{
    for (int i = 0; i < 5; i++) {
        __attribute__((cleanup(clean))) int value = i + 1; /* count: 3 */
        if (i == n)
            return cleaned; /* count: 1 */
    }
    return -1; /* count: 0 */
}

static int loops(int n)
{
    int sum = 0, i = 0;

    goto inside;
    while (i < n) { /* count: 4 */
        sum += 2; /* count: 3 */
inside: i++; /* count: 4 */
    }
    if (n)
#pragma GCC unroll 4
        for (i = 0; i < 8; i++) /* count: 9 */
            for (int j = 0; j < i; j++) /* count: 36 */
                sum += j & 1 ? 1 : 0; /* count: 28 */ /* branches: 12 16 */
    if (!n)
#pragma omp flush
        sum = 0; /* count: 0 */
    while (i--); /* count: 9 */
    do <% if (sum) continue; sum = 0; %> while (0); /* count: 1 */
    return sum;
}

static int down(int n)
{
    if (n == 0) /* count: 6 */
        return 0;
#if __has_attribute(musttail)
    __attribute__((musttail))
#endif
    return down(n - 1); /* count: 5 */
}

int main(void)
{
    int sum = 0;

    for (int c = 0; c < 10; c++)
        sum += classify(c), switch_last(c, abs);
    CHECK(sum == 194 && duff(10) == 10 && interpret("\1\1\2\1") == 5);
    CHECK(is_zero(0) + is_zero(1) + is_zero(2) == 1 && expressions(5) == 15);
    CHECK(scopes(2) == 3 && cleaned == 6 && loops(4) == 18 && down(5) == 0);
}
