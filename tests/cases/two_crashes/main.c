/* Two threads abort at once: the second must not end the process while the first is saving. */
/* flags: -pthread */
/* exit: 134 */
#include <pthread.h>
#include <stdlib.h>

static _Atomic int ready;
static volatile int steps;

static void *crash(void *arg)
{
    ready++;
    while (ready < 2)
        continue;
    abort();
    return arg;
}

int main(void)
{
    pthread_t t;
    for (int i = 0; i < 1000; i++)
        steps++; /* count: 1000 */
    pthread_create(&t, 0, crash, 0);
    crash(0);
}
