/* main returns while its workers wait for more work. No count is in doubt. */
/* flags: -pthread */
#include <pthread.h>
#include <semaphore.h>

static sem_t jobs, done;
static _Atomic int served;

static void *serve(void *arg)
{
    while (sem_wait(&jobs) == 0) {
        served++; /* count: 100 */
        sem_post(&done);
    }
    return arg; /* count: 0 */
}

int main(void)
{
    pthread_t t;
    sem_init(&jobs, 0, 0);
    sem_init(&done, 0, 0);
    for (int i = 0; i < 4; i++)
        pthread_create(&t, 0, serve, 0);
    for (int i = 0; i < 100; i++)
        sem_post(&jobs);
    for (int i = 0; i < 100; i++)
        sem_wait(&done);
    return 0;
}
