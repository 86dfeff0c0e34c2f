/* A compiler's command line, as GCC and clang read it. */
#include "instrument/cc/invocation.h"

#include "instrument/cc/job.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RESPONSE_FILES = 2000 };

/* Options whose value is the next word. */
static const char with_value[] =
	"-o -x -I -D -U -A -B -L -l -T -u -z -e -F -J -include -imacros -isystem -iquote "
	"-idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -include-pch "
	"-isystem-after -ivfsoverlay -MF -MT -MQ -MJ -Xlinker -Xassembler -Xpreprocessor -Xclang "
	"-mllvm -target -arch -aux-info -dumpbase -dumpbase-ext -dumpdir -wrapper -specs --specs "
	"--param --sysroot --output --language --include --include-directory --define-macro "
	"--undefine-macro --library-directory --config -rpath -Ttext -Tdata -Tbss -resource-dir "
	"-fintrinsic-modules-path -serialize-diagnostics --serialize-diagnostics";

static const struct {
	enum role role;
	const char *globs;
} roles[] = {
	{ ROLE_STAGE, "-c -S --compile --assemble" },
	{ ROLE_OUTPUT, "-o* --output --output=*" },
	{ ROLE_LANGUAGE, "-x* --language --language=*" },
	{ ROLE_DEPENDENCIES, "-MD -MMD -MP -MG -M[FTQJ]* -Wp,-M*" },
	{ ROLE_FORM, "-C -CC -P -Wp,-C -Wp,-P -d[DIMNU]" },
	{ ROLE_PREPROCESS,
	  "-[IDUA]* -include* -imacros* -isystem* -iquote* -idirafter* -Wp,* -Xpreprocessor "
	  "-undef -nostdinc -H -finput-charset=* --include* --*define-macro*" },
	{ ROLE_SIDE_FILES, "-save-temps* --save-temps* -gsplit-dwarf* -fstack-usage -fdump-* "
			   "-fcallgraph-info* -ftime-trace* -fsave-optimization-record*" },
	{ ROLE_FATAL, "-Werror -Werror=* -Werror-* -pedantic-errors -Wfatal-errors" },
	{ ROLE_LINK, "-[lLT]* -Wl,* -Xlinker -u -z -e -s -r -rpath -shared* -static* -pie -no-pie "
		     "-rdynamic -nostdlib -nostartfiles -nodefaultlibs -fuse-ld=* --ld-path=*" },
};

static bool matches(const char *text, const char *globs)
{
	char glob[64];

	for (size_t length; (length = strcspn(globs, " "));
	     globs += length + (globs[length] == ' ')) {
		g_strlcpy(glob, globs, MIN(length + 1, sizeof(glob)));
		if (fnmatch(glob, text, FNM_EXTMATCH) == 0)
			return true;
	}
	return false;
}

static const char *keep(struct invocation *invocation, char *string)
{
	g_ptr_array_add(invocation->strings, string);
	return string;
}

/* Unlike a shell, the compilers know no comments, and take a backslash within any quotes. */
static char **split_response(const char *at)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_autoptr(GString) word = g_string_new(nullptr);

	while (*(at += strspn(at, " \t\n\r\f\v"))) {
		for (char quote = 0; *at && (quote || !g_ascii_isspace(*at)); at++) {
			if (*at == '\\' && at[1])
				g_string_append_c(word, *++at);
			else if (quote ? *at == quote : *at == '"' || *at == '\'')
				quote = (char)(quote ? 0 : *at);
			else
				g_string_append_c(word, *at);
		}
		g_strv_builder_add(words, word->str);
		g_string_truncate(word, 0);
	}
	return g_strv_builder_end(words);
}

/* Like the compilers, takes @FILE as a plain word if there is no such file. */
static void expand(struct invocation *invocation, GPtrArray *words, char **from, unsigned *files)
{
	for (; *from; from++) {
		g_autofree char *contents = nullptr;

		if (**from == '@' && ++*files < MAX_RESPONSE_FILES &&
		    g_file_get_contents(*from + 1, &contents, nullptr, nullptr)) {
			g_auto(GStrv) inner = split_response(contents);

			expand(invocation, words, inner, files);
		} else {
			g_ptr_array_add(words, (char *)keep(invocation, g_strdup(*from)));
		}
	}
}

static const char *driver(const struct invocation *invocation)
{
	return invocation->compiler->pdata[invocation->compiler->len - 1];
}

