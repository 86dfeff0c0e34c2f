/* The program ends with no descriptor to spare, and with idle threads. */
/* flags: -pthread */
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

static volatile int steps;

static void *idle(void *arg)
{
    pause();
    return arg;
}

int main(void)
{
    pthread_t t;
    pthread_create(&t, 0, idle, 0);
    usleep(20000);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    for (int i = 0; i < 100; i++)
        steps++; /* count: 100 */
    _exit(0);
}
