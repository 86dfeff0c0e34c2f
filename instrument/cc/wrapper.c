/* `linecost cc`: stands in for the compiler, adds counters and links the runtime. */
#include "instrument/cc/wrapper.h"

#include "instrument/cc/compile.h"
#include "instrument/cc/scratch.h"

#include <string.h>
#include <unistd.h>

/* With these, gcov's counters are left as they are: the code is not final in the compiler's
 * assembly, other files are named after that, or the user has own plans for the counters. */
#define KEEP_GCOV                                                                 \
	"-fprofile-!(exclude-files=*|filter-files=*) -ftest-coverage -emit-llvm " \
	"-masm=intel -mcmodel=large -dumpbase* -dumpdir -fmodule-output* -MJ* "   \
	"*-serialize-diagnostics"
#define ALL_ROLES (~(enum role)ROLE_LANGUAGE)

struct wrapping {
	struct compilation compilation;
	GPtrArray *fallbacks;
	bool own_coverage; /* the user has asked for gcov's counters */
};

G_GNUC_PRINTF(2, 0)
static int refuse(GError **error, const char *format, const char *detail)
{
	g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, format, detail);
	return 0;
}

static int refuse_to_show(GError **error)
{
	return refuse(error, "%s needs a source file that gets linecost's counters",
		      "--show-annotated");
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

static bool lets_adopt(const struct wrapping *wrapping, const struct argument *input)
{
	const struct invocation *invocation = wrapping->compilation.invocation;
	const char *language = input->named_language;

	EACH_ARGUMENT(argument, invocation)
		if (argument->role == ROLE_SIDE_FILES)
			return false;
	return (!language || g_str_has_prefix(language, "c++") || *language == 'f') &&
	       !wrapping->compilation.unit.for_lto && !invocation_find(invocation, KEEP_GCOV);
}

/* null for an input that is left to the rest of the command. */
static compile_function *pass_for(const struct wrapping *wrapping, const struct argument *input)
{
	if (wrapping->own_coverage || input->language == LANGUAGE_NONE)
		return nullptr;
	if (counts_instructions(wrapping->compilation.settings))
		return compile_with_assembly_pass;
	if (input->language != LANGUAGE_OTHER)
		return compile_with_source_pass;
	return lets_adopt(wrapping, input) ? compile_with_adopted_counters : nullptr;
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
	if (scratch_folder(error))
		input->replacement = g_strdup_printf(
			"%s/%td-%.64s.o", scratch_folder(nullptr),
			input - (struct argument *)invocation->arguments->data, name);
	return input->replacement;
}

static int compile_input(struct wrapping *wrapping, struct argument *input, GError **error)
{
	struct compilation *compilation = &wrapping->compilation;
	g_autoptr(GError) why = nullptr;
	int status;

	compilation->source = input;
	compilation->output = choose_output(wrapping, input, error);
	if (!compilation->output)
		return 1;
	compilation->unit.output = compilation->invocation->stage == STAGE_LINK ?
					   strrchr(compilation->output, '/') :
					   compilation->output;
	status = pass_for(wrapping, input)(compilation, &why);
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

static bool chooses_build_id(const struct invocation *invocation)
{
	EACH_ARGUMENT(argument, invocation)
		if (argument->role == ROLE_LINK &&
		    strstr(argument->value ?: argument->text, "-build-id"))
			return true;
	return false;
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
	/* Without one, the runtime reads the whole program at each start to identify it. */
	if (!chooses_build_id(invocation))
		command_add(invocation, command, "-Wl,--build-id");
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
		g_autoptr(GPtrArray) command = nullptr;
		g_auto(Job) job = {};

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
	g_autoptr(GPtrArray) command = nullptr;
	g_auto(Job) job = {};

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

static int compile_all(struct wrapping *wrapping, GError **error)
{
	const struct wrapper_settings *settings = wrapping->compilation.settings;
	bool any = false;
	int status = 0;

	EACH_ARGUMENT(argument, wrapping->compilation.invocation) {
		if (!pass_for(wrapping, argument) || *error || scratch_is_ending())
			continue;
		status = compile_input(wrapping, argument, error) ?: status;
		any = true;
	}
	if (settings->show_annotated && !any)
		return refuse_to_show(error);
	if (settings->show_annotated && wrapping->fallbacks->len)
		return refuse(error, "%s", wrapping->fallbacks->pdata[0]);
	if (!settings->show_annotated && !*error && !scratch_is_ending())
		status = finish(wrapping, status != 0) ?: status;
	/* If that failed too, the fault is the source's, and the compiler has said so. */
	for (unsigned i = 0; i < wrapping->fallbacks->len && status == 0; i++)
		settings->warn("warning: %s", (char *)wrapping->fallbacks->pdata[i]);
	return status;
}

/* Several steps need to read it. */
static GBytes *read_standard_input(const struct invocation *invocation)
{
	g_autoptr(GIOChannel) channel = nullptr;
	size_t size_bytes = 0;
	char *contents = nullptr;

	EACH_ARGUMENT(argument, invocation)
		if (argument->language != LANGUAGE_NONE && strcmp(argument->text, "-") == 0 &&
		    !channel)
			channel = g_io_channel_unix_new(STDIN_FILENO);
	if (!channel)
		return nullptr;
	g_io_channel_set_encoding(channel, nullptr, nullptr);
	g_io_channel_read_to_end(channel, &contents, &size_bytes, nullptr);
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
		.own_coverage = invocation_find(invocation,
						"--coverage -coverage -fprofile-arcs") != nullptr,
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
	scratch_remove();
	return status;
}

static int choose_and_run(const struct wrapper_settings *settings, struct invocation *invocation,
			  GError **error)
{
	g_autofree char *found = g_find_program_in_path(invocation->original[0]), *target = nullptr;
	const struct argument *obstacle = invocation_find(
		invocation, "-masm=intel --coverage -coverage -fprofile-arcs -emit-llvm");

	if (settings->show_annotated && invocation->stage == STAGE_NO_CODE)
		return refuse_to_show(error);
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
