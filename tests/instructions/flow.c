/* Each way in which compiled code passes control. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline))

static volatile int sink, rounds = 1000;
static jmp_buf back;
int library_work(int);

APART __attribute__((cold)) void rare(int n) { sink += n; }
APART static int twice(int n) { return 2 * n + sink; }
APART static int thrice(int n) { return 3 * n + sink; }
int (*volatile pointer)(int) = thrice;
int never_called(int n) { return n > 3 ? twice(n) : 0; }

APART int table(int n)
{
	switch (n % 9) {
	case 0: return twice(n);
	case 1: sink++; /* fall through */
	case 2: return sink * 7;
	case 3: return pointer(n);
	case 4: sink ^= n; break;
	case 6: sink -= 3; break;
	case 7: return sink / 5;
	}
	return 1;
}

APART int threaded(const char *code)
{
	static void *const labels[] = { &&stop, &&add, &&shift };
	int value = 1;
	goto *labels[*code++ - '0'];
add:	value += sink;
	goto *labels[*code++ - '0'];
shift:	value >>= 1;
	goto *labels[*code++ - '0'];
stop:	return value;
}

APART int with_cold_part(int n)
{
	if (n % 97 == 0) {
		rare(n);
		rare(sink & 7);
	}
	return n & 1 ? twice(n) : n;
}

APART int odd(int n);
APART int even(int n) { return n ? odd(n - 1) : 1; }
APART int odd(int n) { return n ? even(n - 1) : 0; }
APART static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
APART static void leap(int n) { if (n % 3 == 0) longjmp(back, 1); sink++; }
APART static void land(int n) { if (setjmp(back)) sink--; else leap(n); }
APART static void leave(int n) { if (n) exit(0); }
static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

APART static double sum(int count, ...)
{
	va_list list;
	double total = 0;
	va_start(list, count);
	while (count--)
		total += va_arg(list, double);
	va_end(list);
	return total;
}

APART static int repeated(int n)
{
	struct { int cells[100]; } block = { { 0 } };
	char varying[n % 50 + 1];
	memset(varying, n, sizeof(varying));
	block.cells[n % 100] = varying[n % 50];
	block.cells[3] = 9;
	qsort(block.cells, 8, sizeof(int), order);
	return block.cells[7];
}

int main(void)
{
	long total = 0;
	for (int i = 0; i < rounds; i++) {
		sink &= 1023;
		total += table(i);
		total += threaded(i % 4 ? "12110" : "20");
		total += with_cold_part(i);
		total += even(i % 7) + fibonacci(i % 9) + repeated(i) + (long)sum(2, 1.5, 1.0 * i);
		total += library_work(i);
		land(i);
	}
	printf("%ld\n", total);
	leave(rounds);
	return 1;
}
