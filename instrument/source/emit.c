/* Writes the counters into the text.
 *
 * A counter is one instruction of inline assembly that names no C object. So the compiler keeps it
 * exactly where it runs, and need not fear that it changes any of the program's memory.
 */
#include "instrument/source/unit.h"

#include <string.h>

struct emitter {
	struct unit *unit;
	const struct graph *graph;
	const char *symbol;
	GString *scratch;
};

/* `operand` is null to add one. */
static void append_asm(const struct emitter *emitter, GString *out, uint32_t counter,
		       const char *operand)
{
	size_t offset = counter * sizeof(uint64_t);

	g_string_append(out, "__asm__ __inline__ __volatile__(\"");
	if (emitter->unit->settings->intel_syntax)
		g_string_append_printf(out, "add qword ptr gs:[rip+%s+%zu],%s", emitter->symbol,
				       offset, operand ? "%0" : "1");
	else
		g_string_append_printf(out, "%s%%%%gs:%s+%zu(%%%%rip)",
				       operand ? "addq %0," : "incq ", emitter->symbol, offset);
	if (operand)
		g_string_append_printf(out, "\"::\"re\"((unsigned long)%s));", operand);
	else
		g_string_append(out, "\":);");
}

static uint32_t counter_of(const struct emitter *emitter, const struct edge *edge)
{
	return edge->arc == GRAPH_NONE ? GRAPH_NONE : graph_arc(emitter->graph, edge->arc)->counter;
}

static void append_statement(const struct emitter *emitter, const struct edge *edge)
{
	if (edge->loop)
		g_string_append_printf(emitter->scratch, "__lc%u++;", counter_of(emitter, edge));
	else
		append_asm(emitter, emitter->scratch, counter_of(emitter, edge), nullptr);
}

/* Appends an expression that counts the edge, if it has a counter, and then a comma. */
static void append_operand(const struct emitter *emitter, const struct edge *edge)
{
	if (counter_of(emitter, edge) == GRAPH_NONE)
		return;
	g_string_append(emitter->scratch, "(void)__extension__({");
	append_statement(emitter, edge);
	g_string_append(emitter->scratch, "}),");
}

/* Inserts what has been gathered, and then `text`. */
static void insert_at(const struct emitter *emitter, struct mark mark, const char *text)
{
	struct insertion insertion = { .mark = mark };

	g_string_append(emitter->scratch, text);
	insertion.text =
		g_string_chunk_insert(emitter->unit->tokens.strings, emitter->scratch->str);
	g_array_append_val(emitter->unit->insertions, insertion);
	g_string_truncate(emitter->scratch, 0);
}

/* `edges` are the true one and the false one. */
static void wrap_condition(const struct emitter *emitter, const struct edge *edges)
{
	if (edge_is_branchless(edges)) {
		insert_at(emitter, edges->open, "__extension__({_Bool __lc=!!(");
		g_string_append(emitter->scratch, ");");
		for (int i = 0; i < 2; i++)
			if (counter_of(emitter, &edges[i]) != GRAPH_NONE)
				append_asm(emitter, emitter->scratch,
					   counter_of(emitter, &edges[i]), i ? "!__lc" : "__lc");
		insert_at(emitter, edges->close, "__lc;})");
		return;
	}
	insert_at(emitter, edges->open, "((");
	g_string_append(emitter->scratch, ")?(");
	append_operand(emitter, &edges[0]);
	g_string_append(emitter->scratch, "1):(");
	append_operand(emitter, &edges[1]);
	insert_at(emitter, edges->close, "0))");
}

static void emit_edge(const struct emitter *emitter, const struct edge *edge)
{
	bool counted = counter_of(emitter, edge) != GRAPH_NONE;

	if (edge->kind == SITE_TRUE && (counted || counter_of(emitter, edge + 1) != GRAPH_NONE)) {
		wrap_condition(emitter, edge);
	} else if (edge->kind == SITE_STATEMENT && counted) {
		g_string_append_c(emitter->scratch, ' ');
		append_statement(emitter, edge);
		insert_at(emitter, edge->open, "");
	} else if (edge->kind == SITE_OPERAND && counted) {
		g_string_append_c(emitter->scratch, '(');
		append_operand(emitter, edge);
		insert_at(emitter, edge->open, "");
		insert_at(emitter, edge->close, ")");
	}
}

/* Declares the variables of the loop whose edges start at `first`, and saves them after it. */
static void wrap_loop(const struct emitter *emitter, const struct body *body,
		      const struct edge *first)
{
	const struct loop *loop = &g_array_index(body->loops, struct loop, first->loop - 1);
	const struct edge *end = &g_array_index(body->edges, struct edge, body->edges->len);
	g_autoptr(GString) saving = g_string_new(nullptr);

	g_string_append_c(emitter->scratch, '{');
	for (const struct edge *edge = first; edge < end && edge->loop == first->loop; edge++) {
		uint32_t counter = counter_of(emitter, edge);
		char name[24];

		if (counter == GRAPH_NONE)
			continue;
		g_snprintf(name, sizeof(name), "__lc%u", counter);
		g_string_append_printf(emitter->scratch, "unsigned %s%s=0;",
				       loop->is_short ? "" : "long ", name);
		append_asm(emitter, saving, counter, name);
	}
	insert_at(emitter, loop->open, "");
	insert_at(emitter, loop->close, g_string_append_c(saving, '}')->str);
}

static int compare_insertions(const void *left, const void *right)
{
	const struct mark *a = left, *b = right;

	return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset) :
					(a->order > b->order) - (a->order < b->order);
}

static void append_notes(const struct emitter *emitter, GString *out)
{
	g_autoptr(GString) assembly = g_string_new(nullptr);

	notes_write(assembly, emitter->graph, emitter->unit->settings, emitter->symbol);
	/* Marked as a system header, where a string may be as long as it likes. */
	g_string_append(out, "\n# 1 \"<linecost>\" 3\n__asm__(\"");
	for (const char *at = assembly->str; *at; at++) {
		if (*at == '\\' || *at == '"')
			g_string_append_c(out, '\\');
		if (*at == '\n')
			g_string_append(out, "\\n\"\n\"");
		else
			g_string_append_c(out, *at);
	}
	g_string_append(out, "\");\n");
}

GString *unit_emit(struct unit *unit, const struct graph *graph, size_t size_bytes)
{
	const char *text = unit->tokens.text;
	g_autofree char *symbol = notes_counters_symbol(unit->settings, text, size_bytes);
	g_autoptr(GString) scratch = g_string_new(nullptr);
	struct emitter emitter = { unit, graph, symbol, scratch };
	GString *out = g_string_sized_new(2 * size_bytes);
	uint32_t done = 0;

	for (unsigned i = 0; i < unit->bodies->len; i++) {
		const struct body *body = unit->bodies->pdata[i];
		uint32_t loop = 0;

		EACH_VALUE(edge, edge, body->edges) {
			if (edge->loop && edge->loop != loop)
				wrap_loop(&emitter, body, edge);
			loop = edge->loop;
			emit_edge(&emitter, edge);
		}
	}
	g_array_sort(unit->insertions, compare_insertions);
	EACH_VALUE(insertion, insertion, unit->insertions) {
		if (insertion->mark.offset > done)
			g_string_append_len(out, text + done, insertion->mark.offset - done);
		g_string_append(out, insertion->text);
		done = MAX(done, insertion->mark.offset + insertion->replaces);
	}
	g_string_append_len(out, text + done, (gssize)(size_bytes - done));
	if (graph->functions->len)
		append_notes(&emitter, out);
	return out;
}
