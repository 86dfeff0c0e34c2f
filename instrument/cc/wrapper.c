/* `linecost cc`: stands in for the compiler, adds counters and links the runtime. */
#include "instrument/cc/wrapper.h"

#include "instrument/cc/compile.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Atomic, as threads need no flag that we could go by. The user's own choice comes later and wins.
 */
#define GCOV_FLAGS "--coverage -fprofile-update=atomic"
#define ALL_ROLES (~(enum role)ROLE_LANGUAGE)

struct wrapping {
	struct compilation compilation;
	char *scratch; /* for objects that are to be linked */
	GPtrArray *fallbacks;
	bool own_coverage; /* the user has asked for gcov's counters */
};

static int refuse(GError **error, const char *format, const char *detail) G_GNUC_PRINTF(2, 0);
static int refuse(GError **error, const char *format, const char *detail)
{
	g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, format, detail);
	return 0;
}

static int run_unchanged(char **words, GError **error)
{
	execvp(words[0], words);
	return refuse(error, "cannot run the compiler %s; check its name", words[0]);
}

static bool counts_instructions(const struct wrapper_settings *settings)
{
	return settings->mode == COUNT_INSTRUCTIONS;
}

static bool pass_takes(const struct wrapper_settings *settings, const struct argument *input)
{
	return input->language == LANGUAGE_C || input->language == LANGUAGE_PREPROCESSED_C ||
	       (input->language == LANGUAGE_OTHER && counts_instructions(settings));
}

static bool has_source_for_pass(const struct wrapper_settings *settings,
				const struct invocation *invocation)
{
	EACH_ARGUMENT(argument, invocation)
		if (pass_takes(settings, argument))
			return true;
	return false;
}

static bool suits_pass(const struct wrapping *wrapping, const struct argument *input)
{
	return !wrapping->own_coverage && pass_takes(wrapping->compilation.settings, input);
}

static volatile sig_atomic_t ending_signal;

static void note_signal(int number)
{
	ending_signal = number;
}

/* The compiler gets these from the terminal or make too. We end once the scratch folder is gone. */
static void defer_signals(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGTERM };

	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		if (signal(numbers[i], note_signal) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
}

static const char *default_suffix(const struct invocation *invocation)
{
	if (invocation_find(invocation, "-emit-llvm"))
		return invocation->stage == STAGE_OBJECT ? ".bc" : ".ll";
	return invocation->stage == STAGE_OBJECT ? ".o" : ".s";
}

static const char *choose_output(struct wrapping *wrapping, struct argument *input, GError **error)
{
	struct invocation *invocation = wrapping->compilation.invocation;
	g_autofree char *name = g_path_get_basename(input->text);

	if (invocation->stage != STAGE_LINK)
		return invocation_output_for(invocation, input, default_suffix(invocation));
	if (!wrapping->scratch) {
		defer_signals();
		wrapping->scratch = g_dir_make_tmp("linecost.XXXXXX", error);
	}
	if (wrapping->scratch)
		input->replacement = g_strdup_printf(
			"%s/%td-%.64s.o", wrapping->scratch,
			input - (struct argument *)invocation->arguments->data, name);
	return input->replacement;
}

static int compile_input(struct wrapping *wrapping, struct argument *input, GError **error)
{
	struct compilation *compilation = &wrapping->compilation;
	g_autoptr(GError) why = NULL;
	int status;

	compilation->source = input;
	compilation->output = choose_output(wrapping, input, error);
	if (!compilation->output)
		return 1;
	compilation->unit.output = compilation->invocation->stage == STAGE_LINK ?
					   strrchr(compilation->output, '/') :
					   compilation->output;
	status = counts_instructions(compilation->settings) ?
			 compile_with_assembly_pass(compilation, &why) :
			 compile_with_source_pass(compilation, &why);
	input->done = !why;
	if (why) {
		g_clear_pointer(&input->replacement, g_free);
		g_ptr_array_add(wrapping->fallbacks,
				g_strdup_printf("%s gets gcov's counters instead of linecost's: %s",
						input->text, why->message));
	}
	return status;
}

/* Distributions package clang's coverage library apart, and naming a missing one ends the link. */
static bool has_coverage_library(struct invocation *invocation)
{
	g_autoptr(GPtrArray) command = invocation_command(invocation, "-print-runtime-dir", 0);
	g_autofree char *folder = g_strstrip(job_answer(command));
	g_autofree char *parent = g_path_get_dirname(folder);

	return !*folder || g_file_test(parent, G_FILE_TEST_IS_DIR) ||
	       g_file_test(folder, G_FILE_TEST_IS_DIR);
}

