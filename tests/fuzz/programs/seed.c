/* The program whose files the fuzzers start from. It includes nothing, so that they stay small. */
long clock(void);

static volatile int sink;

static int pick(int n)
{
	switch (n % 6) {
	case 0: return sink;
	case 1: sink++; /* fall through */
	case 2: return n > 3 && sink ? n : -n;
	case 3: sink ^= n; break;
	case 4: sink -= 7; break;
	default: sink *= 0;
	}
	return 0;
}

int jump(int n)
{
	static void *const labels[] = { &&even, &&odd };
	_Alignas(64) volatile char aligned[n + 1];

	aligned[n] = 1;
	goto *labels[n & 1];
even:
	__asm__ volatile("nop");
odd:
	return aligned[n] + (n ? jump(n - 1) : 0);
}

int main(void)
{
	while (clock() < 40000)
		for (int i = 0; i < 1000; i++) sink = pick(i) + jump(i % 3);
	return 0;
}
