/* C23, as far as the compiler has it. */
#include <emmintrin.h>
#include <stdbool.h>
#include "check.h"

#define NEW (__GNUC__ >= 13 || __clang_major__ >= 19)

[[gnu::const, gnu::noinline]] static int same(int x) { return x; } /* count: 1000 */
[[nodiscard]] static int unnamed(int, [[maybe_unused]] int used) { return 1'0; } /* count: 1 */

static int labels(int x)
{
    switch (x) {
    case 1:
        x++; /* count: 1 */
        [[fallthrough]];
    case 2:
#if NEW || !__clang__
        int declared = x;
        x = declared;
    default:
#else
        ;
#endif
    }
    return x; /* count: 2 */
}

static int keywords(int x)
{
#if NEW
    enum small : unsigned char { LOW = 1 };
    constexpr int shift = 4;
    static thread_local bool flag = true;
    alignas(16) typeof_unqual(x) copy = {};
    auto pointer = x ? &copy : nullptr;
    static_assert(shift && LOW);
    __m128i moved = _mm_srli_si128(_mm_set_epi32(4, 3, 2, 1), shift > 2 ? shift : 0);
    int sized[] = { [shift && LOW] = 1 };
    CHECK(flag && pointer && _mm_cvtsi128_si32(moved) == 2 && alignof(int) == 4 && sized[1]);
#endif
#ifdef __BITINT_MAXWIDTH__
    unsigned _BitInt(7) narrow = (unsigned _BitInt(7))x;
    CHECK(narrow);
#endif
#ifdef __has_embed
    const unsigned char text[] = {
#embed "c23.c" limit(400)
    };
    CHECK(text[0] == '/' && sizeof(text) == 400);
#endif
    while (true) /* A constant condition is no branch. */
        if (x++ == 3) /* count: 3 */
            return L'a';
}

int main()
{
    int sum = 0;

    for (int i = 0; i < 1'000; i++) /* count: 1001 */
        sum += same(0b1);
    CHECK(sum == 1000 && unnamed(1, 2) == 10 && labels(1) + labels(2) == 4 && keywords(1) == 'a');
}
