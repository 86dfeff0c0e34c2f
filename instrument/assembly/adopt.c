/* Adopts gcov's counters: turns those in a compiler's assembly into our own. */
#include "instrument/assembly/adopt.h"

#include "instrument/assembly/reader.h"

/* How a compiler names what it adds. */
static const struct dialect {
	const char *array;   /* starts the name of each function's counters */
	const char *library; /* what its constructors and tables name in the coverage library */
} gcc = { "__gcov0.", "__gcov_init __gcov_exit __gcov_merge_add" },
  clang = { "__llvm_gcov_ctr",
	    "llvm_gcov_init llvm_gcda_start_file llvm_gcda_emit_function llvm_gcda_emit_arcs "
	    "llvm_gcda_summary_info llvm_gcda_end_file" };

/* One function's counters. */
struct array {
	uint32_t first_counter;
	/* Some are reached through a register, and look like the program's own atomics. Then all
	 * stay atomic, in the first thread's copy. */
	bool stays_atomic;
};

struct adoption {
	const struct graph *graph;
	const struct dialect *dialect;
	GHashTable *arrays; /* by name */
	bool in_upkeep;	    /* in clang's code that writes or clears the old arrays */
};

static struct slice take_line(const char **at)
{
	struct slice line = { *at, *at + strcspn(*at, "\n") };

	*at = line.end + (*line.end != '\0');
	return line;
}

static const char *find(struct slice slice, const char *part)
{
	return memmem(slice.at, slice_length(slice), part, strlen(part));
}

static void add_array(struct adoption *adoption, char *name, uint32_t function)
{
	struct array array = { graph_function(adoption->graph, function)->first_counter, false };

	g_hash_table_insert(adoption->arrays, name, g_memdup2(&array, sizeof(array)));
}

/* GCC names the arrays after their functions; a star marks a name that was given by asm(). */
static bool name_gcc_arrays(struct adoption *adoption)
{
	for (uint32_t i = 0; i < adoption->graph->functions->len; i++) {
		const char *symbol = graph_function(adoption->graph, i)->symbol;

		add_array(adoption, g_strconcat(gcc.array, symbol + (*symbol == '*'), nullptr), i);
	}
	return true;
}

/* clang defines them in the order of the functions, by ".comm NAME,SIZE" or ".size NAME, SIZE".
 * AddressSanitizer adds to the size. */
static bool name_clang_arrays(struct adoption *adoption, const char *text)
{
	uint32_t count = 0;

	while (*text) {
		struct slice rest = take_line(&text), name;

		if (!text_starts(rest.at, "\t.comm\t") && !text_starts(rest.at, "\t.size\t"))
			continue;
		rest.at += strlen("\t.comm\t");
		name = slice_word(&rest);
		if (!text_starts(name.at, clang.array))
			continue;
		if (count == adoption->graph->functions->len ||
		    g_ascii_strtoull(rest.at, nullptr, 10) <
			    graph_function(adoption->graph, count)->counters * sizeof(uint64_t))
			return false;
		add_array(adoption, g_strndup(name.at, slice_length(name)), count++);
	}
	return count == adoption->graph->functions->len;
}

/* Returns whether the line is an instruction of the program's that names an array. Feed it every
 * line in turn. *array is null if the graph does not know the name. */
static bool find_use(struct adoption *adoption, struct slice line, struct slice *name,
		     struct array **array)
{
	const char *start = line.at + strspn(line.at, " \t"), *comment = find(line, "#");
	g_autofree char *key = nullptr;

	if (start == line.at && (g_ascii_isalpha(*start) || *start == '_'))
		adoption->in_upkeep = text_starts(start, "__llvm_gcov_");
	if (start == line.at || *start == '.' || adoption->in_upkeep)
		return false;
	line.end = comment ? comment : line.end;
	line.at = find(line, adoption->dialect->array);
	if (!line.at)
		return false;
	*name = slice_word(&line);
	key = g_strndup(name->at, slice_length(*name));
	*array = g_hash_table_lookup(adoption->arrays, key);
	return true;
}

static bool study_uses(struct adoption *adoption, const char *text)
{
	while (*text) {
		struct slice line = take_line(&text), name;
		struct array *array;

		if (!find_use(adoption, line, &name, &array))
			continue;
		if (!array)
			return false;
		array->stays_atomic |= !cpu_after_atomic_prefix(line.at);
	}
	return true;
}

static void append_slice(GString *out, const char *at, const char *end)
{
	g_string_append_len(out, at, end - at);
}

static void rewrite(struct adoption *adoption, const char *text, const char *gcda_mark,
		    const char *symbol, GString *out)
{
	adoption->in_upkeep = false;
	while (*text) {
		struct slice line = take_line(&text), name;
		struct array *array;

		if (find_use(adoption, line, &name, &array)) {
			if (!array->stays_atomic) {
				g_string_append(out, CPU_THREAD_PREFIX);
				line.at = cpu_after_atomic_prefix(line.at);
			}
			append_slice(out, line.at, name.at);
			g_string_append_printf(out, "%s+%zu", symbol,
					       array->first_counter * sizeof(uint64_t));
			line.at = name.end;
		} else if (slice_length(line) > strlen(".gcda\"") &&
			   text_starts(line.end - strlen(".gcda\""), ".gcda\"") &&
			   find(line, gcda_mark)) {
			/* A report would look for that file. */
			g_string_append(out, "\t.asciz \"\"");
			line.at = line.end;
		}
		append_slice(out, line.at, line.end);
		g_string_append_c(out, '\n');
	}
}

/* The old arrays stay empty, so the coverage library must not learn of them. Local functions that
 * do nothing take its place. */
static void hide_from_library(const struct dialect *dialect, GString *out)
{
	g_auto(GStrv) names = g_strsplit(dialect->library, " ", -1);

	g_string_append(out, "\t.text\n");
	for (char **name = names; *name; name++)
		g_string_append_printf(out, "%s:\n", *name);
	g_string_append(out, CPU_RETURN);
}

GString *assembly_adopt(const char *text, const struct graph *graph, const char *gcda_mark,
			const struct unit_settings *settings, GError **error)
{
	g_autoptr(GHashTable) arrays =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	bool from_clang = graph->origin == GRAPH_FROM_CLANG;
	struct adoption adoption = { graph, from_clang ? &clang : &gcc, arrays, false };
	size_t size_bytes = strlen(text);
	g_autofree char *symbol = notes_counters_symbol(settings, text, size_bytes);
	GString *out;

	if (!(from_clang ? name_clang_arrays(&adoption, text) : name_gcc_arrays(&adoption)) ||
	    !study_uses(&adoption, text)) {
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
			    "its counters are not those of its .gcno file");
		return nullptr;
	}
	out = g_string_sized_new(size_bytes + size_bytes / 8);
	rewrite(&adoption, text, gcda_mark, symbol, out);
	hide_from_library(adoption.dialect, out);
	if (graph->functions->len)
		notes_write(out, graph, settings, symbol);
	return out;
}
