/* Threads: every one is sampled, and the shared counter costs more than the work. */
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 4, STEPS = 2000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned long total;

static void *work(void *unused)
{
	for (unsigned long step = 0; step < STEPS; step++) {
		unsigned long value = step * step % 7;

		pthread_mutex_lock(&lock);
		total += value;
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, work, NULL) != 0)
			return 1;
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("%lu\n", total);
	return 0;
}
