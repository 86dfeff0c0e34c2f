/* Assembly, through the assembly pass. */
#include "tests/fuzz/common.h"
#include "instrument/assembly/annotate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
	struct unit_settings settings = fuzz_settings(size_bytes);
	g_autofree char *text = g_malloc0(size_bytes + 1);
	g_autoptr(GError) error = nullptr;
	g_autoptr(GString) annotated = nullptr;

	/* The pass is promised that its only NUL is the last. */
	for (size_t i = 0; i < size_bytes; i++)
		text[i] = (char)(data[i] ? data[i] : ' ');
	annotated = assembly_annotate(text, size_bytes, &settings, &error);
	fuzz_check_verdict(annotated, error);
	return 0;
}
