/* Uses that much of the thread's CPU time. */
#include <time.h>

/* On a busy machine, a thread that often reads its clock gives way between the kernel's ticks. */
#ifndef TURNS_PER_LOOK
#define TURNS_PER_LOOK 2000000
#endif

void spin(long ms);

void spin(long ms)
{
	struct timespec now = { 0 };

	while (now.tv_sec * 1000 + now.tv_nsec / 1000000 < ms) {
		for (volatile int i = 0; i < TURNS_PER_LOOK; i++)
			continue;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	}
}
