/* Compiles one source through a pass. */
#pragma once

#include "instrument/cc/invocation.h"
#include "instrument/cc/job.h"
#include "instrument/cc/wrapper.h"
#include "instrument/notes.h"

struct compilation {
	const struct wrapper_settings *settings;
	struct invocation *invocation;
	struct unit_settings unit;
	const struct argument *source;
	GBytes *standard_input; /* NULL unless some source is that */
	const char *output;
};

/* Each returns the compiler's status, having shown its messages. Or, with *why set, it has shown
 * nothing and leaves the source to gcov's counters. */
int compile_with_source_pass(struct compilation *compilation, GError **why);
int compile_with_assembly_pass(struct compilation *compilation, GError **why);

/* A command that reads the original source with the arguments of these roles, and then `last`. */
GPtrArray *compile_original(struct compilation *compilation, enum role roles, const char *last);

/* A command that makes the output from text on its standard input. */
GPtrArray *compile_generated(struct compilation *compilation, const char *language,
			     const char *last);

/* Prints annotated text for --show-annotated, and returns the status. */
int compile_show(const GString *text);
