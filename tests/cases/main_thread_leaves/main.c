/* The main thread ends first, and the process ends with its last thread. */
/* flags: -pthread */
#include <pthread.h>
#include <unistd.h>

static volatile unsigned long mod = 1000003, sink;
static pthread_t first;

static void *work(void *arg)
{
    unsigned long x = 1;
    pthread_join(first, 0);
    for (long i = 0; i < 10000000; i++) x = (x * 31 + 7) % mod; /* hot */
    sink = x; /* count: 1 */
    return arg;
}

int main(void)
{
    pthread_t t;
    alarm(10);
    first = pthread_self();
    pthread_create(&t, 0, work, 0);
    pthread_exit(0);
}
