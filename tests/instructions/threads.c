#include <pthread.h>

static void *work(void *unused)
{
	for (volatile int i = 0; i < 30000000; i++)
		;
	return unused;
}

int main(void)
{
	pthread_t threads[THREADS];
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], 0, work, 0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], 0);
}
