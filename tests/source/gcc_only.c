/* Nested functions and raw strings. */
#include <string.h>
#include "check.h"

static int odd(int n) { return -n; } /* count: 1 */

static int search(int wanted)
{
    __label__ found;
    int seen = 0;
    auto int odd(int);
    int even(int n) { return n == 0 || odd(n - 1); } /* count: 3 */
    int odd(int n) { return n != 0 && even(n - 1); } /* count: 2 */
    void visit(int n)
    {
        seen++; /* count: 4 */
        if (n == wanted)
            goto found; /* count: 1 */
    }

    for (int i = 0; i < 10; i++) { /* count: 4 */
        visit(i);
        seen += 10; /* count: 3 */
    }
    return -1; /* count: 0 */
found:
    return seen + even(4); /* count: 1 */
}

int main(int count, char **arguments)
{
    const char *raw = R"x(" ; if (a) b(); )"
# 900 "elsewhere.c"
{ ")x";

    CHECK(strlen(raw) == 42 && count && arguments); /* count: 1 */
    CHECK(search(3) == 35 && odd(1) == -1);
}
