#include "spin.h"

#include <coroutine>

struct task {
	struct promise_type {
		task get_return_object() { return {}; }
		std::suspend_never initial_suspend() { return {}; }
		std::suspend_never final_suspend() noexcept { return {}; }
		void return_void() {}
		void unhandled_exception() {}
	};
};

task work(int amount)
{
	SPIN(amount);
	co_return;
}

int main()
{
	work(60);
}
