/* Reads .gcno and .gcda files.
 *
 * Both are a header and then records of 32-bit words: a tag, a length and the contents. Lengths
 * count words before GCC 12, and bytes since. clang writes the format of GCC 4.8 or of GCC 11.
 */
#include "tools/read/gcov_files.h"

#include "tools/base/cursor.h"
#include "tools/base/fail.h"

#include <stdlib.h>

enum {
	NOTES_MAGIC = 0x67636e6f, /* "gcno" */
	DATA_MAGIC = 0x67636461,  /* "gcda" */
	TAG_FUNCTION = 0x01000000,
	TAG_BLOCKS = 0x01410000,
	TAG_ARCS = 0x01430000,
	TAG_LINES = 0x01450000,
	TAG_ARC_COUNTS = 0x01a10000,
	GCOV_ON_TREE = 1,
	GCOV_FAKE = 2,
	CLANG_OLD_VERSION = 4,
	OLDEST_GCC = 9,
	NEWEST_GCC = 16,
};
constexpr uint32_t TAG_OBJECT_SUMMARY = 0xa1000000U;
constexpr uint32_t TAG_PROGRAM_SUMMARY = 0xa3000000U;

struct gcov_file {
	struct cursor in;
	int version; /* GCC's major version */
	uint32_t stamp;
};

static bool cut_short(GError **error, const char *path, const char *remedy)
{
	return fail(error, "%s is cut short or damaged; %s", path, remedy);
}

static bool open_file(struct gcov_file *file, GBytes *bytes, uint32_t magic, const char *path,
		      const char *remedy, GError **error)
{
	uint32_t found, version;
	int first;

	file->in.overrun = false;
	file->in.at = g_bytes_get_data(bytes, &file->in.left);
	found = cursor_u32(&file->in);
	version = cursor_u32(&file->in);
	file->stamp = cursor_u32(&file->in);
	first = (int)(version >> 24);
	file->version =
		first < 'A' ? first - '0' : (first - 'A') * 10 + (int)(version >> 16 & 0xff) - '0';
	if (file->in.overrun)
		return cut_short(error, path, remedy);
	if (found == GUINT32_SWAP_LE_BE(magic))
		return fail(error, "%s comes from a big-endian machine; report on it there", path);
	if (found != magic)
		return fail(error, "%s is not a gcov file; %s", path, remedy);
	if (file->version > NEWEST_GCC)
		return fail(error,
			    "%s has the newer format of GCC %d, and this linecost reads up to GCC "
			    "%d; upgrade linecost",
			    path, file->version, NEWEST_GCC);
	if (file->version < OLDEST_GCC && file->version != CLANG_OLD_VERSION)
		return fail(error, "%s has the format of GCC %d; rebuild with GCC %d or later",
			    path, file->version, OLDEST_GCC);
	if (file->version >= 12)
		cursor_u32(&file->in); /* a checksum */
	return true;
}

static size_t to_bytes(const struct gcov_file *file, uint32_t length)
{
	return file->version >= 12 ? length : (size_t)length * sizeof(uint32_t);
}

/* Returns null for the empty string, which ends a list. */
static const char *read_string(const struct gcov_file *file, struct cursor *in)
{
	struct cursor text = cursor_take(in, to_bytes(file, cursor_u32(in)));

	if (text.left && text.at[text.left - 1] == '\0')
		return text.at;
	in->overrun |= text.left > 0;
	return nullptr;
}

struct notes_reader {
	struct gcov_file file;
	struct gcno *notes;
	struct graph *graph;
	struct graph_function *function;
	const char *last_path;
	uint32_t last_file;
};

static bool from_clang(const struct notes_reader *reader)
{
	return reader->graph->origin == GRAPH_FROM_CLANG;
}

static uint32_t file_number(struct notes_reader *reader, const char *path)
{
	if (!reader->last_path || strcmp(path, reader->last_path) != 0)
		reader->last_file = graph_file(reader->graph, path);
	reader->last_path = path;
	return reader->last_file;
}

static void read_function(struct notes_reader *reader, struct cursor *in)
{
	bool modern = reader->file.version != CLANG_OLD_VERSION;
	uint32_t ident = cursor_u32(in), artificial;
	const char *symbol, *path;

	cursor_u64(in); /* two checksums */
	symbol = read_string(&reader->file, in);
	artificial = modern ? cursor_u32(in) : 0;
	path = read_string(&reader->file, in);
	reader->function =
		graph_add_function(reader->graph, symbol ? symbol : "",
				   file_number(reader, path ? path : "<unknown>"), cursor_u32(in));
	reader->function->ident = ident;
	reader->function->artificial = artificial && !from_clang(reader);
	if (modern) {
		cursor_u32(in); /* the first column */
		reader->function->end_line = cursor_u32(in);
	}
}

