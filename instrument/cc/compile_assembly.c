/* Compiles one source through the assembly pass. The compiler sees the original and its own flags,
 * so its messages and its code are those of a plain build. */
#include "instrument/assembly/annotate.h"
#include "instrument/cc/compile.h"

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
		compile_generated(compilation, "assembler", is_clang ? "-fno-lto" : "-w -g0");
	g_autoptr(GBytes) bytes = g_bytes_new_static(annotated->str, annotated->len);
	g_auto(Job) job = { 0 };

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
	return 0;
}

/* clang spells out each element of a char array in a comment, even a NUL. */
static GString *text_of(GBytes *assembly)
{
	GString *text = g_string_new_len(g_bytes_get_data(assembly, NULL),
					 (gssize)g_bytes_get_size(assembly));

	for (size_t i = 0; i < text->len; i++)
		if (!text->str[i])
			text->str[i] = ' ';
	return text;
}

int compile_with_assembly_pass(struct compilation *compilation, GError **why)
{
	enum role roles = ROLE_FATAL | ROLE_DEPENDENCIES |
			  (compilation->invocation->stage == STAGE_LINK ? 0 : ROLE_LINK);
	g_autoptr(GPtrArray) command = compile_original(compilation, roles, "-fno-lto -S -o -");
	g_autoptr(GString) annotated = NULL;
	g_autoptr(GString) text = NULL;
	g_auto(Job) job = { 0 };

	drop_split_dwarf(command);
	if (!job_run(&job, command, compilation->standard_input, CAPTURE_OUTPUT))
		return job.status;
	text = text_of(job.output);
	annotated = assembly_annotate(text->str, text->len, &compilation->unit, why);
	return annotated ? assemble(compilation, annotated, why) : 0;
}
