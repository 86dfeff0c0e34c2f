/* Thread-local variables, whose instructions the linker matches byte for byte. */
__thread int seen;
static __thread int odd, even;

int library_step(int n) { return n % 5 ? seen++ : 0; }

int library_work(int n)
{
	if (n & 1)
		odd += library_step(n);
	else
		even++;
	return n % 3 ? odd + even : seen;
}
