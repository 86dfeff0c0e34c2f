/* Preprocessed C, through the source pass. */
#include "tests/fuzz/common.h"
#include "instrument/source/annotate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
	static const char *const dialects[] = { nullptr, "c89", "c11", "gnu2x" };
	struct unit_settings settings = fuzz_settings(size_bytes);
	struct source_settings source = { dialects[size_bytes / 16 % 4], size_bytes & 2 };
	g_autoptr(GError) error = nullptr;
	g_autoptr(GString) annotated =
		source_annotate((const char *)data, size_bytes, &settings, &source, &error);

	fuzz_check_verdict(annotated, error);
	return 0;
}
