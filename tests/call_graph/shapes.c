/* Calls whose counts and times are known. `work` gets 1 long call and 1,000 short ones. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile unsigned sink;

static long cpu_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void work(long us)
{
	for (long end = cpu_us() + us; cpu_us() < end;)
		for (unsigned i = 0; i < 10000; i++)
			sink += i;
}

static void once(void)
{
	work(300000);
}

static void often(void)
{
	for (int i = 0; i < 1000; i++)
		work(0);
}

static void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		work(100000);
}

static void ping(int depth);

static void pong(int depth)
{
	ping(depth - 1);
}

static void ping(int depth)
{
	if (depth)
		pong(depth);
	else
		work(100000);
}

static int compare(const void *left, const void *right)
{
	work(100000);
	return memcmp(left, right, 1);
}

static void pointed_at(void)
{
	sink++;
}

static void unused(void)
{
	sink--;
}

int main(int argc, char **argv)
{
	void (*volatile pointer)(void) = pointed_at;
	char two[] = "ba";

	once();
	often();
	descend(20);
	ping(10);
	qsort(two, 2, 1, compare);
	pointed_at();
	for (int i = 0; i < 7; i++)
		pointer();
	if (argc > 1 && !*argv[1])
		unused();
	return 0;
}
