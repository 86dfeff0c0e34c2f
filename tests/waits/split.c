/* Each marked line takes a known share. The program prints what its own clocks measured. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ready = PTHREAD_COND_INITIALIZER;
static volatile unsigned long mod = 1000003, sink;
static char text[1 << 20];
static char *volatile where = text;
static int done, failed;

static double now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

#define TIMED(clock, field, ...)                                           \
	do {                                                               \
		double start = now(clock);                                 \
		__VA_ARGS__;                                               \
		printf("%s %d %.0f\n", field, __LINE__, now(clock) - start); \
	} while (0)
#define CPU(...) TIMED(CLOCK_THREAD_CPUTIME_ID, "cost_ns", __VA_ARGS__)
#define WAIT(...) TIMED(CLOCK_MONOTONIC, "wait_ns", __VA_ARGS__)

static void *fight(void *unused)
{
	for (int turn = 0; turn < 8; turn++) {
		WAIT(pthread_mutex_lock(&mutex));
		WAIT(failed |= usleep(20000));
		pthread_mutex_unlock(&mutex);
		WAIT(failed |= usleep(1000));
	}
	return unused;
}

static void *signal_later(void *unused)
{
	WAIT(failed |= usleep(150000));
	pthread_mutex_lock(&mutex);
	done = 1;
	pthread_cond_signal(&ready);
	pthread_mutex_unlock(&mutex);
	return unused;
}

__attribute__((noinline)) static void read_from_child(void)
{
	FILE *child = popen("sleep 0.2; echo", "r");
	char byte;

	WAIT(failed |= read(fileno(child), &byte, 1) != 1);
	pclose(child);
}

int main(void)
{
	int zero = open("/dev/zero", O_RDONLY);
	unsigned long x = 1;
	pthread_t threads[2];

	CPU(for (long i = 0; i < 60000000; i++) x = (x * 31 + 7) % mod; sink = x);
	CPU(for (int i = 0; i < 12000; i++) failed |= read(zero, text, sizeof(text)) < 0);
	memset(text, 'a', sizeof(text) - 1);
	CPU(for (int i = 0; i < 400; i++) sink += strspn(where, "abcdefghijklmnopqrstuvwxyz"));
	read_from_child();
	pthread_create(&threads[0], NULL, fight, NULL);
	pthread_create(&threads[1], NULL, fight, NULL);
	WAIT(pthread_join(threads[0], NULL); pthread_join(threads[1], NULL));
	pthread_create(&threads[0], NULL, signal_later, NULL);
	pthread_mutex_lock(&mutex);
	WAIT(while (!done) pthread_cond_wait(&ready, &mutex));
	pthread_mutex_unlock(&mutex);
	pthread_join(threads[0], NULL);
	return failed || open("/dev/null", O_RDONLY) != zero + 1;
}
