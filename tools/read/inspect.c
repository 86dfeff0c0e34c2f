/* What a binary holds, and what has been recorded of it. */
#include "tools/read/inspect.h"

#include "instrument/notes.h"
#include "tools/profile/profile.h"
#include "tools/read/debug.h"
#include "tools/read/store.h"

#include <elfutils/libdwelf.h>
#include <string.h>

static bool has_section(const struct binary *binary, const char *name)
{
	GElf_Shdr header;

	return binary_section(binary, name, &header) != nullptr;
}

static void inspect_file(struct inspection *inspection, const struct binary *binary)
{
	struct debug *debug = debug_open(binary->path);
	const void *id;
	ssize_t id_bytes = dwelf_elf_gnu_build_id(binary->elf, &id);
	GString *hex = g_string_new(nullptr);

	inspection->has_symbols = has_section(binary, ".symtab");
	for (ssize_t i = 0; i < id_bytes; i++)
		g_string_append_printf(hex, "%02x", ((const uint8_t *)id)[i]);
	inspection->build_id = g_string_free(hex, hex->len == 0);
	if (debug && debug_has_lines(debug))
		inspection->debug =
			has_section(binary, ".debug_info") || has_section(binary, ".zdebug_info") ?
				DEBUG_INSIDE :
				DEBUG_SEPARATE;
	g_clear_pointer(&debug, debug_free);
}

static void inspect_counters(struct inspection *inspection, const struct binary *binary)
{
	g_autoptr(GPtrArray) gcda_paths = binary_gcda_paths(binary);
	GElf_Shdr header;
	Elf_Data *notes = elf_rawdata(binary_section(binary, NOTES_SECTION, &header), nullptr);
	enum notes_result result = notes && notes->d_buf ? NOTES_READ : NOTES_END;

	inspection->gcov_units = gcda_paths->len;
	for (unsigned i = 0; i < gcda_paths->len; i++)
		inspection->gcda_files += g_file_test(gcda_paths->pdata[i], G_FILE_TEST_IS_REGULAR);
	for (size_t at = 0; result == NOTES_READ;) {
		g_autoptr(Graph) graph = nullptr;
		int64_t offset;

		result = notes_read(notes->d_buf, notes->d_size, &at, &graph, &offset);
		if (graph && graph->spans->len)
			inspection->instruction_units++;
		else if (graph && graph->origin >= GRAPH_FROM_GCC)
			inspection->adopted_units++;
		else if (graph && graph->functions->len)
			inspection->source_units++;
	}
	inspection->notes_unreadable = result != NOTES_END;
}

static void needed_free(void *data)
{
	struct needed *needed = data;

	g_free(needed->name);
	g_free(needed->path);
	g_free(needed);
}

/* Only the loader knows where it would look. It runs none of the program's code for ldd, unless
 * the program names an audit library. Returns null without an answer. */
static char *ask_loader(const struct binary *binary)
{
	char *arguments[] = { "ldd", binary->path, nullptr }, *answer = nullptr;

	if (!binary_dynamic_value(binary, DT_AUDIT) && !binary_dynamic_value(binary, DT_DEPAUDIT))
		g_spawn_sync(nullptr, arguments, nullptr,
			     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, nullptr, nullptr,
			     &answer, nullptr, nullptr, nullptr);
	return answer;
}

/* The answer has lines of "\tNAME => PATH (ADDRESS)" and "\tNAME => not found", or of
 * "\tPATH (ADDRESS)" for a library that is named by its path. */
static void find_library(struct needed *needed, const char *answer)
{
	g_autofree char *start = g_strconcat("\t", needed->name, " => ", nullptr);
	const char *at = answer ? strstr(answer, start) : nullptr, *end;
	g_autoptr(Binary) library = nullptr;

	if (at)
		at += strlen(start);
	else if (answer && *needed->name == '/')
		at = strstr(answer, needed->name);
	if (!at)
		return;
	end = g_strrstr_len(at, (gssize)strcspn(at, "\n"), " (0x");
	needed->missing = !end;
	if (!end)
		return;
	needed->path = g_strndup(at, (size_t)(end - at));
	library = binary_open(needed->path, nullptr);
	needed->has_runtime = library && library->has_runtime;
}

static void inspect_libraries(struct inspection *inspection, const struct binary *binary)
{
	g_autoptr(GPtrArray) names = binary_libraries(binary);
	g_autofree char *answer = names->len ? ask_loader(binary) : nullptr;

	inspection->libraries = g_ptr_array_new_with_free_func(needed_free);
	for (unsigned i = 0; i < names->len; i++) {
		struct needed *needed = g_new0(struct needed, 1);

		needed->name = g_strdup(names->pdata[i]);
		find_library(needed, answer);
		g_ptr_array_add(inspection->libraries, needed);
	}
}

void inspection_init(struct inspection *inspection, const struct binary *binary)
{
	g_autoptr(GPtrArray) recordings = store_list(binary);

	*inspection = (struct inspection){};
	inspect_file(inspection, binary);
	inspect_counters(inspection, binary);
	inspect_libraries(inspection, binary);
	EACH(stored, stored, recordings) {
		*(stored->this_build ? &inspection->runs : &inspection->other_runs) += stored->runs;
		if (!inspection->runs_folder)
			inspection->runs_folder = g_path_get_dirname(stored->path);
	}
}

void inspection_clear(struct inspection *inspection)
{
	g_free(inspection->build_id);
	g_free(inspection->runs_folder);
	g_clear_pointer(&inspection->libraries, g_ptr_array_unref);
}
