/* Turns what debug information says about an address into frames of the profile. */
#pragma once

#include "tools/read/reading.h"

struct frames {
	struct reading *reading;
	GHashTable *functions; /* for each scope */
	GHashTable *files;     /* for each of libdw's strings */
	GHashTable *declared;  /* lists of counted functions, for each file and line */
};

/* Call it once the counts are in, so that time goes to the same functions. */
void frames_init(struct frames *frames, struct reading *reading);
void frames_clear(struct frames *frames);

/* Adds the site's frames under `caller`, and returns the innermost. `called_as` is the name by
 * which the caller reached it, or null. `module` is null for code of no file. */
struct stack *frames_push(struct frames *frames, struct stack *caller, struct module *module,
			  const struct site *site, const char *called_as);

/* The frame, without a caller, for one of the site's scopes at a position in it. */
struct stack frames_describe(struct frames *frames, const struct module *module,
			     const struct site *site, const struct scope *scope,
			     const struct position *position);

/* The function for a site that has no scope. */
struct function *frames_function_by_symbol(struct frames *frames, struct module *module,
					   const struct site *site, const char *called_as);

/* The name behind a GOT slot, or null. */
const char *module_import(struct module *module, uint64_t slot);
