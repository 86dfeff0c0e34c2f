/* What must stay constant, keep its type, or keep its lifetime; and calls that could be merged. */
#include <immintrin.h>
#include <stddef.h>
#include <string.h>
#include "check.h"

enum { ONE = 1, TWO = ONE ? 2 : 3 };
#define IS_CONSTANT(x) (sizeof(int) == sizeof(*(8 ? ((void *)((long)(x) * 0l)) : (int *)8)))
#define TYPE_IS(x, type) _Generic((x), type: 1, default: 0)

static volatile int one = 1;
int square(int x) __attribute__((const));
__attribute__((noinline)) int square(int x) { return x * x; } /* count: 1000 */
__attribute__((__pure__, noinline)) static int peek(const int *p) { return *p; } /* count: 1000 */
static int as_int(int x) { return x; } /* count: 1 */
static int as_double(double x) { return -(int)x; } /* count: 0 */
static int size(int n) { return n; } /* count: 3 */
inline int shared(int x) { return x + 1; } /* count: 2 */
extern int shared(int);
static inline __attribute__((always_inline)) int forced(int x) { return x ? 1 : 2; } /* count: 2 */

static int real(void) { return 4; } /* count: 2 */
int other_name(void);
#ifdef __clang__
int other_name(void) __attribute__((alias("real")));
#else
#pragma weak other_name = real
#endif

__attribute__((naked)) static int naked(void)
{
    __asm__("{xorl %%eax, %%eax|xor eax, eax}; ret" :);
}

static int last(int n, int (*rows)[size(n) + size(0)]) { return rows[n - 1][n - 1]; } /* count: 1 */

static void constant_contexts(int x)
{
    static const int table[TWO > 1 && ONE ? 3 : 4] = { ONE || TWO, [ONE ? 2 : 1] = TWO ? 5 : 6 };
    int local[] = { [sizeof(int) > 2 ? 1 : 0] = x ? 8 : 9 }; /* count: 1 */ /* branches: 1 0 */
    struct { int bits : ONE ? 3 : 4; } field = { 1 };
    __m128i vector = _mm_set_epi32(4, 3, 2, 1);

    _Static_assert(ONE && sizeof(table) == 3 * sizeof(int), "an array's size");
    switch (x) {
    case ONE ? 1 : 2: /* count: 1 */
        vector = _mm_shuffle_epi32(vector, TWO > 1 && ONE ? _MM_SHUFFLE(0, 1, 2, 3) : 0);
        break;
    case TWO && 0: /* count: 0 */
        abort();
    }
    vector = _mm_srli_si128(vector, sizeof(x) == 4 ? 4 : 8); /* count: 1 */
    __builtin_prefetch(table, ONE ? 0 : 1, offsetof(struct { char a; char b; }, b) || 0);
    CHECK(_mm_cvtsi128_si32(vector) == 3 && table[2] + local[1] + field.bits == 14);
    CHECK(__builtin_constant_p(ONE ? 2 : 3) && __builtin_constant_p(TWO && 1));
    CHECK(IS_CONSTANT(ONE ? 2 : 3) && !IS_CONSTANT(x));
    CHECK(__builtin_choose_expr(ONE && TWO, 1, (void)0));
}

static void types(int x)
{
    int *pointer = &x, *kept;
    __auto_type chosen = x ? pointer : (void *)0;
    __auto_type other = pointer ?: (void *)0;
    __auto_type folded = x ? pointer : (void *)(ONE ? 0 : 1);
    __auto_type truth = x && pointer;
    int n = 0;

    CHECK(TYPE_IS(chosen, int *) && TYPE_IS(other, int *) && TYPE_IS(folded, int *));
    CHECK(TYPE_IS(truth, int) && (0.5 * x ? 1 : 0) && ((1ll << 40) * x ? 1 : 0));
    CHECK(_Generic(x, int: as_int, double: as_double)(x) == 1);
    CHECK(sizeof(n++ ? as_double(1) : 0) == sizeof(int) && n == 0);
    /* A compound literal lives to the end of its block, not of its condition. */
    n = *(kept = (int[]){ x, 42 }) ? 1 : 2;
    CHECK(kept[one] == 42 && n == 1);
    if (*(kept = (int[]){ x, 43 })) n = kept[one];
    CHECK(n == 43);
}

int main(void)
{
    int sum = 0, n = one + 1;
    int rows[size(n)][n]; /* count: 1 */

    for (int i = 0; i < 1000; i++) /* count: 1001 */
        sum += square(3) + peek(&n); /* count: 1000 */
    memset(rows, 0, sizeof(rows));
    constant_contexts(one);
    types(one);
    CHECK(sum == 11000 && last(n, rows) == 0 && naked() == 0);
    CHECK(real() == other_name());
    CHECK(shared(shared(0)) == 2 && forced(0) + forced(one) == 3);
}
