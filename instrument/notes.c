/* Notes: an object file's graph, carried inside that file.
 *
 * One function, `transfer`, describes the format for both directions, so they cannot drift apart.
 */
#include "instrument/notes.h"

#include <string.h>

enum { NOTES_MAGIC = 0x746e636c /* "lcnt" */, BYTES_PER_LINE = 2048 };

struct header {
	uint32_t magic, version, size_bytes;
	int32_t counters, runtime; /* each from its own address */
};

struct stream {
	GString *out; /* null when reading */
	const struct unit_settings *settings;
	const uint8_t *at, *end;
	bool damaged;
	struct graph *graph;
};

static void number(struct stream *stream, uint32_t *value)
{
	uint32_t rest = *value;

	if (stream->out) {
		for (; rest >= 0x80; rest >>= 7)
			g_string_append_c(stream->out, (char)(rest | 0x80));
		g_string_append_c(stream->out, (char)rest);
		return;
	}
	*value = 0;
	for (int shift = 0; shift < 32 && stream->at < stream->end; shift += 7) {
		*value |= (uint32_t)(*stream->at & 0x7f) << shift;
		if (!(*stream->at++ & 0x80))
			return;
	}
	stream->damaged = true;
}

static void below(struct stream *stream, uint32_t *value, uint32_t limit)
{
	number(stream, value);
	stream->damaged |= *value >= limit;
}

/* Stored as the difference from *previous, with the sign in the lowest bit. */
static void near(struct stream *stream, uint32_t *value, uint32_t *previous, uint32_t limit)
{
	uint32_t step = *value - *previous, folded = step << 1 ^ -(step >> 31);

	number(stream, &folded);
	*previous = *value = *previous + (folded >> 1 ^ -(folded & 1));
	stream->damaged |= *value >= limit;
}

/* GRAPH_NONE is stored as 0. */
static void optional(struct stream *stream, uint32_t *value, uint32_t limit)
{
	uint32_t stored = *value + 1;

	number(stream, &stored);
	*value = stored - 1;
	stream->damaged |= stored > limit;
}

/* Each item takes a byte at least, so a length that lies is refused before anything is allocated.
 */
static void length(struct stream *stream, uint32_t *count)
{
	number(stream, count);
	stream->damaged |= !stream->out && *count > (size_t)(stream->end - stream->at);
	if (stream->damaged)
		*count = 0;
}

static void string(struct stream *stream, const char **text)
{
	uint32_t count = stream->out ? (uint32_t)strlen(*text) : 0;

	length(stream, &count);
	if (stream->out) {
		g_string_append(stream->out, *text);
		return;
	}
	*text = g_string_chunk_insert_len(stream->graph->strings, (const char *)stream->at, count);
	stream->at += count;
}

/* As in debug information, the last -ffile-prefix-map that fits applies. */
static void path(struct stream *stream, const char **text)
{
	const GPtrArray *maps = stream->out ? stream->settings->prefix_maps : nullptr;

	for (unsigned i = maps ? maps->len : 0; i--;) {
		const char *map = maps->pdata[i], *equals = strrchr(map, '=');

		if (equals && strncmp(*text, map, (size_t)(equals - map)) == 0) {
			g_autofree char *mapped =
				g_strconcat(equals + 1, *text + (equals - map), nullptr);

			string(stream, &(const char *){ mapped });
			return;
		}
	}
	string(stream, text);
}

static uint32_t array(struct stream *stream, GArray *items)
{
	uint32_t count = items->len;

	length(stream, &count);
	if (!stream->out) {
		g_array_set_size(items, count);
		if (count)
			memset(items->data, 0, (size_t)count * g_array_get_element_size(items));
	}
	return count;
}

static void transfer_files(struct stream *stream, struct graph *graph)
{
	uint32_t count = graph->files->len;

	path(stream, &graph->directory);
	length(stream, &count);
	g_ptr_array_set_size(graph->files, (int)count);
	for (uint32_t i = 0; i < count; i++)
		path(stream, (const char **)&graph->files->pdata[i]);
}

static void transfer_functions(struct stream *stream, struct graph *graph)
{
	uint32_t line = 0, block = 0, place = 0;

	for (uint32_t i = 0, count = array(stream, graph->functions); i < count; i++) {
		struct graph_function *function = graph_function(graph, i);

		string(stream, &function->symbol);
		below(stream, &function->file, graph->files->len);
		near(stream, &function->line, &line, UINT32_MAX);
		near(stream, &function->end_line, &line, UINT32_MAX);
		below(stream, &function->artificial, 2);
		near(stream, &function->first_block, &block, MAX(graph->blocks, 1) - 1);
		near(stream, &function->first_place, &place, UINT32_MAX);
		stream->damaged |= i > 0 ? block < function[-1].first_block + 2 ||
						   place < function[-1].first_place :
					   block != 0;
	}
	stream->damaged |= graph->blocks && !graph->functions->len;
}

