// Functions that debug information and gcov's notes name differently.
#include "spin.h"

#include <algorithm>
#include <vector>

static void file_local(int)
{
	SPIN(30);
}

static void file_local(double)
{
	SPIN(30);
}

template <typename F> static void call(F function)
{
	SPIN(30);
	function();
}

namespace
{
template <typename T> struct Holder {
	void hold()
	{
		SPIN(30);
	}
};

struct Hidden {
	Hidden()
	{
		SPIN(30);
	}
	~Hidden()
	{
		SPIN(30);
	}
};
} // namespace

struct Open {
	explicit Open(int)
	{
		SPIN(30);
	}
};

template <typename T> static void generic(T)
{
	SPIN(30);
}

int main(int argc, char **)
{
	auto lambda = [](int) { SPIN(30); };
	auto another = [] { SPIN(30); };
	std::vector<int> numbers(300000);
	Hidden hidden;
	Open open(argc);

	file_local(argc);
	file_local(1.5);
	generic(1L);
	generic(1UL);
	Holder<short>().hold();
	Holder<const char *>().hold();
	lambda(argc);
	call(another);
	std::generate(numbers.begin(), numbers.end(), rand);
	std::sort(numbers.begin(), numbers.end()); // in a header
}
