/* Spends its time in libc and in the kernel. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static char buffer[1 << 20];

int main(void)
{
	int zero = open("/dev/zero", O_RDONLY);
	volatile size_t size = sizeof(buffer);
	volatile long sum = 0;

	for (int i = 0; i < 4000; i++)
		sum += read(zero, buffer, size); /* in the kernel */
	for (int i = 0; i < 8000; i++)
		sum += memchr(buffer, 1, size) != NULL; /* in libc */
	return sum == 0;
}