static void transfer_arcs(struct stream *stream, struct graph *graph)
{
	uint32_t block = 0, counter = 0, counters = 0, needed = 0;

	for (uint32_t i = 0, count = array(stream, graph->arcs); i < count; i++) {
		struct graph_arc *arc = graph_arc(graph, i);
		uint32_t flags = arc->flags << 1 | (arc->counter != GRAPH_NONE), from;

		near(stream, &arc->from, &block, graph->blocks);
		from = block;
		near(stream, &arc->to, &from, graph->blocks);
		number(stream, &flags);
		arc->flags = flags >> 1;
		if (!(flags & 1)) {
			arc->counter = GRAPH_NONE;
			continue;
		}
		near(stream, &arc->counter, &counter, count);
		needed = MAX(needed, counter + 1);
		counters++;
	}
	stream->damaged |= needed > counters;
	graph->counters = counters;
}

static void transfer_place(struct stream *stream, struct graph_place *place,
			   struct graph_place *last)
{
	near(stream, &place->block, &last->block, stream->graph->blocks);
	near(stream, &place->file, &last->file, stream->graph->files->len);
	near(stream, &place->line, &last->line, UINT32_MAX);
	number(stream, &place->flags);
}

static void transfer_spans(struct stream *stream, struct graph *graph)
{
	uint32_t block = 0, count = graph->uncounted->len;

	below(stream, &graph->lacks_runs, 2);
	length(stream, &count);
	g_ptr_array_set_size(graph->uncounted, (int)count);
	for (uint32_t i = 0; i < count; i++)
		string(stream, (const char **)&graph->uncounted->pdata[i]);
	count = array(stream, graph->spans);
	for (uint32_t i = 0; i < count; i++) {
		struct graph_span *span = &g_array_index(graph->spans, struct graph_span, i);

		near(stream, &span->block, &block, graph->blocks);
		number(stream, &span->instructions);
	}
}

static void transfer(struct stream *stream, struct graph *graph)
{
	struct graph_place last = {};

	stream->graph = graph;
	below(stream, &graph->origin, GRAPH_FROM_CLANG + 1);
	transfer_files(stream, graph);
	number(stream, &graph->blocks);
	transfer_functions(stream, graph);
	transfer_arcs(stream, graph);
	stream->damaged |= graph->blocks > 2 * ((size_t)graph->arcs->len + graph->functions->len);
	for (uint32_t i = 0, count = array(stream, graph->places); i < count; i++)
		transfer_place(stream, graph_place(graph, i), &last);
	for (uint32_t i = 0; i < graph->functions->len; i++)
		stream->damaged |= graph_function(graph, i)->first_place > graph->places->len;
	for (uint32_t i = 0, count = array(stream, graph->calls); i < count; i++) {
		struct graph_call *call = graph_call(graph, i);

		transfer_place(stream, &call->place, &last);
		optional(stream, &call->function, graph->functions->len);
		if (call->function == GRAPH_NONE)
			string(stream, &call->symbol);
		else if (!stream->damaged)
			call->symbol = graph_function(graph, call->function)->symbol;
	}
	transfer_spans(stream, graph);
}

char *notes_counters_symbol(const struct unit_settings *settings, const char *text,
			    size_t size_bytes)
{
	g_autoptr(GChecksum) sum = nullptr;

	if (!settings->for_lto)
		return g_strdup("linecost.counters");
	/* Link-time optimisation moves code between objects, so the name must be global. */
	sum = g_checksum_new(G_CHECKSUM_MD5);
	g_checksum_update(sum, (const guchar *)settings->directory, -1);
	g_checksum_update(sum, (const guchar *)settings->output, -1);
	g_checksum_update(sum, (const guchar *)text, (gssize)size_bytes);
	return g_strdup_printf("linecost.counters.%.16s", g_checksum_get_string(sum));
}

static void write_bytes(GString *out, const GString *bytes)
{
	for (size_t i = 0; i < bytes->len; i++) {
		unsigned char byte = (unsigned char)bytes->str[i];

		if (i % BYTES_PER_LINE == 0)
			g_string_append(out, "\t.ascii \"");
		if (g_ascii_isalpha(byte)) {
			g_string_append_c(out, (char)byte);
		} else {
			g_string_append_c(out, '\\');
			for (int shift = byte >= 64 ? 6 : byte >= 8 ? 3 : 0; shift >= 0; shift -= 3)
				g_string_append_c(out, (char)('0' + (byte >> shift & 7)));
		}
		if ((i + 1) % BYTES_PER_LINE == 0 || i + 1 == bytes->len)
			g_string_append(out, "\"\n");
	}
}

