// Functions that debug information and gcov's notes name differently.
#include "spin.h"

#include <algorithm>
#include <vector>

static void file_local(int)
{
	SPIN(30);
}

namespace
{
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
	generic(argc);
	generic(1.5);
	lambda(argc);
	another();
	std::generate(numbers.begin(), numbers.end(), rand);
	std::sort(numbers.begin(), numbers.end()); // in a header
}
