/* A flow graph: blocks joined by arcs, some arcs counted, and blocks tied to source lines. */
#include "instrument/graph.h"

struct graph *graph_new(void)
{
	struct graph *graph = g_new0(struct graph, 1);

	graph->strings = g_string_chunk_new(4096);
	graph->files = g_ptr_array_new();
	graph->file_numbers = g_hash_table_new(g_str_hash, g_str_equal);
	graph->functions = g_array_new(false, false, sizeof(struct graph_function));
	graph->arcs = g_array_new(false, false, sizeof(struct graph_arc));
	graph->places = g_array_new(false, false, sizeof(struct graph_place));
	graph->calls = g_array_new(false, false, sizeof(struct graph_call));
	graph->spans = g_array_new(false, false, sizeof(struct graph_span));
	graph->uncounted = g_ptr_array_new();
	return graph;
}

void graph_free(struct graph *graph)
{
	g_string_chunk_free(graph->strings);
	g_ptr_array_unref(graph->files);
	g_hash_table_unref(graph->file_numbers);
	g_array_unref(graph->functions);
	g_array_unref(graph->arcs);
	g_array_unref(graph->places);
	g_array_unref(graph->calls);
	g_array_unref(graph->spans);
	g_ptr_array_unref(graph->uncounted);
	g_free(graph);
}

uint32_t graph_file(struct graph *graph, const char *path)
{
	void *number;
	char *copy;

	if (g_hash_table_lookup_extended(graph->file_numbers, path, nullptr, &number))
		return GPOINTER_TO_UINT(number);
	copy = g_string_chunk_insert(graph->strings, path);
	g_hash_table_insert(graph->file_numbers, copy, GUINT_TO_POINTER(graph->files->len));
	g_ptr_array_add(graph->files, copy);
	return graph->files->len - 1;
}

struct graph_function *graph_add_function(struct graph *graph, const char *symbol, uint32_t file,
					  uint32_t line)
{
	struct graph_function function = {
		.symbol = g_string_chunk_insert(graph->strings, symbol),
		.file = file,
		.line = line,
		.end_line = line,
		.first_block = graph->blocks,
		.first_place = graph->places->len,
		.first_counter = graph->counters,
	};

	graph->blocks += 2;
	g_array_append_val(graph->functions, function);
	return graph_function(graph, graph->functions->len - 1);
}

void graph_exits_init(struct graph_exits *exits, const struct graph *graph)
{
	uint32_t *first = g_new0(uint32_t, (size_t)graph->blocks + 2);

	exits->first = first;
	exits->numbers = g_new(uint32_t, (size_t)graph->arcs->len + 1); /* never null */
	for (uint32_t i = 0; i < graph->arcs->len; i++)
		first[graph_arc(graph, i)->from + 2]++;
	for (uint32_t block = 0; block < graph->blocks; block++)
		first[block + 2] += first[block + 1];
	for (uint32_t i = 0; i < graph->arcs->len; i++)
		exits->numbers[first[graph_arc(graph, i)->from + 1]++] = i;
}

void graph_exits_clear(struct graph_exits *exits)
{
	g_free(exits->first);
	g_free(exits->numbers);
}
