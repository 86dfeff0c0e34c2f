#include "shared.hh"
#include <cstdio>
#include <map>
#include <vector>
volatile int sink;
int main()
{
	std::map<int, std::vector<long>> seen;
	for (int i = 0; i < 300; i++) {
		try {
			Guard guard;
			seen[i % 11].push_back(other(i));
			seen[i % 5].push_back(checked(i) + checked(3L * i + 1));
		} catch (int) {
			sink = sink + 2;
		} catch (...) {
			sink = sink + 3;
		}
	}
	std::printf("%d %zu\n", sink, seen[3].size());
}
