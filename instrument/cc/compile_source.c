/* Compiles one C source through the source pass.
 *
 * The user must see the messages of the original, not of the annotated text. A check of its syntax
 * runs alongside and gives most. Others come only while code is generated; if the annotated
 * text draws any of those, the original is compiled in full, for its messages alone.
 */
#include "instrument/cc/compile.h"
#include "instrument/source/annotate.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the pass itself would draw. The check of the original reports the user's own. */
#define GCC_QUIET                                                                     \
	"-fdiagnostics-color=never -fdiagnostics-show-option -Wno-pedantic "          \
	"-Wno-declaration-after-statement "                                           \
	"-Wno-overlength-strings -Wno-c90-c99-compat -Wno-unused-macros -Wno-shadow " \
	"-Wno-duplicated-branches "                                                   \
	"-Wno-misleading-indentation"

/* These ask for messages that cannot be compared by their options' names. */
#define OWN_MESSAGES "-fdiagnostics-format=* -fopt-info* -Rpass* -fanalyzer"

static GPtrArray *check_command(struct compilation *compilation)
{
	return compile_original(compilation, compile_checked_roles(compilation),
				compilation->invocation->is_clang &&
						compilation->invocation->stage == STAGE_LINK ?
					"-fsyntax-only -Qunused-arguments" :
					"-fsyntax-only");
}

static void start_check(struct compilation *compilation, struct job *check)
{
	g_autoptr(GPtrArray) command = check_command(compilation);

	if (!compilation->settings->show_annotated)
		job_start(check, command, compilation->standard_input, CAPTURE_ERRORS);
}

static unsigned occurrences(const char *text, const char *part)
{
	unsigned count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static bool has_other_warnings(const struct job *annotated, const struct job *check)
{
	g_autofree char *drawn = job_text(annotated->errors), *known = job_text(check->errors);
	g_autoptr(GHashTable) seen =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);

	for (const char *at = drawn; (at = strstr(at, "[-W")); at++) {
		char *option = g_strndup(at + 1, strcspn(at + 1, "]\n"));

		if (g_hash_table_add(seen, option) &&
		    occurrences(drawn, option) > occurrences(known, option))
			return true;
	}
	return (*drawn && !*known) || strstr(drawn, "Assembler messages");
}

/* Compiles the original for its messages and its status. If that fails, no output is left. */
static int compile_for_messages(struct compilation *compilation)
{
	const struct invocation *invocation = compilation->invocation;
	g_autoptr(GPtrArray) command =
		compile_original(compilation, compile_checked_roles(compilation),
				 invocation->stage == STAGE_ASSEMBLY ? "-S -g0 -o /dev/null" :
								       "-c -g0 -o /dev/null");
	g_auto(Job) original = {};
	struct stat output;

	if (invocation->is_clang && invocation->stage == STAGE_LINK)
		command_add(compilation->invocation, command, "-Qunused-arguments");
	if (!job_run(&original, command, compilation->standard_input, CAPTURE_OUTPUT) &&
	    lstat(compilation->output, &output) == 0 && S_ISREG(output.st_mode))
		unlink(compilation->output);
	return original.status;
}

static int show_messages(struct compilation *compilation, const struct job *annotated,
			 struct job *check)
{
	g_autoptr(GPtrArray) command = nullptr;

	if (!job_wait(check) || has_other_warnings(annotated, check) ||
	    invocation_find(compilation->invocation, OWN_MESSAGES))
		return compile_for_messages(compilation);
	if (g_bytes_get_size(check->errors) == 0)
		return 0;
	if (!isatty(STDERR_FILENO)) {
		job_show_errors(check);
		return 0;
	}
	/* Colours, links and widths depend on the terminal, so let the compiler see it. */
	command = check_command(compilation);
	job_clear(check);
	job_run(check, command, compilation->standard_input, CAPTURE_NOTHING);
	return check->status;
}

