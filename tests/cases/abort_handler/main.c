/* A crash reporter's handler runs, and then raises the signal again with its default action. */
/* exit: 134 */
#include <signal.h>
#include <stdlib.h>

static volatile int steps, reported;

static void report(int number)
{
    reported++; /* count: 1 */
    signal(number, SIG_DFL);
    raise(number);
}

int main(void)
{
    signal(SIGABRT, report);
    for (int i = 0; i < 100; i++)
        steps++; /* count: 100 */
    abort();
}
