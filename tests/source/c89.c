/* C89: old-style definitions, implicit int, and later keywords as plain names. */
#include "check.h"

typedef int T;
typedef int Function();
struct pair { int T, bool; };
static total;

static add(a, b)
    register a;
    struct pair *b;
{
    return a + b->T; /* count: 3 */
}

static int twice(x) T x; { return 2 * x; } /* count: 3 */
static int (*pick(which))() int which; { return which ? add : 0; } /* count: 1 */ /* branches: 1 0 */
static int hidden(void) { return 7; } /* count: 2 */

static int names(int bool, int alignas[2])
{
    int inline = 1, restrict = 2, typeof = 3, asm = 4, constexpr[1], true = 0;
    bool = bool + inline + restrict + typeof + asm; /* count: 1 */
    constexpr[0] = alignas[1]; /* count: 1 */
    if (true) /* branches: 0 1 */
        bool = 0; /* count: 0 */
    return bool + constexpr[0]; /* count: 1 */
}

static int shadows(void)
{
    int sum = 0;
    {
        int T = 3;
        T * twice(1); /* count: 1 */
        sum += (T) && twice(2); /* branches: 1 0 1 0 */
    }
    {
        enum { T = 2 };
        sum += (T) * twice(1); /* count: 1 */
    }
    {
        Function hidden;
        sum += hidden();
    }
    goto T;
    sum = 0;
T:  return sum + hidden(); /* count: 1 */
}

main()
{
    struct pair pair;
    int two[2], i;
    int first = (pair.T = 1, add(1, &pair)); /* count: 1 */
    int second = add(first, &pair); /* count: 1 */
    T third = pick(1)(second, &pair); /* count: 1 */

    two[1] = 5;
    CHECK(third == 4 && names(1, two) == 16 && shadows() == 19);
    for (i = 0; i < 10; i++) /* count: 11 */ /* branches: 10 1 */
        if (i & 1) /* count: 10 */
            if (i & 2) total++; /* count: 5 */ /* branches: 2 3 */
            else total += 10; /* count: 3 */
    CHECK(total == 32);
    return 0;
}
