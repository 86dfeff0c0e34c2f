/* A child turns into a daemon, which changes directory; the pipe tells when it is gone. */
#include <unistd.h>

static volatile int before, after;

int main(void)
{
    int ends[2];
    char byte;
    if (pipe(ends))
        return 1;
    if (fork()) {
        close(ends[1]);
        return read(ends[0], &byte, 1) != 0;
    }
    for (int i = 0; i < 100; i++)
        before++; /* count: 100 */
    if (daemon(0, 0))
        return 1;
    for (int i = 0; i < 200; i++)
        after++; /* count: 200 */
    return 0;
}
