/* A recording, added to a pile as a finished run and as a running one, and then walked. */
#include "tests/fuzz/common.h"
#include "tools/read/pile.h"

static void *visit(void *sum, void *caller, const struct recording_node *node)
{
	if (frame_module(node->key) == FRAME_MODULE_TALLY)
		*(uint64_t *)sum += ((const struct recording_tally *)node)->samples;
	return caller;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
	g_autoptr(GBytes) bytes = g_bytes_new_static(data, size_bytes);
	g_auto(Pile) pile;
	uint64_t samples = 0;

	pile_init(&pile);
	for (int running = 0; running < 2; running++) {
		g_autoptr(GError) error = nullptr;
		bool added = pile_add(&pile, bytes, running, "input", &error);

		fuzz_check_verdict(added, error);
	}
	/* Whatever went in, the sum is sound, and no larger than its parts can explain. */
	g_assert(pile_walk(&pile.arena, nullptr, visit, &samples));
	g_assert(!pile.arena.header || arena_used_bytes(&pile.arena) < 1024 * size_bytes);
	for (enum recording_record_type type = RECORD_MODULE; type <= RECORD_BLOCK; type++)
		g_ptr_array_unref(pile_records(&pile.arena, type));
	return 0;
}
