/* OpenMP's constructs, whose counts are the same whether or not the pragmas are obeyed. */
#include "check.h"

static int weight(int i) { return i & 1 ? 2 : 1; } /* count: 100000 */ /* branches: 50000 50000 */

#ifdef _OPENMP
static int team_size(void) { return 3; }
#endif

static int fibonacci(int n)
{
    int a, b;

    if (n < 2) /* count: 177 */
        return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1); /* count: 88 */
#pragma omp task shared(b)
    b = fibonacci(n - 2); /* count: 88 */
#pragma omp taskwait
    return a + b; /* count: 88 */
}

int main(void)
{
    int sum = 0, cells = 0, odd = 0, first = 0, second = 0, result = 0;

#pragma omp parallel for reduction(+ : sum) num_threads(4) default(none)
    for (int i = 0; i < 100000; i++)
        sum += weight(i); /* count: 100000 */
#pragma omp parallel num_threads(team_size())
#pragma omp for collapse(2)
    for (int i = 0; i < 10; i++) {
        for (int j = 0; j < 10; j++) {
#pragma omp atomic
            cells++; /* count: 100 */
            if (j % 2 == 0)
                continue; /* count: 50 */
#pragma omp critical
            odd++; /* count: 50 */
        }
    }
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
#pragma omp sections
        {
#pragma omp section
            first++; /* count: 1 */
#pragma omp section
            { second++; } /* count: 1 */
        }
#pragma omp single
        result = fibonacci(10); /* count: 1 */
    }
    _Pragma("omp simd reduction(+ : sum)") for (int i = 0; i < 64; i++)
        sum += i; /* count: 64 */
    CHECK(sum == 152016 && cells == 100 && odd == 50 && first + second == 2 && result == 55);
    return 0; /* count: 1 */
}