void notes_write(GString *out, const struct graph *graph, const struct unit_settings *settings,
		 const char *symbol)
{
	g_autoptr(GString) bytes = g_string_new(nullptr);
	/* Under LTO the counters may follow the stub's, so they must end on a page themselves. */
	int alignment = settings->for_lto ? 4096 : 8;

	transfer(&(struct stream){ .out = bytes, .settings = settings }, (struct graph *)graph);
	g_string_append(out, "\t.pushsection " COUNTERS_SECTION ", \"aw\", @nobits\n");
	if (settings->for_lto)
		g_string_append_printf(out, "\t.globl %s\n\t.hidden %s\n", symbol, symbol);
	g_string_append_printf(out, "\t.balign %d\n%s:\n\t.zero %zu\n\t.balign %d\n\t.popsection\n",
			       alignment, symbol, MAX(graph->counters, 1) * sizeof(uint64_t),
			       alignment);
	/* R keeps it from --gc-sections. The last word makes a link without the runtime fail, with
	 * a name that says what to do: such code would fault in a program that has the runtime. */
	g_string_append_printf(out,
			       "\t.pushsection " NOTES_SECTION ", \"aR\", @progbits\n"
			       "\t.hidden link_with_linecost_cc\n"
			       "\t.long %d, %d, %zu, %s - ., link_with_linecost_cc - .\n",
			       NOTES_MAGIC, NOTES_VERSION, bytes->len, symbol);
	write_bytes(out, bytes);
	g_string_append(out, "\t.popsection\n");
}

enum notes_result notes_read(const char *section, size_t size_bytes, size_t *offset,
			     struct graph **graph, int64_t *counters_offset)
{
	struct stream stream = {};
	struct header header;

	if (*offset == size_bytes)
		return NOTES_END;
	if (size_bytes - *offset < sizeof(header))
		return NOTES_DAMAGED;
	memcpy(&header, section + *offset, sizeof(header));
	*counters_offset = (int64_t)(*offset + offsetof(struct header, counters)) + header.counters;
	*offset += sizeof(header);
	if (header.magic == NOTES_MAGIC && header.version > NOTES_VERSION)
		return NOTES_NEWER;
	if (header.magic != NOTES_MAGIC || header.size_bytes > size_bytes - *offset)
		return NOTES_DAMAGED;
	stream.at = (const uint8_t *)section + *offset;
	stream.end = stream.at + header.size_bytes;
	*offset += header.size_bytes;
	transfer(&stream, *graph = graph_new());
	if (stream.damaged)
		g_clear_pointer(graph, graph_free);
	return stream.damaged ? NOTES_DAMAGED : NOTES_READ;
}

void notes_write_addresses(GString *out, const bool *new_parts, uint32_t count, const char *symbol)
{
	g_string_append_printf(out,
			       "\t.section " ADDRESSES_SECTION
			       ", \"\", @progbits\n\t.long %d, %u\n\t.quad %s\n",
			       NOTES_VERSION, count, symbol);
	for (uint32_t i = 0; i < count; i++) {
		if (new_parts[i])
			g_string_append_printf(out, "\t.long -1\n\t.quad " SPAN_LABEL "%u\n", i);
		else
			g_string_append_printf(out, "\t.long " SPAN_LABEL "%u-" SPAN_LABEL "%u\n",
					       i, i - 1);
	}
}

static bool take(const char **at, const char *end, void *value, size_t size_bytes)
{
	if ((size_t)(end - *at) < size_bytes)
		return false;
	memcpy(value, *at, size_bytes);
	*at += size_bytes;
	return true;
}

void notes_read_addresses(const char *section, size_t size_bytes,
			  void (*found)(void *data, uint64_t counters, uint32_t span,
					uint64_t address),
			  void *data)
{
	const char *end = section ? section + size_bytes : nullptr;
	struct {
		uint32_t version, count;
		uint64_t counters;
	} header;

	while (take(&section, end, &header, sizeof(header)) && header.version == NOTES_VERSION) {
		uint64_t address = 0;
		uint32_t step;

		for (uint32_t i = 0; i < header.count && take(&section, end, &step, sizeof(step));
		     i++) {
			if (step == UINT32_MAX)
				take(&section, end, &address, sizeof(address));
			else if (address)
				address += step;
			/* Linkers leave 0, 1 or -1 for the code that they drop. */
			if (address + 1 <= 2)
				address = 0;
			found(data, header.counters, i, address);
		}
	}
}