static void read_blocks(struct notes_reader *reader, struct cursor *in)
{
	size_t count = reader->file.version == CLANG_OLD_VERSION ? in->left / sizeof(uint32_t) :
								   cursor_u32(in);
	size_t file_bytes = reader->file.in.left;

	/* Every block but the exit has a record of arcs still to come. */
	in->overrun |= count < 2 || count - 2 > file_bytes / 8 ||
		       reader->graph->blocks != reader->function->first_block + 2 ||
		       reader->graph->blocks > 2 * (size_t)reader->graph->arcs->len +
						       2 * (size_t)reader->graph->functions->len +
						       file_bytes;
	if (!in->overrun)
		reader->graph->blocks += (uint32_t)count - 2;
}

static uint32_t read_block(const struct notes_reader *reader, struct cursor *in)
{
	uint32_t first = reader->function->first_block, number = cursor_u32(in);

	in->overrun |= number >= reader->graph->blocks - first;
	return in->overrun ? first : first + number;
}

static int compare_targets(const void *left, const void *right)
{
	const struct graph_arc *a = left, *b = right;

	return (a->to > b->to) - (a->to < b->to);
}

static void read_arcs(struct notes_reader *reader, struct cursor *in)
{
	struct graph *graph = reader->graph;
	uint32_t from = read_block(reader, in), first = graph->arcs->len;
	uint32_t count = (uint32_t)(in->left / (2 * sizeof(uint32_t)));
	bool sorted = true;

	g_array_set_size(graph->arcs, first + count);
	for (uint32_t i = first; i < first + count; i++) {
		struct graph_arc *arc = graph_arc(graph, i);
		uint32_t to = read_block(reader, in), flags = cursor_u32(in);

		*arc = (struct graph_arc){ from, to, GRAPH_NONE, flags & GCOV_FAKE ? ARC_FAKE : 0 };
		if (!(flags & GCOV_ON_TREE)) {
			arc->counter = graph->counters++;
			reader->function->counters++;
		}
		sorted &= i == first || arc[-1].to <= to;
	}
	/* gcov numbers a block's branches by where they lead. */
	if (!sorted && !from_clang(reader))
		qsort(graph_arc(graph, first), count, sizeof(struct graph_arc), compare_targets);
}

/* Marks the block's lines in one file, which start at place `first`. gcov lets a block flow only
 * on the highest of them, and on none if it is the function's last; llvm-cov on all. */
static void mark_places(struct notes_reader *reader, uint32_t first, uint32_t block)
{
	struct graph *graph = reader->graph;
	struct graph_place *highest = nullptr, *last = nullptr;

	for (uint32_t i = first; i < graph->places->len; i++) {
		last = graph_place(graph, i);
		if (!highest || last->line > highest->line)
			highest = last;
		if (from_clang(reader))
			last->flags = PLACE_FLOWS;
		if (reader->file.version == CLANG_OLD_VERSION &&
		    last->file == reader->function->file)
			reader->function->end_line = MAX(reader->function->end_line, last->line);
	}
	if (last && from_clang(reader)) {
		/* llvm-cov lists the branches each time that the block names its last line. */
		for (struct graph_place *at = graph_place(graph, first); at <= last; at++)
			at->flags |= at->line == last->line ? PLACE_ENDS : 0;
	} else if (last && block != reader->function->first_block && block + 1 != graph->blocks) {
		highest->flags = PLACE_FLOWS | PLACE_ENDS;
	}
}

static void read_lines(struct notes_reader *reader, struct cursor *in)
{
	struct graph_place place = { read_block(reader, in), reader->function->file, 0, 0 };
	uint32_t first = reader->graph->places->len;

	while (!in->overrun) {
		const char *path;

		place.line = cursor_u32(in);
		if (place.line) {
			g_array_append_val(reader->graph->places, place);
			continue;
		}
		mark_places(reader, first, place.block);
		path = read_string(&reader->file, in);
		if (!path)
			break;
		first = reader->graph->places->len;
		place.file = file_number(reader, path);
	}
}