static void add_runtime(struct wrapping *wrapping, GPtrArray *command)
{
	struct invocation *invocation = wrapping->compilation.invocation;
	const char *folder = wrapping->compilation.settings->library_folder;

	if (invocation->is_clang && !wrapping->own_coverage && has_coverage_library(invocation))
		command_add(invocation, command, "--coverage");
	command_add_words(invocation, command, "-L");
	command_add(invocation, command, folder);
	if (!invocation_find(invocation, "-static --static -static-pie") &&
	    strcmp(folder, "/usr/lib") != 0) {
		command_add_words(invocation, command, "-Xlinker -rpath -Xlinker");
		command_add(invocation, command, folder);
	}
	command_add_words(invocation, command, "-llinecost " LINECOST_CLANG_WRAP);
	/* --coverage would leave notes files under -flto, and add nothing under libtool's
	 * -nostdlib. */
	if (!invocation->is_clang)
		command_add(invocation, command, "-lgcov");
}

/* There will be no link, but the other sources' messages are still due. */
static int check_the_rest(struct wrapping *wrapping)
{
	struct compilation *compilation = &wrapping->compilation;

	EACH_ARGUMENT(argument, compilation->invocation) {
		g_autoptr(GPtrArray) command = NULL;
		g_auto(Job) job = { 0 };

		if (argument->language == LANGUAGE_NONE || argument->done)
			continue;
		compilation->source = argument;
		command = compile_original(compilation, ROLE_FATAL, "-c -g0 -o /dev/null");
		job_run(&job, command, compilation->standard_input, CAPTURE_NOTHING);
	}
	return 0;
}

/* Runs what is left of the command: the other sources, and the link. */
static int finish(struct wrapping *wrapping, bool failed)
{
	struct invocation *invocation = wrapping->compilation.invocation;
	bool links = invocation->stage == STAGE_LINK &&
		     !invocation_find(invocation, "-r -Wl,-r -Wl,--relocatable");
	unsigned sources = 0, inputs = 0, done = 0;
	g_autoptr(GPtrArray) command = NULL;
	g_auto(Job) job = { 0 };

	EACH_ARGUMENT(argument, invocation) {
		inputs +=
			argument->role == ROLE_INPUT && (!argument->done || argument->replacement);
		sources += argument->language != LANGUAGE_NONE && !argument->done;
		done += argument->done;
	}
	if (done && !inputs)
		return 0;
	if (failed && invocation->stage == STAGE_LINK)
		return check_the_rest(wrapping);
	if (invocation->sources || invocation->headers) {
		command = invocation_command(
			invocation, sources && !wrapping->own_coverage ? "-g " GCOV_FLAGS : "-g",
			ALL_ROLES);
	} else { /* left in its response files, which may hold more than a command line can */
		command = g_ptr_array_new();
		for (char **word = invocation->original; *word; word++)
			g_ptr_array_add(command, *word);
	}
	if (done && invocation->is_clang)
		command_add(invocation, command, "-Qunused-arguments");
	if (links)
		add_runtime(wrapping, command);
	job_run(&job, command, wrapping->compilation.standard_input, CAPTURE_NOTHING);
	return job.status;
}

static void remove_scratch(const char *scratch)
{
	g_autoptr(GDir) entries = scratch ? g_dir_open(scratch, 0, NULL) : NULL;

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(scratch, name, NULL);

		unlink(path);
	}
	if (scratch)
		rmdir(scratch);
}

static int compile_all(struct wrapping *wrapping, GError **error)
{
	const struct wrapper_settings *settings = wrapping->compilation.settings;
	int status = 0;

	EACH_ARGUMENT(argument, wrapping->compilation.invocation)
		if (suits_pass(wrapping, argument) && !*error && !ending_signal)
			status = compile_input(wrapping, argument, error) ?: status;
	if (settings->show_annotated && wrapping->fallbacks->len)
		return refuse(error, "%s", wrapping->fallbacks->pdata[0]);
	if (!settings->show_annotated && !*error && !ending_signal)
		status = finish(wrapping, status != 0) ?: status;
	/* If that failed too, the fault is the source's, and the compiler has said so. */
	for (unsigned i = 0; i < wrapping->fallbacks->len && status == 0; i++)
		settings->warn("warning: %s", (char *)wrapping->fallbacks->pdata[i]);
	return status;
}

