/* Unwinds from every instruction of a leaf in which no counter may touch the flags or the red zone. */
#include <signal.h>
#include <stdio.h>
#include <unwind.h>

static volatile int steps, lost;
int main(void);

static _Unwind_Reason_Code look_for_main(struct _Unwind_Context *context, void *found)
{
	*(int *)found |= _Unwind_GetRegionStart(context) == (_Unwind_Ptr)main;
	return _URC_NO_REASON;
}

static void on_step(int signal)
{
	int found = 0;
	_Unwind_Backtrace(look_for_main, &found);
	steps++;
	lost += !found;
}

__attribute__((noinline)) int leaf(int n)
{
	volatile int red_zone[24];
	int result, total = 0;
	char equal;
	for (int i = 0; i < 24; i++)
		red_zone[i] = i;
	__asm__("cmpl $2, %2; jl 1f; movl $10, %0; jmp 2f\n1: movl $20, %0\n2: sete %1"
		: "=&r"(result), "=&q"(equal) : "r"(n) : "cc");
	for (int i = 0; i < 24; i++)
		total += red_zone[i];
	return total + result + 100 * equal;
}

static void toggle_stepping(int signal, siginfo_t *info, void *context)
{
	((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] ^= 0x100;
}

int (*volatile call)(int) = leaf;

int main(void)
{
	struct sigaction toggle = { .sa_sigaction = toggle_stepping, .sa_flags = SA_SIGINFO };
	int results[4];
	signal(SIGTRAP, on_step);
	sigaction(SIGUSR1, &toggle, NULL);
	raise(SIGUSR1);
	for (int i = 0; i < 4; i++)
		results[i] = call(i);
	raise(SIGUSR1);
	printf("%d %d %d %d, stepped %d, lost %d\n", results[0], results[1], results[2], results[3], steps > 200, lost);
}
