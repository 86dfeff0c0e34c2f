/* A section of notes, through the solver; and the same bytes as a table of addresses. */
#include "tests/fuzz/common.h"

static void count_span(void *spans, uint64_t, uint32_t, uint64_t)
{
	++*(size_t *)spans;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
	enum notes_result result = NOTES_READ;
	size_t spans = 0;

	for (size_t at = 0; result == NOTES_READ;) {
		g_autoptr(Graph) graph = nullptr;
		int64_t counters_offset;

		result = notes_read((const char *)data, size_bytes, &at, &graph, &counters_offset);
		g_assert((result == NOTES_READ) == (graph != nullptr) && at <= size_bytes);
		if (graph)
			fuzz_count(graph, nullptr);
	}
	notes_read_addresses((const char *)data, size_bytes, count_span, &spans);
	g_assert(spans <= size_bytes / sizeof(uint32_t));
	return 0;
}
