/* Code in the earliest constructor and the latest destructor that a program may declare. */
#include <sys/wait.h>
#include <unistd.h>

static volatile int early, late;

__attribute__((constructor(101))) static void first(void)
{
    early++; /* count: 1 */
    if (fork() == 0) {
        early++; /* count: 1 */
        _exit(0);
    }
    wait(0);
}

__attribute__((destructor(101))) static void last(void)
{
    late++; /* count: 1 */
}

int main(void)
{
    return early != 1;
}
