#include <time.h>

/* Spends CPU time on the line that it is written on. */
#define SPIN(ms)                                                                     \
	for (clock_t end = clock() + (ms) * (CLOCKS_PER_SEC / 1000); clock() < end;) \
		for (volatile int turn = 0; turn < 200000;)                          \
	turn = turn + 1

void heavy(void);
