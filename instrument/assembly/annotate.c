/* The assembly pass: adds counters to a compiler's finished assembly. */
#include "instrument/assembly/annotate.h"

#include "instrument/assembly/blocks.h"

struct emitter {
	const struct building *building;
	const char *symbol;
	GString *out;
	uint32_t copied; /* bytes of the text */
	uint32_t next_span;
};

static void copy_to(struct emitter *emitter, uint32_t offset)
{
	g_string_append_len(emitter->out, emitter->building->listing->text + emitter->copied,
			    offset - emitter->copied);
	emitter->copied = offset;
}

/* Copies the text up to `offset`, labelling the spans that start before it. */
static void advance(struct emitter *emitter, uint32_t offset)
{
	const GArray *starts = emitter->building->span_starts;

	for (; emitter->next_span < starts->len; emitter->next_span++) {
		uint32_t start =
			g_array_index(starts, struct span_start, emitter->next_span).offset;

		if (start >= offset)
			break;
		copy_to(emitter, start);
		g_string_append_printf(emitter->out, SPAN_LABEL "%u:\t", emitter->next_span);
	}
	copy_to(emitter, offset);
}

#define DETOUR_LABEL ".Llinecost_detour%u"

/* Either a counter, or the operand of a branch that now leads to one. */
struct edit {
	uint32_t offset, counter;
	const struct point *point;
	bool is_operand;
};

static int compare_edits(const void *left, const void *right)
{
	const struct edit *a = left, *b = right;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

static void apply(struct emitter *emitter, const struct edit *edit)
{
	const struct point *point = edit->point;

	advance(emitter, edit->offset);
	if (edit->is_operand) {
		g_string_append_printf(emitter->out, DETOUR_LABEL " ", edit->counter);
		emitter->copied = point->branch->end;
		return;
	}
	if (point->branch)
		g_string_append_printf(emitter->out, "\n" DETOUR_LABEL ":", edit->counter);
	cpu_append_counter(emitter->out, emitter->symbol, edit->counter, point->keep_flags,
			   point->frame_on_stack);
	if (point->branch)
		cpu_append_jump(emitter->out, point->branch->target->name);
}

static void emit_counters(struct emitter *emitter, const struct graph *graph)
{
	g_autoptr(GArray) edits = g_array_new(false, false, sizeof(struct edit));

	for (uint32_t i = 0; i < graph->arcs->len; i++) {
		const struct point *point =
			&g_array_index(emitter->building->points, struct point, i);
		uint32_t counter = graph_arc(graph, i)->counter;

		if (counter != GRAPH_NONE)
			g_array_append_vals(
				edits, &(struct edit){ point->offset, counter, point, false }, 1);
		if (counter != GRAPH_NONE && point->branch)
			g_array_append_vals(
				edits,
				&(struct edit){ point->branch->operand, counter, point, true }, 1);
	}
	g_array_sort(edits, compare_edits);
	for (unsigned i = 0; i < edits->len; i++)
		apply(emitter, &g_array_index(edits, struct edit, i));
}

static GString *emit(const struct building *building, size_t size_bytes,
		     const struct unit_settings *settings)
{
	g_autofree char *symbol =
		notes_counters_symbol(settings, building->listing->text, size_bytes);
	struct emitter emitter = { building, symbol,
				   g_string_sized_new(size_bytes + size_bytes / 2), 0, 0 };
	g_autofree bool *new_parts = g_new(bool, building->span_starts->len + 1);

	emit_counters(&emitter, building->graph);
	advance(&emitter, (uint32_t)size_bytes);
	for (unsigned i = 0; i < building->span_starts->len; i++)
		new_parts[i] = g_array_index(building->span_starts, struct span_start, i).new_part;
	if (building->graph->functions->len || building->graph->uncounted->len) {
		notes_write(g_string_append_c(emitter.out, '\n'), building->graph, settings,
			    symbol);
		notes_write_addresses(emitter.out, new_parts, building->span_starts->len, symbol);
	}
	return emitter.out;
}

GString *assembly_annotate(const char *text, size_t size_bytes,
			   const struct unit_settings *settings, GError **error)
{
	g_autoptr(Graph) graph = graph_new();
	g_autoptr(GArray) hints = g_array_new(false, false, sizeof(struct arc_hint));
	g_autoptr(GArray) points = g_array_new(false, false, sizeof(struct point));
	g_autoptr(GArray) starts = g_array_new(false, false, sizeof(struct span_start));
	struct listing listing;
	struct building building = { &listing, graph, hints, points, starts };
	GString *annotated = nullptr;

	graph->directory = settings->directory;
	graph->origin = GRAPH_FROM_ASSEMBLY;
	graph->lacks_runs = settings->optimised;
	graph_file(graph, "<unknown>"); /* for instructions that have no line */
	if (listing_read(&listing, text, size_bytes, graph, error)) {
		blocks_build(&building, settings->everywhere);
		if (placement_choose(graph, (const struct arc_hint *)hints->data,
				     settings->everywhere) == GRAPH_NONE)
			annotated = emit(&building, size_bytes, settings);
		else
			g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
				    "it has a path that no counter can reach");
	}
	listing_clear(&listing);
	return annotated;
}
