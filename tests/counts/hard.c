/* Control flow that line counts are easily wrong about. Its layout is part of the test. */
// clang-format off
#include "shared.h"

#include <setjmp.h>
#include <stdlib.h>

#define TWINS(a, b) static int a(int x) { return x > 2 ? x : -x; } static int b(int x) { while (x > 3) x /= 2; return x; }
TWINS(left, right)

static jmp_buf back;
static volatile int sink;

/* clang's counters do not add up after a longjmp, and llvm-cov's counts are then arbitrary. */
#if defined(__clang__) && !defined(JUMP)
#define longjmp(to, value) sink++
#endif
static void maybe_jump(int i) { if (i % 7 == 3) longjmp(back, 1); }

static int interpret(const char *code)
{
	static void *const labels[] = { &&add, &&twice, &&stop };
	int value = 0;

	goto *labels[*code++];
add:	value++; goto *labels[*code++];
twice:	value *= 2;
	goto *labels[*code++];
stop:	return value;
}

static void duff(int count)
{
	int turns = (count + 3) / 4;

	switch (count % 4) {
	case 0: do { sink++;
	case 3: sink++; case 2: sink++;
	case 1: sink++;
		} while (--turns > 0);
	}
}

static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

static void leave(int now)
{
	if (now)
		exit(0);
	sink++;
}

int main(void)
{
	for (int i = 0; i < 9; i++) for (int j = 0; j < i; j++) { if (j & 1) continue; for (int k = j; k; k--) sink++; }
	for (volatile int i = 0; i < 30; i++) {
		if (!setjmp(back))
			maybe_jump(i);
		else
			sink--;
		duff(i + 1);
		sink += i > 3 &&
			(clamp(i - 9) > 2 ||
			 other(i) == 4) ?
			left(i) :
			right(i);
	}
	sink += interpret("\0\1\0\1\1\2") + fib(12);
	for (int i = 0; i < 9; i++)
		leave(i == 5);
	return 1;
}
