/* Killed after a loop that counts in local variables, and a thread, have finished. */
#include <pthread.h>
#include <signal.h>

static int cells[1000];

static void *fill(void *unused)
{
    for (int i = 0; i < 1000; i++)
        cells[i] += i;
    return unused;
}

int main(void)
{
    pthread_t thread;

    pthread_create(&thread, 0, fill, 0);
    pthread_join(thread, 0);
    fill(0);
    raise(SIGKILL);
    return cells[1];
}
