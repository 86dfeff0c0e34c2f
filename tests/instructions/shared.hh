/* Both files get a copy of these, and the linker keeps one. */
extern volatile int sink;
struct Guard { ~Guard() { sink = sink + 1; } };
template <class T> __attribute__((noinline)) T checked(T n)
{
	Guard guard;
	if (n % 7 == 0)
		throw n;
	return n % 2 ? n : sink;
}
int other(int n);
