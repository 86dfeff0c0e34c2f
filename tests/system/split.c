/* Spends CPU time in known shares, by its own clock: `split MS` gives half to its own code, 30% to
 * libc and 20% to the kernel. With a second argument it first waits for a line on stdin. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char buffer[1 << 20];
static volatile unsigned long sink;
static double whole_ms;

static void in_own_code(void)
{
	for (int i = 0; i < 200000; i++) sink += i; /* OWN */
}

static void in_libc(void)
{
	for (int i = 0; i < 8; i++)
		sink += memchr(buffer, 1, sizeof(buffer)) != NULL;
}

static void in_kernel(void)
{
	int zeros = open("/dev/zero", O_RDONLY);

	for (int i = 0; i < 8; i++)
		sink += read(zeros, buffer, sizeof(buffer));
	close(zeros);
}

/* The kernel delivers what is sent over loopback in a soft interrupt. */
static void in_interrupts(void)
{
	struct sockaddr_in self = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(self);
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	if (bind(fd, (void *)&self, size) || getsockname(fd, (void *)&self, &size) || connect(fd, (void *)&self, size))
		exit(1);
	for (int i = 0; i < 1000; i++)
		sink += send(fd, buffer, 1, 0) + recv(fd, buffer, 1, 0);
	close(fd);
}

static double used_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void spend(double share, void (*work)(void))
{
	for (double end_ms = used_ms() + share * whole_ms; used_ms() < end_ms;)
		work();
}

static void *helper(void *unused)
{
	pthread_setname_np(pthread_self(), "searcher");
	spend(0.3, in_libc);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	whole_ms = atof(argv[1]);
	if (getenv("LOOPBACK")) {
		spend(1, in_interrupts);
		return 0;
	}
	if (argc > 2) {
		puts("ready");
		fflush(stdout);
		getchar();
	}
	spend(0.5, in_own_code);
	pthread_create(&thread, NULL, helper, NULL);
	pthread_join(thread, NULL);
	spend(0.2, in_kernel);
	return 0;
}
