/* What the readers of one program's runs share while they fill a profile. */
#pragma once

#include "tools/profile/border.h"
#include "tools/read/debug.h"
#include "tools/read/locate.h"
#include "tools/read/pile.h"

/* A program or library that took part. */
struct module {
	uint32_t number; /* in the pile; 0 if it is not there */
	char *name;
	struct binary *binary; /* null if the file is gone or has been rebuilt */
	bool is_user;	       /* the program, or an instrumented library */
	bool has_counts, has_lines, counted_by_clang;
	bool lacks_instructions; /* some of its files have counts of lines only */
	GArray *sites;
	struct debug *debug;
	GHashTable *imports;
	GHashTable *spans; /* see instructions.c */
};

struct reading {
	struct profile *profile;
	const struct border *border;
	const struct pile *pile;
	struct locator locator;
	GPtrArray *modules;
	unsigned uncounted;    /* pieces of assembly */
	GHashTable *module_at; /* by number */
};

/* The module takes over the binary, which may be null. `modules` frees it with module_free. */
struct module *reading_add_module(struct reading *reading, const char *name, struct binary *binary);
void module_free(void *data);

/* Opens the debug information at `path`, and looks the module's sorted sites up in it: their
 * symbols, and with `with_lines` their lines, if those may be the user's. It touches nothing but
 * the module. */
void module_resolve_sites(struct module *module, const char *path, const struct border *border,
			  bool with_lines);

/* Adds a solved graph's counts to the profile. `near` and `built_ns` are as for locator_source. */
struct flow;
void reading_add_flow(struct reading *reading, struct module *module, const struct flow *flow,
		      const char *near, int64_t built_ns);
