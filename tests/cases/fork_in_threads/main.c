/* Threads fork while others start and end. */
/* flags: -pthread */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int steps;

static void child(void)
{
    steps++; /* count: 100 */
    _exit(0);
}

static void *parent(void *arg)
{
    for (int i = 0; i < 5; i++) {
        pid_t pid = fork();
        if (pid == 0)
            child();
        waitpid(pid, 0, 0); /* count: 100 */
    }
    return arg;
}

int main(void)
{
    pthread_t t[20];
    alarm(20);
    for (int i = 0; i < 20; i++)
        pthread_create(&t[i], 0, parent, 0);
    for (int i = 0; i < 20; i++)
        pthread_join(t[i], 0);
    return 0;
}
