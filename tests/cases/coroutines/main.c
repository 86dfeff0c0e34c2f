/* A coroutine works on a tiny stack, and is abandoned. */
#include <ucontext.h>

static ucontext_t outer, inner;
static volatile unsigned long mod = 1000003, sink;

static void work(void)
{
    for (;;) {
        unsigned long x = 1;
        for (long i = 0; i < 1000000; i++) x = (x * 31 + 7) % mod; /* hot */
        sink = x; /* count: 10 */
        swapcontext(&inner, &outer);
    }
}

int main(void)
{
    static char room[8192];
    getcontext(&inner);
    inner.uc_stack = (stack_t){room + 7168, 0, 1024};
    makecontext(&inner, work, 0);
    for (int i = 0; i < 10; i++)
        swapcontext(&outer, &inner);
    return room[6000];
}
