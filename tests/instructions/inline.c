#include <stdio.h>

__attribute__((noinline)) int looping(int n)
{
	int total = 0;
	__asm__("1: addl %1, %0\n\tdecl %1\n\tjnz 1b" : "+r"(total), "+r"(n) : : "cc");
	return total;
}

__attribute__((noinline)) int jumping(int n)
{
	__asm__ goto("testl $3, %0; jz %l1" : : "r"(n) : "cc" : away);
	return 1;
away:	return n;
}

__attribute__((noinline)) int opaque(int n)
{
#ifdef OPAQUE
	__asm__(".rept 3\n\tincl %0\n\t.endr" : "+r"(n) : : "cc");
	__asm__ goto(".byte 0x90; testl $1, %0; jz %l1" : : "r"(n) : "cc" : away);
	return 1;
away:
#endif
	return n;
}

int main(void)
{
	int total = 0;
	for (int i = 1; i < 50; i++)
		total += looping(i) + jumping(i) + opaque(i);
	printf("%d\n", total);
}
