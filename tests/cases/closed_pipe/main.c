/* The reader has gone, so a write ends the program by SIGPIPE. */
/* exit: 141 */
#include <signal.h>
#include <unistd.h>

static volatile int steps;

int main(void)
{
    int ends[2];
    if (pipe(ends) || signal(SIGPIPE, SIG_DFL) == SIG_ERR)
        return 1;
    for (int i = 0; i < 1000; i++) {
        steps++; /* count: 100 */
        if (i == 99)
            close(ends[0]);
        if (write(ends[1], "x", 1) != 1)
            return 2;
    }
    return 0;
}
