/* A .gcno file, through the solver and into a profile. */
#include "tests/fuzz/common.h"
#include "tools/read/gcov_files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
	g_autoptr(GBytes) bytes = g_bytes_new_static(data, size_bytes);
	g_autoptr(GError) error = nullptr;
	g_auto(Gcno) notes = {};
	bool read = gcno_read(&notes, bytes, "input", &error);

	fuzz_check_verdict(read, error);
	if (read)
		fuzz_count(notes.graph, nullptr);
	return 0;
}
