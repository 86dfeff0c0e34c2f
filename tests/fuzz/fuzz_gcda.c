/* A .gcda file and then its .gcno, which starts at its magic number. */
#include "tests/fuzz/common.h"
#include "tools/read/gcov_files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
	const uint8_t *split = memmem(data, size_bytes, "oncg", 4) ?: data;
	/* A copy, so that reading past its end is seen. */
	g_autoptr(GBytes) gcda = g_bytes_new(data, (size_t)(split - data));
	g_autoptr(GBytes) gcno = g_bytes_new_static(split, size_bytes - (size_t)(split - data));
	g_autoptr(GError) error = nullptr;
	g_auto(Gcno) notes = {};
	g_auto(GcovCounts) counts = {};
	bool read;

	if (!gcno_read(&notes, gcno, "notes", nullptr))
		return 0;
	gcov_counts_init(&counts, notes.graph);
	read = gcda_add(&counts, &notes, gcda, 1, "input", &error);
	fuzz_check_verdict(read, error);
	if (read)
		fuzz_count(notes.graph, counts.counters);
	return 0;
}
