/* Every way in which a program makes libgcov write or clear its counters. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void __gcov_dump(void);
void __gcov_reset(void);

static volatile int sink;

static void work(int turns)
{
	for (int i = 0; i < turns; i++)
		sink++;
}

int main(int argc, char **argv)
{
	(void)argc;
	work(1);
	if (strcmp(argv[1], "fork") == 0) {
		work(fork() ? 10 : 100);
		wait(NULL);
	} else if (strcmp(argv[1], "exec") == 0) {
		execl("./missing", "missing", NULL);
		work(10);
		execl(argv[0], argv[0], "plain", NULL);
	} else if (strcmp(argv[1], "reset") == 0) {
		__gcov_reset();
	} else if (strcmp(argv[1], "dump") == 0) {
		__gcov_dump();
		__gcov_reset();
	}
	work(1000);
	return 0;
}