static void read_notes_header(struct notes_reader *reader)
{
	struct cursor *in = &reader->file.in;
	const char *directory;

	reader->notes->stamp = reader->file.stamp;
	reader->graph->origin = GRAPH_FROM_CLANG;
	if (reader->file.version == CLANG_OLD_VERSION)
		return;
	directory = read_string(&reader->file, in);
	/* GCC always says that it marks unexecuted blocks, and clang never does. */
	if (cursor_u32(in) == 0)
		return;
	reader->graph->origin = GRAPH_FROM_GCC;
	if (directory)
		reader->graph->directory = g_string_chunk_insert(reader->graph->strings, directory);
}

bool gcno_read(struct gcno *notes, GBytes *bytes, const char *path, GError **error)
{
	static const char remedy[] = "rebuild the program";
	struct notes_reader reader = { .notes = notes };
	struct cursor *in = &reader.file.in;

	if (!open_file(&reader.file, bytes, NOTES_MAGIC, path, remedy, error))
		return false;
	reader.graph = notes->graph = graph_new();
	read_notes_header(&reader);
	for (uint32_t tag; in->left && (tag = cursor_u32(in));) {
		struct cursor record = cursor_take(in, to_bytes(&reader.file, cursor_u32(in)));

		if (tag == TAG_FUNCTION)
			read_function(&reader, &record);
		else if (reader.function && tag == TAG_BLOCKS)
			read_blocks(&reader, &record);
		else if (reader.function && tag == TAG_ARCS)
			read_arcs(&reader, &record);
		else if (reader.function && tag == TAG_LINES)
			read_lines(&reader, &record);
		if (record.overrun)
			return cut_short(error, path, remedy);
	}
	return !in->overrun || cut_short(error, path, remedy);
}

void gcno_clear(struct gcno *notes)
{
	g_clear_pointer(&notes->graph, graph_free);
}

void gcov_counts_init(struct gcov_counts *counts, const struct graph *graph)
{
	*counts = (struct gcov_counts){ graph, g_hash_table_new(nullptr, nullptr),
					g_new0(uint64_t, (size_t)graph->counters + 1), 0 };
	for (uint32_t i = 0; i < graph->functions->len; i++)
		g_hash_table_insert(counts->function_at,
				    GUINT_TO_POINTER(graph_function(graph, i)->ident),
				    graph_function(graph, i));
}

void gcov_counts_clear(struct gcov_counts *counts)
{
	g_clear_pointer(&counts->function_at, g_hash_table_unref);
	g_clear_pointer(&counts->counters, g_free);
}

uint64_t *gcov_counts_of(const struct gcov_counts *counts, uint32_t ident, size_t size)
{
	const struct graph_function *function =
		g_hash_table_lookup(counts->function_at, GUINT_TO_POINTER(ident));

	return function && function->counters == size ? counts->counters + function->first_counter :
							nullptr;
}

static bool from_other_build(GError **error, const char *path)
{
	return fail(error,
		    "%s holds counts from another build; delete it and run the program again",
		    path);
}

bool gcda_add(struct gcov_counts *counts, const struct gcno *notes, GBytes *bytes, int sign,
	      const char *path, GError **error)
{
	static const char remedy[] = "delete it and run the program again";
	struct gcov_file file;
	struct cursor *in = &file.in;
	uint32_t ident = 0, tag;

	if (!open_file(&file, bytes, DATA_MAGIC, path, remedy, error))
		return false;
	if (file.stamp != notes->stamp)
		return from_other_build(error, path);
	while ((tag = cursor_u32(in))) {
		uint32_t length = cursor_u32(in);
		/* A negative length stands for so many zeros, which are left out. */
		struct cursor record =
			cursor_take(in, (int32_t)length < 0 ? 0 : to_bytes(&file, length));
		size_t size = record.left / sizeof(uint64_t);
		uint64_t *counters;

		if (tag == TAG_FUNCTION) {
			ident = cursor_u32(&record);
		} else if (tag == TAG_OBJECT_SUMMARY || tag == TAG_PROGRAM_SUMMARY) {
			cursor_take(&record, tag == TAG_PROGRAM_SUMMARY ? sizeof(uint64_t) : 0);
			counts->runs += (uint64_t)sign * cursor_u32(&record);
		} else if (tag == TAG_ARC_COUNTS && size) {
			counters = gcov_counts_of(counts, ident, size);
			if (!counters)
				return from_other_build(error, path);
			for (size_t i = 0; i < size; i++)
				counters[i] += (uint64_t)sign * cursor_u64(&record);
		}
	}
	return !in->overrun || cut_short(error, path, remedy);
}
