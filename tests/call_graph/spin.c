/* Uses that much of the thread's CPU time. */
#include <time.h>

void spin(long ms);

void spin(long ms)
{
	struct timespec now = { 0 };

	while (now.tv_sec * 1000 + now.tv_nsec / 1000000 < ms) {
		for (volatile int i = 0; i < 200000; i++)
			continue;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	}
}
