/* With every signal blocked, sigtimedwait and signalfd see only what the program sent. */
#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static volatile unsigned long mod = 1000003, sink;

int main(void)
{
    struct timespec now = {0, 0};
    struct signalfd_siginfo info;
    unsigned long x = 1;
    sigset_t all;
    int fd, number;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, 0);
    fd = signalfd(-1, &all, SFD_NONBLOCK);
    errno = EDOM;
    for (long i = 0; i < 10000000; i++) x = (x * 31 + 7) % mod; /* hot */
    sink = x;
    if (*(volatile int *)&errno != EDOM || fd != 3)
        return 1;
    if (read(fd, &info, sizeof(info)) != -1 || sigtimedwait(&all, 0, &now) != -1)
        return 2;
    kill(getpid(), SIGTERM);
    if (sigwait(&all, &number) || number != SIGTERM)
        return 3;
    kill(getpid(), SIGINT);
    return read(fd, &info, sizeof(info)) != sizeof(info) || info.ssi_signo != SIGINT;
}
