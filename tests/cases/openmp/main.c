/* OpenMP's workers still spin in their library when main returns. */
/* flags: -fopenmp */
static volatile int cells[1000];

__attribute__((noinline)) static void fill(int i)
{
    cells[i] = i; /* count: 1000 */
}

int main(void)
{
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 1000; i++)
        fill(i);
    return 0;
}
