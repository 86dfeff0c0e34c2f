// Templates, exceptions, lambdas, and functions that the compiler makes up.
#include "generic.h"

#include <vector>

struct Base {
	virtual ~Base() = default;
	virtual int weight() const = 0;
};

struct Box : virtual Base {
	std::vector<int> items{ 1, 2 };
	explicit Box(int size)
	{
		if (size % 5 == 4)
			throw size;
		items.resize(size);
	}
	int weight() const override
	{
		return (int)items.size();
	}
};

static Box global(3);

int main()
{
	long sum = 0;
	auto add = [&](auto value) { sum += value > 2 ? value : 1; };

	for (int i = 0; i < 20; i++) {
		try {
			static Box once(2);
			Base *box = new Box(i);

			add(box->weight() + other(i));
			add(largest<long>(i, 7) + largest(i, 9) + halve(i));
			delete box;
		} catch (int size) {
			sum -= size;
		}
	}
	return sum == 0;
}
