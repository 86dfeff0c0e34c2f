/* Files whose lengths lie, or that nest too deeply, are refused, under caps on memory and time. */
#include "runtime/identity.h"
#include "instrument/source/annotate.h"
#include "tools/read/gcov_files.h"
#include "tools/read/json.h"
#include "tools/read/pile.h"

#include <sys/resource.h>

#define HUGE_LENGTH 0x7ffffff0

static void assert_refused(const GError *error, const char *words)
{
	g_assert_nonnull(error);
	if (!strstr(error->message, words))
		g_error("no \"%s\" in: %s", words, error->message);
}

static void gcno_lengths(void)
{
	/* The header of GCC 12 with no directory, a function with no names, and its two blocks. */
	const uint32_t sound[] = {
		0x67636e6f, 0x4232322a, 0, 0, 0, 1, 0x01000000, 36,	    1, 0,
		0,	    0,		0, 0, 1, 1, 1,		0x01410000, 4, 2
	};
	const size_t lengths[] = { 4, 7, 11, 13, 18, 19 };

	for (size_t i = 0; i <= G_N_ELEMENTS(lengths); i++) {
		uint32_t *words = g_memdup2(sound, sizeof(sound));
		g_autoptr(GBytes) bytes = g_bytes_new_take(words, sizeof(sound));
		g_autoptr(GError) error = nullptr;
		g_auto(Gcno) notes = {};
		bool lies = i < G_N_ELEMENTS(lengths);

		if (lies)
			words[lengths[i]] = HUGE_LENGTH;
		g_assert_true(gcno_read(&notes, bytes, "a.gcno", &error) == !lies);
		if (lies)
			assert_refused(error, "a.gcno is cut short or damaged");
	}
}

/* Empty notes are eleven zeros. Each in turn is made a huge number. */
static void notes_lengths(void)
{
	enum { FIELDS = 11 };

	for (size_t field = 0; field <= FIELDS; field++) {
		struct {
			uint32_t magic, version, size_bytes, counters, runtime;
			uint8_t body[FIELDS + 6];
		} notes = { 0x746e636c, NOTES_VERSION, sizeof(notes.body), 0, 0, { 0 } };
		g_autoptr(Graph) graph = nullptr;
		size_t offset = 0;
		int64_t counters;

		memcpy(notes.body + field, (uint8_t[]){ 0xff, 0xff, 0xff, 0xff, 0x07 }, 5);
		g_assert_cmpint(
			notes_read((char *)&notes, sizeof(notes), &offset, &graph, &counters), ==,
			field < FIELDS ? NOTES_DAMAGED : NOTES_READ);
	}
}

enum { RECORDING_BYTES = 1 << 20 };

static struct arena empty_recording(void)
{
	struct arena arena = { g_malloc0(RECORDING_BYTES), RECORDING_BYTES };

	*arena.header =
		(struct recording_header){ .magic = RECORDING_MAGIC,
					   .version = RECORDING_VERSION,
					   .extent = sizeof(*arena.header) / RECORDING_REF_UNIT,
					   .committed_bytes = RECORDING_BYTES };
	arena_open(&arena);
	return arena;
}

/* Frees the recording, and returns the error or null. */
static GError *read_recording(struct arena *arena, bool running)
{
	g_autoptr(GBytes) bytes = g_bytes_new_take(arena->header, arena->mapped_bytes);
	GError *error = nullptr;
	g_auto(Pile) pile;

	pile_init(&pile);
	pile_add(&pile, bytes, running, "a.rec", &error);
	g_assert_true(!pile.arena.header || arena_used_bytes(&pile.arena) <= 2 * RECORDING_BYTES);
	return error;
}

/* A running program's file may claim more than was mapped, but that must not prolong a cycle. */
static void recording_extent(void)
{
	for (int running = 0; running < 2; running++) {
		struct arena arena = empty_recording();
		struct recording_node *node = arena_child(&arena, &arena.header->root, 1);
		g_autoptr(GError) error = nullptr;

		node->sibling = arena_ref(&arena, node);
		arena.header->extent = UINT32_MAX;
		error = read_recording(&arena, running);
		if (running)
			g_assert_no_error(error);
		else
			assert_refused(error, "a.rec is cut short or damaged");
	}
}

/* A thousand modules, each of which claims the same half of the file as its counters. */
static void recording_overlaps(void)
{
	struct arena arena = empty_recording();
	const struct recording_block *large = arena_new_block(&arena, 0, RECORDING_BYTES / 2, 0);
	g_autoptr(GError) error = nullptr;

	for (uint64_t i = 0; i < 1000; i++) {
		struct recording_id id = identity_of_status(i, 0);
		struct recording_block *block =
			arena_alloc(&arena, sizeof(*block), RECORDING_REF_UNIT);

		*block = *large;
		block->module = arena_module(&arena, &id, "lib");
		arena_publish(&arena, &block->record, RECORD_BLOCK, sizeof(*block));
	}
	error = read_recording(&arena, false);
	assert_refused(error, "a.rec is cut short or damaged");
}

static void *sum_keys(void *sum, void *caller, const struct recording_node *node)
{
	*(uint64_t *)sum += node->key;
	return caller;
}