static const char *base_name(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static enum language language_of(const struct invocation *invocation, const struct argument *input)
{
	const char *named = input->named_language;

	if (named)
		return strcmp(named, "c") == 0		     ? LANGUAGE_C :
		       strcmp(named, "cpp-output") == 0	     ? LANGUAGE_PREPROCESSED_C :
		       matches(named, "assembler* *-header") ? LANGUAGE_NONE :
							       LANGUAGE_OTHER;
	if (matches(input->text, "*.[ci]") && !strstr(base_name(driver(invocation)), "++"))
		return g_str_has_suffix(input->text, ".c") ? LANGUAGE_C : LANGUAGE_PREPROCESSED_C;
	return matches(input->text,
		       "*.[ciCmMfF] *.cc *.cp *.cpp *.CPP *.cxx *.c++ *.ii *.mm *.cppm *.ccm "
		       "*.cxxm *.c++m *.iim *.pcm *.for *.FOR *.ftn *.FTN *.fpp *.FPP *.[fF]9[05] "
		       "*.[fF]0[38]") ?
		       LANGUAGE_OTHER :
		       LANGUAGE_NONE;
}

static const char *value_of(const struct argument *argument)
{
	const char *equals = strchr(argument->text, '=');

	return argument->value			  ? argument->value :
	       argument->text[1] == '-' && equals ? equals + 1 :
						    argument->text + 2;
}

static void read_arguments(struct invocation *invocation, char **words)
{
	const char *language = nullptr;

	for (; *words; words++) {
		struct argument argument = { .text = *words, .role = ROLE_COMMON };

		if (**words != '-' || !words[0][1]) {
			argument.role = ROLE_INPUT;
			argument.named_language = language;
			argument.language = language_of(invocation, &argument);
			argument.is_assembly = language ? matches(language, "assembler*") :
							  matches(*words, "*.[sS] *.sx");
			invocation->inputs++;
			invocation->sources += argument.language != LANGUAGE_NONE;
			invocation->headers +=
				language ?
					matches(language, "*-header") :
					matches(*words,
						"*.[hH] *.hh *.hp *.hpp *.HPP *.hxx *.h++ *.tcc");
		} else if (words[1] && matches(*words, with_value)) {
			argument.value = *++words;
		}
		for (size_t i = 0; i < G_N_ELEMENTS(roles) && argument.role == ROLE_COMMON; i++)
			if (matches(argument.text, roles[i].globs))
				argument.role = roles[i].role;
		if (argument.role == ROLE_OUTPUT)
			invocation->output = value_of(&argument);
		if (argument.role == ROLE_LANGUAGE)
			language = strcmp(value_of(&argument), "none") == 0 ? nullptr :
									      value_of(&argument);
		g_array_append_val(invocation->arguments, argument);
	}
}

static char *ask_compiler(const struct invocation *invocation, const char *option)
{
	g_autoptr(GPtrArray) command = g_ptr_array_new();

	g_ptr_array_add(command, (char *)driver(invocation));
	g_ptr_array_add(command, (char *)option);
	return job_answer(command);
}

/* The name that a compiler has once links are followed, as from cc. Free with g_free. */
static char *true_name(const struct invocation *invocation)
{
	g_autofree char *found = g_find_program_in_path(driver(invocation));
	g_autofree char *real = found ? realpath(found, nullptr) : nullptr;

	return g_strdup(base_name(real ? real : driver(invocation)));
}

static bool is_clang(const struct invocation *invocation)
{
	g_autofree char *name = true_name(invocation), *version = nullptr;

	if (matches(name, "*clang* *gcc* *g++* *gfortran*"))
		return strstr(name, "clang") != nullptr;
	version = ask_compiler(invocation, "--version");
	return strstr(version, "clang") != nullptr;
}

void invocation_init(struct invocation *invocation, char **words)
{
	g_autoptr(GPtrArray) expanded = g_ptr_array_new();
	unsigned files = 0;

	*invocation =
		(struct invocation){ words, g_ptr_array_new(),
				     g_array_new(false, false, sizeof(struct argument)),
				     g_ptr_array_new_with_free_func(g_free), .stage = STAGE_LINK };
	while (words[1] && matches(base_name(*words), "ccache sccache distcc icecc"))
		g_ptr_array_add(invocation->compiler, *words++);
	g_ptr_array_add(invocation->compiler, *words++);
	expand(invocation, expanded, words, &files);
	g_ptr_array_add(expanded, nullptr);
	read_arguments(invocation, (char **)expanded->pdata);
	if (invocation_find(invocation, "-c --compile") ||
	    (invocation->headers && invocation->headers == invocation->inputs))
		invocation->stage = STAGE_OBJECT;
	if (invocation_find(invocation, "-S --assemble"))
		invocation->stage = STAGE_ASSEMBLY;
	/* The last kind is a mistake, which the compiler will name. */
	if ((!invocation->inputs &&
	     !invocation_find(invocation, "-l* -Wl,*.[ao] -Wl,*.[ao],* -Wl,@*")) ||
	    invocation_find(invocation,
			    "-E --preprocess -M -MM "
			    "-fsyntax-only -### --help* --version -print-* --print-* "
			    "-dumpversion -dumpmachine -dumpspecs --analyze --precompile "
			    "-emit-ast") ||
	    (invocation->stage != STAGE_LINK && invocation->output && invocation->sources > 1))
		invocation->stage = STAGE_NO_CODE;
	else
		invocation->is_clang = is_clang(invocation);
}

void invocation_clear(struct invocation *invocation)
{
	EACH_ARGUMENT(argument, invocation)
		g_free(argument->replacement);
	g_ptr_array_unref(invocation->compiler);
	g_array_unref(invocation->arguments);
	g_ptr_array_unref(invocation->strings);
}

const struct argument *invocation_find(const struct invocation *invocation, const char *globs)
{
	const struct argument *found = nullptr;

	EACH_ARGUMENT(argument, invocation)
		if (argument->role != ROLE_INPUT && matches(argument->text, globs))
			found = argument;
	return found;
}

bool invocation_enables(const struct invocation *invocation, const char *on, const char *off)
{
	const struct argument *enabler = invocation_find(invocation, on);
	const struct argument *disabler = invocation_find(invocation, off);

	return enabler && (!disabler || enabler > disabler);
}

char *invocation_foreign_target(const struct invocation *invocation)
{
	const struct argument *target = invocation_find(invocation, "-target --target=*");
	g_autofree char *name = true_name(invocation), *machine = nullptr;

	if (invocation_enables(invocation, "-m16 -m32 -mx32", "-m64"))
		return g_strdup("32-bit x86");
	if (!target && matches(name, "x86_64-*linux* gcc g++ gfortran clang clang-[0-9]*"))
		return nullptr;
	machine = target ? g_strdup(value_of(target)) :
			   g_strstrip(ask_compiler(invocation, "-dumpmachine"));
	return !*machine || matches(machine, "x86_64*-linux*") ? nullptr :
								 g_steal_pointer(&machine);
}

int invocation_version(const struct invocation *invocation)
{
	g_autofree char *version = ask_compiler(invocation, "-dumpversion");

	return (int)g_ascii_strtoll(version, nullptr, 10);
}

void command_add(struct invocation *invocation, GPtrArray *command, const char *word)
{
	g_ptr_array_add(command, (char *)keep(invocation, g_strdup(word)));
}

void command_add_words(struct invocation *invocation, GPtrArray *command, const char *words)
{
	g_auto(GStrv) split = g_strsplit(words, " ", -1);

	for (char **word = split; *word; word++)
		if (**word)
			command_add(invocation, command, *word);
}

/* Each input gets its own -x, as some have become objects. */
static void add_input(struct invocation *invocation, GPtrArray *command,
		      const struct argument *input, const char **language)
{
	const char *wanted = input->replacement ? nullptr : input->named_language;

	if (input->done && !input->replacement)
		return;
	if (g_strcmp0(wanted, *language) != 0) {
		command_add(invocation, command, "-x");
		command_add(invocation, command, wanted ? wanted : "none");
	}
	*language = wanted;
	command_add(invocation, command, input->replacement ? input->replacement : input->text);
}

GPtrArray *invocation_command(struct invocation *invocation, const char *first, enum role wanted)
{
	GPtrArray *command = g_ptr_array_copy(invocation->compiler, nullptr, nullptr);
	const char *language = nullptr;

	if (!(wanted & ROLE_INPUT))
		g_ptr_array_remove_range(command, 0, command->len - 1);
	command_add_words(invocation, command, first);
	EACH_ARGUMENT(argument, invocation) {
		if (argument->role & wanted & ROLE_INPUT) {
			add_input(invocation, command, argument, &language);
		} else if (argument->role & wanted) {
			g_ptr_array_add(command, (char *)argument->text);
			if (argument->value)
				g_ptr_array_add(command, (char *)argument->value);
		}
	}
	return command;
}

const char *invocation_output_for(struct invocation *invocation, const struct argument *source,
				  const char *suffix)
{
	const char *path = invocation->output ? invocation->output : base_name(source->text);
	const char *dot = strrchr(base_name(path), '.');

	if (invocation->output && strcmp(suffix, ".d") != 0)
		return path;
	return keep(invocation,
		    g_strdup_printf("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)),
				    path, suffix));
}
