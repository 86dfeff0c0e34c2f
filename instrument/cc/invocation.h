/* A compiler's command line, as GCC and clang read it. */
#pragma once

#include "instrument/arrays.h"

#include <glib.h>

enum role {
	ROLE_COMMON = 1 << 0,
	ROLE_PREPROCESS = 1 << 1,
	ROLE_DEPENDENCIES = 1 << 2,
	ROLE_FATAL = 1 << 3, /* makes errors of warnings */
	ROLE_LINK = 1 << 4,
	ROLE_STAGE = 1 << 5, /* -c and -S */
	ROLE_OUTPUT = 1 << 6,
	ROLE_LANGUAGE = 1 << 7,
	ROLE_INPUT = 1 << 8,
	ROLE_SIDE_FILES = 1 << 9, /* asks for files that are named after the output */
	ROLE_FORM = 1 << 10,	  /* shapes the output of -E, and means nothing to a compilation */
};

enum language { LANGUAGE_NONE, LANGUAGE_C, LANGUAGE_PREPROCESSED_C, LANGUAGE_OTHER };

struct argument {
	const char *text, *value; /* the value is null unless it is a word of its own */
	enum role role;
	/* For an input: */
	enum language language;	    /* none for objects, assembly and headers */
	const char *named_language; /* by -x, or null */
	char *replacement;	    /* the object that it has been compiled to */
	bool is_assembly;
	bool done;
};

enum stage { STAGE_LINK, STAGE_OBJECT, STAGE_ASSEMBLY, STAGE_NO_CODE };

struct invocation {
	char **original;
	GPtrArray *compiler; /* with ccache or the like before it */
	GArray *arguments;
	GPtrArray *strings;
	enum stage stage;
	const char *output;
	unsigned inputs, sources, headers;
	bool is_clang;
};

/* `words` start with the compiler, and are borrowed. */
void invocation_init(struct invocation *invocation, char **words);
void invocation_clear(struct invocation *invocation);

#define EACH_ARGUMENT(item, invocation) EACH_VALUE(argument, item, (invocation)->arguments)

/* The last option that matches any of the extended globs, which are parted by blanks; or null. */
const struct argument *invocation_find(const struct invocation *invocation, const char *globs);

/* Whether the last of the options matching `on` or `off` matches `on`. */
bool invocation_enables(const struct invocation *invocation, const char *on, const char *off);

/* What the compiler builds for, if that is not x86-64 Linux; else null. Free with g_free. */
char *invocation_foreign_target(const struct invocation *invocation);

/* The compiler's major version. */
int invocation_version(const struct invocation *invocation);

/* Starts a command with the compiler, then `first`, then the arguments that have these roles.
 * The array borrows its strings. `first` is parted by blanks. Without ROLE_INPUT it leaves out
 * ccache and the like, which can do nothing for such steps. */
GPtrArray *invocation_command(struct invocation *invocation, const char *first, enum role roles);

/* Adds words, which are parted by blanks, or one word as it is. */
void command_add_words(struct invocation *invocation, GPtrArray *command, const char *words);
void command_add(struct invocation *invocation, GPtrArray *command, const char *word);

/* The file that the compiler would write for this source by default. The invocation owns it. */
const char *invocation_output_for(struct invocation *invocation, const struct argument *source,
				  const char *suffix);
