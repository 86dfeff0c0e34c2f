/* Assembly with gcov's counters, as the pass that adopts them gets it. */
#include "tests/fuzz/common.h"
#include "instrument/assembly/adopt.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
	struct unit_settings settings = fuzz_settings(size_bytes);
	g_autofree char *text = g_strndup((const char *)data, size_bytes);
	g_autoptr(Graph) graph = graph_new();

	graph->directory = settings.directory;
	graph_add_function(graph, "f", graph_file(graph, "f.c"), 1)->counters = 1;
	for (graph->origin = GRAPH_FROM_GCC; graph->origin <= GRAPH_FROM_CLANG; graph->origin++) {
		g_autoptr(GError) error = nullptr;
		g_autoptr(GString) adopted = assembly_adopt(text, graph, "unit", &settings, &error);

		fuzz_check_verdict(adopted, error);
	}
	return 0;
}
