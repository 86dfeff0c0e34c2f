/* Every signal is blocked behind libc's back, so samples pile up unseen until the exec. */
#include <sys/syscall.h>
#include <unistd.h>

static volatile unsigned long mod = 1000003, sink;

int main(void)
{
    unsigned long x = 1, all = ~0UL;
    for (long i = 0; i < 10000000; i++) x = (x * 31 + 7) % mod;
    syscall(SYS_rt_sigprocmask, 0, &all, 0, sizeof(all));
    for (long i = 0; i < 10000000; i++) x = (x * 31 + 7) % mod;
    sink = x; /* count: 1 */
    execlp("sh", "sh", "-c", "/bin/true; exit 0", (char *)0);
    return 1;
}