/* Not refused, but it must not take the square of its size either. */
static void recording_wide_node(void)
{
	enum { CHILDREN = 60000 };
	struct arena arena = empty_recording();
	g_autoptr(GBytes) bytes = g_bytes_new_take(arena.header, arena.mapped_bytes);
	uint64_t keys = 0;
	g_auto(Pile) pile;

	for (uint64_t key = 1; key <= CHILDREN; key++) {
		struct recording_node *node =
			arena_alloc(&arena, sizeof(*node), RECORDING_REF_UNIT);

		*node = (struct recording_node){ 0, arena.header->root.child, key };
		arena.header->root.child = arena_ref(&arena, node);
	}
	pile_init(&pile);
	for (int i = 0; i < 2; i++)
		g_assert_true(pile_add(&pile, bytes, false, "a.rec", nullptr));
	g_assert_true(pile_walk(&pile.arena, nullptr, sum_keys, &keys));
	g_assert_cmpuint(keys, ==, (uint64_t)CHILDREN * (CHILDREN + 1) / 2);
}

static GString *repeated(const char *start, const char *part)
{
	GString *text = g_string_new(start);

	for (int i = 0; i < 100000; i++)
		g_string_append(text, part);
	return text;
}

static void json_nesting(void)
{
	g_autoptr(GBytes) bytes = g_string_free_to_bytes(repeated("{\"files\":", "["));
	g_autoptr(GError) error = nullptr;

	g_assert_null(json_read(bytes, "a.json", &(struct read_options){}, &error));
	assert_refused(error, "nesting too deep");
}

struct nesting {
	const char *start, *opening, *middle, *closing;
};

/* Returns the error, or null if the pass took it. */
static GError *annotate_nested(const struct nesting *way)
{
	g_autoptr(GString) opening = repeated(way->start, way->opening);
	g_autoptr(GString) closing = repeated(way->middle, way->closing);
	g_autofree char *text =
		g_strconcat("void f(int x) {", opening->str, closing->str, ";}", nullptr);
	g_autoptr(GString) annotated = nullptr;
	GError *error = nullptr;

	g_test_message("%s%s", way->start, way->opening);
	annotated = source_annotate(text, strlen(text), &(struct unit_settings){ .directory = "/" },
				    &(struct source_settings){}, &error);
	return error;
}

static void source_nesting(void)
{
	static const struct nesting ways[] = {
		{ "", "{", "", "}" },
		{ "", "(", "x", ")" },
		{ "", "x[", "x", "]" },
		{ "", "f(", "x", ")" },
		{ "", "({", "x", ";})" },
		{ "", "if (x) ", "x", "" },
		{ "", "while (x) ", "x", "" },
		{ "", "for (;;) ", "x", "" },
		{ "", "do ", "x", "; while (x)" },
		{ "", "switch (x) ", "x", "" },
		{ "", "x ? x : ", "x", "" },
		{ "", "x ? ", "x", " : x" },
		{ "int y = ", "{", "x", "}" },
		{ "", "(int){", "x", "}" },
		{ "", "void g(void) {", "", "}" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		g_autoptr(GError) error = annotate_nested(&ways[i]);

		assert_refused(error, "nesting is deeper than 2000 levels");
	}
}

/* What the pass reads in a loop, or skips, has no limit. */
static void source_chains(void)
{
	static const struct nesting ways[] = {
		{ "", "l: ", "x", "" },
		{ "switch (x) ", "case 1: ", "x", "" },
		{ "", "!", "x", "" },
		{ "", "*", "x", "" },
		{ "", "(int)", "x", "" },
		{ "", "sizeof ", "x", "" },
		{ "", "__extension__ ", "x", "" },
		{ "", "x = ", "x", "" },
		{ "", "x && ", "x", "" },
		{ "", "x, ", "x", "" },
		{ "int ", "(", "y", ")" },
		{ "int ", "*", "y", "" },
		{ "int y", "(int", "", ")" },
		{ "", "struct {", "int y", ";} y" },
		{ "", "__typeof__(", "x", ")" },
		{ "", "_Generic(x, int: ", "x", ")" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		g_autoptr(GError) error = annotate_nested(&ways[i]);

		g_assert_no_error(error);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, nullptr);
#ifndef __SANITIZE_ADDRESS__ /* which reserves terabytes, and is slow */
	setrlimit(RLIMIT_AS, &(struct rlimit){ 512 << 20, 512 << 20 });
	setrlimit(RLIMIT_CPU, &(struct rlimit){ 5, 5 });
#endif
	g_test_add_func("/refusals/gcno-lengths", gcno_lengths);
	g_test_add_func("/refusals/notes-lengths", notes_lengths);
	g_test_add_func("/refusals/recording-extent", recording_extent);
	g_test_add_func("/refusals/recording-overlaps", recording_overlaps);
	g_test_add_func("/refusals/recording-wide-node", recording_wide_node);
	g_test_add_func("/refusals/json-nesting", json_nesting);
	g_test_add_func("/refusals/source-nesting", source_nesting);
	g_test_add_func("/refusals/source-chains", source_chains);
	return g_test_run();
}