/* A source that is wrong gets the compiler's verdict in its turn, and no second try with gcov. */
static int give_up(struct compilation *compilation, struct job *check, GError **why)
{
	int status = job_wait(check) ? 0 : compile_for_messages(compilation);

	if (status)
		g_clear_error(why);
	return status;
}

static GBytes *preprocess(struct compilation *compilation, GError **why)
{
	const struct argument *source = compilation->source;
	g_autoptr(GPtrArray) command = compile_original(
		compilation, ROLE_DEPENDENCIES,
		compilation->invocation->is_clang ? "-E -w -Qunused-arguments" : "-E -w");
	g_auto(Job) job = {};
	g_autofree char *text = nullptr, *name = nullptr;
	char *named;

	if (source->language == LANGUAGE_PREPROCESSED_C && strcmp(source->text, "-") == 0)
		return g_bytes_ref(compilation->standard_input);
	if (source->language == LANGUAGE_PREPROCESSED_C) {
		if (!g_file_get_contents(source->text, &text, nullptr, why))
			return nullptr;
		name = g_strescape(source->text, nullptr);
		named = g_strdup_printf("# 1 \"%s\"\n%s", name, text);
		return g_bytes_new_take(named, strlen(named));
	}
	if (job_run(&job, command, compilation->standard_input, CAPTURE_OUTPUT | CAPTURE_ERRORS))
		return g_bytes_ref(job.output);
	g_set_error(why, G_FILE_ERROR, G_FILE_ERROR_INVAL, "it cannot be preprocessed on its own");
	return nullptr;
}

static GString *annotate(struct compilation *compilation, GError **why)
{
	const struct invocation *invocation = compilation->invocation;
	const struct argument *dialect = invocation_find(invocation, "-std=* --std=* -ansi");
	struct source_settings settings = {
		.dialect = !dialect		      ? nullptr :
			   strchr(dialect->text, '=') ? strchr(dialect->text, '=') + 1 :
							"c89",
		.interposable = invocation_enables(invocation, "-fpic -fPIC",
						   "-fno-pic -fno-PIC -fpie -fPIE") &&
				!invocation_find(invocation, "-fno-semantic-interposition"),
	};
	g_autoptr(GBytes) text = preprocess(compilation, why);
	size_t size_bytes = 0;
	const char *data = text ? g_bytes_get_data(text, &size_bytes) : nullptr;

	return text ? source_annotate(data ? data : "", size_bytes, &compilation->unit, &settings,
				      why) :
		      nullptr;
}

static bool compile(struct compilation *compilation, GBytes *annotated, const char *flags,
		    struct job *job)
{
	g_autoptr(GPtrArray) command = compile_generated(compilation, "cpp-output", flags);

	job_clear(job);
	return job_run(job, command, annotated, CAPTURE_ERRORS);
}

int compile_with_source_pass(struct compilation *compilation, GError **why)
{
	bool is_clang = compilation->invocation->is_clang;
	g_auto(Job) check = {}, job = {}, quiet = {};
	g_autoptr(GString) annotated = nullptr;
	g_autoptr(GBytes) bytes = nullptr;

	start_check(compilation, &check);
	annotated = annotate(compilation, why);
	if (!annotated)
		return give_up(compilation, &check, why);
	if (compilation->settings->show_annotated)
		return compile_show(annotated);
	bytes = g_string_free_to_bytes(g_steal_pointer(&annotated));
	/* The second try is for pragmas that make errors of warnings. */
	if (compile(compilation, bytes, is_clang ? "-fbracket-depth=4096" : GCC_QUIET, &job) ||
	    compile(compilation, bytes, "-w", &quiet))
		return show_messages(compilation, &job, &check);
	g_set_error(why, G_FILE_ERROR, G_FILE_ERROR_INVAL,
		    "the compiler refused the annotated text, which --show-annotated prints");
	return give_up(compilation, &check, why);
}
