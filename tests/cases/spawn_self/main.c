/* The program starts itself by vfork, posix_spawn, system and popen, and one exec fails. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;
static char *child[] = {"./prog", "child", 0};
static volatile int before, inside, after;

static void by_vfork(const char *path)
{
    if (vfork() == 0) {
        execv(path, child);
        _exit(0);
    }
    wait(0);
}

int main(int argc, char **argv)
{
    pid_t pid;
    if (argc > 1) {
        for (int i = 0; i < 10; i++)
            inside++; /* count: 40 */
        return !argv;
    }
    for (int i = 0; i < 100; i++)
        before++; /* count: 100 */
    by_vfork("./prog");
    by_vfork("./missing");
    execv("./missing", child);
    if (posix_spawn(&pid, "./prog", 0, 0, child, environ) || wait(0) != pid)
        return 1;
    if (system("./prog child") || pclose(popen("./prog child", "r")))
        return 2;
    for (int i = 0; i < 100; i++)
        after++; /* count: 100 */
    return 0;
}
