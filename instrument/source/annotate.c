/* The source pass: adds counters to preprocessed C. */
#include "instrument/source/annotate.h"

#include "instrument/source/unit.h"

static void body_free(void *data)
{
	struct body *body = data;
	GArray *arrays[] = { body->blocks, body->edges, body->calls, body->loops, body->places };

	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		g_array_unref(arrays[i]);
	g_ptr_array_unref(body->uses);
	g_free(body);
}

GString *source_annotate(const char *text, size_t size_bytes, const struct unit_settings *settings,
			 const struct source_settings *source, GError **error)
{
	g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(body_free);
	g_autoptr(GPtrArray) callees = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) insertions = g_array_new(false, false, sizeof(struct insertion));
	struct unit unit = {
		settings, source->interposable, { 0 }, bodies, callees, insertions, 0
	};
	g_autoptr(Graph) graph = nullptr;
	GString *annotated = nullptr;

	if (tokens_init(&unit.tokens, text, size_bytes, source->dialect, error) &&
	    unit_parse(&unit, error)) {
		unit_study_calls(&unit);
		graph = unit_lower(&unit, error);
	}
	if (graph)
		annotated = unit_emit(&unit, graph, size_bytes);
	tokens_clear(&unit.tokens);
	return annotated;
}
