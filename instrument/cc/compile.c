/* The commands that both passes need. */
#include "instrument/cc/compile.h"

#include <stdio.h>

/* The compiler would name both after our own step's output. */
static void name_dependencies(struct compilation *compilation, GPtrArray *command)
{
	struct invocation *invocation = compilation->invocation;

	if (!invocation_find(invocation, "-MD -MMD"))
		return;
	if (!invocation_find(invocation, "-MF*")) {
		command_add(invocation, command, "-MF");
		command_add(invocation, command,
			    invocation_output_for(invocation, compilation->source, ".d"));
	}
	if (!invocation_find(invocation, "-M[TQ]*")) {
		command_add(invocation, command, "-MQ");
		command_add(invocation, command,
			    invocation_output_for(invocation, compilation->source, ".o"));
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
	GPtrArray *command = invocation_command(invocation, "-g", ROLE_COMMON);

	command_add_words(invocation, command, invocation->is_clang ? "-w -Qunused-arguments" : "");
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
