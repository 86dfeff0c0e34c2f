/* The commands that both passes need. */
#include "instrument/cc/compile.h"

#include <stdio.h>
#include <string.h>

/* Only what clang finds as it generates code. It would also expand its own macros once more. */
#define CLANG_QUIET                                                                               \
	"-Qunused-arguments -Xclang -undef -Wno-everything -Wattribute-warning -Wbackend-plugin " \
	"-Winline-asm -Wpass-failed -Xclang -Wframe-larger-than"

/* From version 11 on, GCC names the side files of a link after a.out too. */
static char *dependency_file(struct compilation *compilation)
{
	struct invocation *invocation = compilation->invocation;
	const char *name = invocation_output_for(invocation, compilation->source, ".d");
	bool prefixed = invocation->stage == STAGE_LINK && !invocation->output &&
			!invocation->is_clang &&
			(invocation->inputs > 1 || strcmp(name, "a.d") != 0) &&
			invocation_version(invocation) >= 11;

	return g_strconcat(prefixed ? "a-" : "", name, nullptr);
}

/* The compiler would name both after our own step's output. */
static void name_dependencies(struct compilation *compilation, GPtrArray *command)
{
	struct invocation *invocation = compilation->invocation;

	/* clang takes -Wp,-MD,FILE for -MD -MF FILE. */
	bool named = invocation->is_clang && invocation_find(invocation, "-Wp,-MD,* -Wp,-MMD,*");

	if (!named && !invocation_find(invocation, "-MD -MMD"))
		return;
	if (!named && !invocation_find(invocation, "-MF*")) {
		g_autofree char *file = dependency_file(compilation);

		command_add(invocation, command, "-MF");
		command_add(invocation, command, file);
	}
	if (!invocation_find(invocation, "-M[TQ]*")) {
		/* GCC gives standard input no suffix. */
		bool bare = !invocation->is_clang && g_str_equal(compilation->source->text, "-");

		command_add(invocation, command, "-MQ");
		command_add(
			invocation, command,
			invocation_output_for(invocation, compilation->source, bare ? "" : ".o"));
	}
}

GPtrArray *compile_original(struct compilation *compilation, enum role roles, const char *last)
{
	struct invocation *invocation = compilation->invocation;
	GPtrArray *command =
		invocation_command(invocation, "-g", ROLE_COMMON | ROLE_PREPROCESS | roles);

	if (roles & ROLE_DEPENDENCIES)
		name_dependencies(compilation, command);
	command_add_words(invocation, command, last);
	if (compilation->source->named_language) {
		command_add(invocation, command, "-x");
		command_add(invocation, command, compilation->source->named_language);
	}
	command_add(invocation, command, compilation->source->text);
	return command;
}

GPtrArray *compile_generated(struct compilation *compilation, const char *language,
			     const char *last)
{
	struct invocation *invocation = compilation->invocation;
	/* In DWARF 5, clang gives some files checksums and others none, and its assembler objects.
	 */
	const char *debug =
		invocation->is_clang && invocation->stage == STAGE_ASSEMBLY ? "-gdwarf-4" : "-g";
	/* Files beside an object that is only to be linked would go with it, split DWARF too. */
	GPtrArray *command = invocation_command(
		invocation, debug,
		ROLE_COMMON | (invocation->stage == STAGE_LINK ? 0 : ROLE_SIDE_FILES));

	EACH_ARGUMENT(argument, invocation) {
		/* The assembler searches these too, for .include and .incbin. */
		if (argument->role == ROLE_PREPROCESS && g_str_has_prefix(argument->text, "-I")) {
			g_autofree char *joined =
				g_strconcat(argument->text, argument->value, nullptr);

			command_add(invocation, command, "-Xassembler");
			command_add(invocation, command, joined);
		}
		/* -Werror=NAME also turns the warning on. */
		if (argument->role == ROLE_FATAL && g_str_has_prefix(argument->text, "-Werror=")) {
			g_autofree char *warning =
				g_strconcat("-W", argument->text + strlen("-Werror="), nullptr);

			command_add(invocation, command, warning);
		}
	}
	command_add_words(invocation, command, invocation->is_clang ? CLANG_QUIET : "");
	command_add_words(invocation, command, last);
	command_add_words(invocation, command,
			  invocation->stage == STAGE_ASSEMBLY ? "-S -x" : "-c -x");
	command_add(invocation, command, language);
	command_add_words(invocation, command, "- -o");
	command_add(invocation, command, compilation->output);
	return command;
}

int compile_show(const GString *text)
{
	return fwrite(text->str, 1, text->len, stdout) != text->len || fflush(stdout) != 0;
}
