/* Compiles one source to assembly, changes that, and assembles it. The compiler sees the original,
 * so its messages are those of a plain build. */
#include "instrument/assembly/adopt.h"
#include "instrument/assembly/annotate.h"
#include "instrument/cc/compile.h"
#include "instrument/cc/scratch.h"

#include <unistd.h>

/* Otherwise clang joins increments of different counters into one, through a register. */
#define CLANG_KEEP_APART " -mllvm -sink-common-insts=false"
/* Otherwise GCC derives the numbers of static functions from the name of the scratch folder. */
#define GCC_NUMBER_FUNCTIONS " --param=profile-func-internal-id=1"

/* The split-off file would be named after our own step's output. */
static void drop_split_dwarf(GPtrArray *command)
{
	for (unsigned i = command->len; i--;)
		if (g_str_has_prefix(command->pdata[i], "-gsplit-dwarf"))
			g_ptr_array_remove_index(command, i);
}

static int assemble(struct compilation *compilation, GString *annotated, GError **why)
{
	bool is_clang = compilation->invocation->is_clang;
	g_autoptr(GPtrArray) command =
		compile_generated(compilation, "assembler", is_clang ? "-fno-lto" : "-g0");
	g_autoptr(GBytes) bytes = g_bytes_new_static(annotated->str, annotated->len);
	g_auto(Job) job = {};

	if (compilation->settings->show_annotated ||
	    (compilation->invocation->stage == STAGE_ASSEMBLY &&
	     g_str_equal(compilation->output, "-")))
		return compile_show(annotated);
	if (compilation->invocation->stage == STAGE_ASSEMBLY) {
		g_file_set_contents_full(compilation->output, annotated->str,
					 (gssize)annotated->len, G_FILE_SET_CONTENTS_NONE, 0666,
					 why);
		return 0;
	}
	drop_split_dwarf(command);
	if (!job_run(&job, command, bytes, CAPTURE_ERRORS))
		g_set_error(
			why, G_FILE_ERROR, G_FILE_ERROR_INVAL,
			"the assembler refused the annotated text, which --show-annotated prints");
	else if (!is_clang) /* which has judged inline assembly already */
		job_show_errors(&job);
	return 0;
}

/* clang spells out each element of a char array in a comment, even a NUL. */
static GString *text_of(GBytes *assembly)
{
	GString *text = g_string_new_len(g_bytes_get_data(assembly, nullptr),
					 (gssize)g_bytes_get_size(assembly));

	for (size_t i = 0; i < text->len; i++)
		if (!text->str[i])
			text->str[i] = ' ';
	return text;
}

static bool compile_to_assembly(struct compilation *compilation, const char *flags,
				const char *output, struct job *job)
{
	g_autoptr(GPtrArray) command = compile_original(
		compilation, compile_checked_roles(compilation) | ROLE_DEPENDENCIES, flags);

	drop_split_dwarf(command);
	command_add_words(compilation->invocation, command, "-fno-lto -S -o");
	command_add(compilation->invocation, command, output);
	return job_run(job, command, compilation->standard_input, CAPTURE_OUTPUT);
}

int compile_with_assembly_pass(struct compilation *compilation, GError **why)
{
	g_autoptr(GString) annotated = nullptr, text = nullptr;
	g_auto(Job) job = {};

	if (!compile_to_assembly(compilation, "", "-", &job))
		return job.status;
	text = text_of(job.output);
	annotated = assembly_annotate(text->str, text->len, &compilation->unit, why);
	return annotated ? assemble(compilation, annotated, why) : 0;
}

static GString *adopt(struct compilation *compilation, const char *path, const char *gcno_path,
		      GError **why)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, why);
	g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : nullptr;
	g_autoptr(GString) text = bytes ? text_of(bytes) : nullptr;
	g_autofree char *mark = g_path_get_basename(scratch_folder(nullptr));
	g_autoptr(Graph) graph = nullptr;

	/* A source without code may get neither counters nor notes. */
	if (!text || (!g_file_test(gcno_path, G_FILE_TEST_EXISTS) && !strstr(text->str, "gcov")))
		return g_steal_pointer(&text);
	graph = compilation->settings->read_gcno(gcno_path, why);
	unlink(gcno_path);
	if (!graph)
		return nullptr;
	graph->directory = compilation->unit.directory;
	return assembly_adopt(text->str, graph, mark, &compilation->unit, why);
}

static char *adopting_flags(const struct compilation *compilation)
{
	if (compilation->invocation->is_clang)
		return g_strdup(GCOV_FLAGS CLANG_KEEP_APART);
	if (invocation_find(compilation->invocation, "-frandom-seed*"))
		return g_strdup(GCOV_FLAGS GCC_NUMBER_FUNCTIONS);
	/* Without a seed, GCC stamps the object with the time. */
	return g_strdup_printf(GCOV_FLAGS GCC_NUMBER_FUNCTIONS " -frandom-seed=%u",
			       g_str_hash(compilation->unit.output));
}

int compile_with_adopted_counters(struct compilation *compilation, GError **why)
{
	const char *folder = scratch_folder(why);
	/* The compilers name the notes after the output. */
	g_autofree char *path = g_build_filename(folder, "unit.s", nullptr);
	g_autofree char *gcno_path = g_build_filename(folder, "unit.gcno", nullptr);
	g_autofree char *flags = adopting_flags(compilation);
	g_autoptr(GString) adopted = nullptr;
	g_auto(Job) job = {};

	if (!folder || !compile_to_assembly(compilation, flags, path, &job))
		return job.status;
	adopted = adopt(compilation, path, gcno_path, why);
	return adopted ? assemble(compilation, adopted, why) : 0;
}
