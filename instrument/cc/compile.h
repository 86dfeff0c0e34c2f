/* Compiles one source through a pass. */
#pragma once

#include "instrument/cc/invocation.h"
#include "instrument/cc/job.h"
#include "instrument/cc/wrapper.h"
#include "instrument/notes.h"

/* Atomic, as threads need no flag that we could go by. The user's own choice comes later and wins.
 */
#define GCOV_FLAGS "--coverage -fprofile-update=atomic"

struct compilation {
	const struct wrapper_settings *settings;
	struct invocation *invocation;
	struct unit_settings unit;
	const struct argument *source;
	GBytes *standard_input; /* null unless some source is that */
	const char *output;
};

/* Each returns the compiler's status, having shown its messages. Or, with *why set, it leaves
 * the source to gcov's counters. */
typedef int compile_function(struct compilation *compilation, GError **why);
compile_function compile_with_source_pass, compile_with_assembly_pass,
	compile_with_adopted_counters;

/* The roles that bear on the compiler's verdict on the original. */
static inline enum role compile_checked_roles(const struct compilation *compilation)
{
	return ROLE_FATAL | (compilation->invocation->stage == STAGE_LINK ? 0 : ROLE_LINK);
}

/* A command that reads the original source with the arguments of these roles, and then `last`. */
GPtrArray *compile_original(struct compilation *compilation, enum role roles, const char *last);

/* A command that makes the output from text on its standard input. */
GPtrArray *compile_generated(struct compilation *compilation, const char *language,
			     const char *last);

/* Prints annotated text for --show-annotated, and returns the status. */
int compile_show(const GString *text);
