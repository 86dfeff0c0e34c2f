/* The handler of a signal that is harmless by default jumps out of a loop. */
/* unreliable: flags */
/* off-by-one: cc instructions */
#include <setjmp.h>
#include <signal.h>
#include <time.h>

static sigjmp_buf out;
static volatile int steps, forever = 1;

static void leave(int number)
{
    siglongjmp(out, number);
}

static void spin(void)
{
    steps++; /* count: 1 */
    while (forever)
        steps++;
}

int main(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    struct itimerspec soon = {{0, 0}, {0, 20000000}};
    timer_t timer;
    signal(SIGURG, leave);
    if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) || timer_settime(timer, 0, &soon, 0))
        return 1;
    if (!sigsetjmp(out, 1))
        spin();
    return 0;
}
