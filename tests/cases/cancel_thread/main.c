/* Cancellation shares its signal with the sampler: both must go on working. */
/* flags: -pthread */
#include <pthread.h>
#include <unistd.h>

static volatile unsigned long mod = 1000003, sink, cleaned;

static void clean(void *arg)
{
    cleaned += !arg; /* count: 5 */
}

static void *sleeper(void *arg)
{
    pthread_cleanup_push(clean, arg);
    pause();
    pthread_cleanup_pop(0);
    return arg;
}

int main(void)
{
    unsigned long x = 1;
    alarm(10);
    for (int i = 0; i < 5; i++) {
        pthread_t t;
        void *result;
        if (pthread_create(&t, 0, sleeper, 0) || usleep(2000) || pthread_cancel(t))
            return 1;
        if (pthread_join(t, &result) || result != PTHREAD_CANCELED)
            return 2;
    }
    for (long i = 0; i < 10000000; i++) x = (x * 31 + 7) % mod; /* hot */
    sink = x;
    return cleaned != 5;
}
