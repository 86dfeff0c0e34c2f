/* The runtime's one lock. Signal-safe. */
#include "lock.h"

#include "sys.h"

#include <linux/futex.h>

enum { FREE, HELD, WANTED };

static int state;
static uint64_t holder_mask;

void lock_take(void)
{
	uint64_t mask = sys_block_signals();
	int expected = FREE;

	if (!swap_if(&state, &expected, HELD))
		while (exchange(&state, WANTED) != FREE)
			sys(futex, &state, FUTEX_WAIT_PRIVATE, WANTED, 0);
	holder_mask = mask;
}

void lock_release(void)
{
	uint64_t mask = holder_mask;

	if (exchange(&state, FREE) == WANTED)
		sys(futex, &state, FUTEX_WAKE_PRIVATE, 1);
	sys_restore_signals(mask);
}