/* Several steps need to read it. */
static GBytes *read_standard_input(const struct invocation *invocation)
{
	g_autoptr(GIOChannel) channel = NULL;
	size_t size_bytes = 0;
	char *contents = NULL;

	EACH_ARGUMENT(argument, invocation)
		if (argument->language != LANGUAGE_NONE && strcmp(argument->text, "-") == 0 &&
		    !channel)
			channel = g_io_channel_unix_new(STDIN_FILENO);
	if (!channel)
		return NULL;
	g_io_channel_set_encoding(channel, NULL, NULL);
	g_io_channel_read_to_end(channel, &contents, &size_bytes, NULL);
	return g_bytes_new_take(contents, size_bytes);
}

static int wrap(const struct wrapper_settings *settings, struct invocation *invocation,
		GError **error)
{
	g_autoptr(GPtrArray) fallbacks = g_ptr_array_new_with_free_func(g_free),
			     maps = g_ptr_array_new();
	g_autoptr(GBytes) standard_input = read_standard_input(invocation);
	g_autofree char *directory = g_get_current_dir();
	struct unit_settings unit = {
		.directory = directory,
		.prefix_maps = maps,
		.for_lto = invocation_enables(invocation, "-flto -flto=*", "-fno-lto"),
		.intel_syntax = invocation_enables(invocation, "-masm=intel", "-masm=att"),
		.optimised = invocation_enables(invocation, "-O -O[!0]*", "-O0"),
		.everywhere = settings->mode == COUNT_EVERY_BLOCK,
	};
	struct wrapping wrapping = {
		.compilation = { settings, invocation, unit, .standard_input = standard_input },
		.fallbacks = fallbacks,
		.own_coverage =
			invocation_find(invocation, "--coverage -coverage -fprofile-arcs") != NULL,
	};
	int status;

	EACH_ARGUMENT(argument, invocation)
		if (g_pattern_match_simple("-f*-prefix-map=*", argument->text) &&
		    !g_str_has_prefix(argument->text, "-fmacro"))
			g_ptr_array_add(maps, strchr(argument->text, '=') + 1);
	if (counts_instructions(settings) && unit.for_lto && invocation->sources) {
		settings->warn("warning: link-time optimisation is turned off, as instructions are "
			       "counted file by file");
		wrapping.compilation.unit.for_lto = false;
	}
	EACH_ARGUMENT(argument, invocation)
		if (counts_instructions(settings) && argument->is_assembly)
			settings->warn("warning: the instructions of %s are not counted, as it is "
				       "assembly source",
				       argument->text);
	status = compile_all(&wrapping, error);
	remove_scratch(wrapping.scratch);
	g_free(wrapping.scratch);
	if (ending_signal) {
		signal(ending_signal, SIG_DFL);
		raise(ending_signal);
	}
	return status;
}

static int choose_and_run(const struct wrapper_settings *settings, struct invocation *invocation,
			  GError **error)
{
	g_autofree char *found = g_find_program_in_path(invocation->original[0]), *target = NULL;
	const struct argument *obstacle = invocation_find(
		invocation, "-masm=intel --coverage -coverage -fprofile-arcs -emit-llvm");

	if (settings->show_annotated &&
	    (invocation->stage == STAGE_NO_CODE || !has_source_for_pass(settings, invocation)))
		return refuse(error, "%s needs a source file in C to annotate", "--show-annotated");
	if (!found || invocation->stage == STAGE_NO_CODE)
		return run_unchanged(invocation->original, error);
	if (counts_instructions(settings) && invocation->sources && obstacle)
		return refuse(
			error,
			"instructions cannot be counted with %s; leave it out, or count lines",
			obstacle->text);
	target = invocation_foreign_target(invocation);
	if (!target)
		return wrap(settings, invocation, error);
	if (settings->mode == COUNT_INSTRUCTIONS || settings->show_annotated)
		return refuse(error,
			      "this can be counted on x86-64 only, and the compiler builds for %s; "
			      "use gcov's flags there",
			      target);
	if (invocation->sources)
		settings->warn(
			"warning: no counters are added for %s; linecost supports x86-64 only",
			target);
	return run_unchanged(invocation->original, error);
}

int wrapper_run(const struct wrapper_settings *settings, char **words, GError **error)
{
	struct invocation invocation;
	int status;

	invocation_init(&invocation, words);
	status = choose_and_run(settings, &invocation, error);
	invocation_clear(&invocation);
	return status;
}
