/* Children leave by each door that runs no destructor. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int steps;

static void last_words(void)
{
    steps++; /* count: 1 */
}

static void leave(int door)
{
    for (int i = 0; i < 100; i++)
        steps++; /* count: 300 */
    if (door == 0)
        _exit(7); /* count: 1 */
    if (door == 1)
        _Exit(7); /* count: 1 */
    at_quick_exit(last_words);
    quick_exit(7); /* count: 1 */
}

int main(void)
{
    for (int door = 0; door < 3; door++) {
        int status;
        if (fork() == 0)
            leave(door);
        if (wait(&status) < 0 || WEXITSTATUS(status) != 7)
            return 1; /* count: 0 */
    }
    return 0;
}
