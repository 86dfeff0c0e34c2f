/* A line that runs rarely but costs much: counts alone would point at the wrong line. */
#include <stdio.h>
#include <string.h>

enum { EVENTS = 20000000, EVENTS_PER_SNAPSHOT = 100000, SLOTS = 4 << 20 };

static long tally[SLOTS];
long snapshot[SLOTS];

int main(void)
{
	for (int event = 0; event < EVENTS; event++) {
		tally[event % 1000] += event;
		if (event % EVENTS_PER_SNAPSHOT == 0)
			memcpy(snapshot, tally, sizeof(tally));
	}
	printf("%ld\n", snapshot[0]);
	return 0;
}
