/* Threads that are already running call a library, and the plug-ins named as arguments. */
#include <dlfcn.h>
#include <pthread.h>

enum { THREADS = 4, TURNS = 200000 };
long linked(long n);
static long (*plugged[8])(long);
static pthread_barrier_t loaded;

static void *work(void *unused)
{
    long sum = 0;

    pthread_barrier_wait(&loaded);
    for (long i = 0; i < TURNS; i++) {
        sum += linked(i);
        for (int j = 0; plugged[j]; j++)
            plugged[j](i);
    }
    return sum == TURNS / 4 * 5 ? unused : &loaded;
}

int main(int count, char **arguments)
{
    pthread_t threads[THREADS];
    void *wrong = 0;

    pthread_barrier_init(&loaded, 0, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], 0, work, 0);
#ifndef STATIC
    for (int i = 1; i < count; i++)
        if (!(plugged[i - 1] = dlsym(dlopen(arguments[i], RTLD_NOW), "plugged")))
            return 2;
#endif
    pthread_barrier_wait(&loaded);
    for (int i = 0; i < THREADS && !wrong; i++)
        pthread_join(threads[i], &wrong);
    return wrong != 0;
}
