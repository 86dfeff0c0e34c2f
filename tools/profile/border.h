/* The border between the user's code and the rest, and the rules that move it. */
#pragma once

#include "tools/profile/profile.h"

struct border {
	GArray *rules; /* null for none; the last that matches decides */
};

/* A pattern is a glob for a function's name, a library's, a path, or whole parts of a path. */
void border_add(struct border *border, const char *pattern, bool include);
void border_clear(struct border *border);

/* Whether code that is foreign by default may turn out to be the user's. */
bool border_widens(const struct border *border);

/* Whether the path lies in a system or compiler include directory. */
bool border_is_system(const char *path);

/* Whether code that was compiled in this folder is GCC's own, such as libgcc or libstdc++. Some
 * builds of GCC leave debug information in those. The folder may be null. */
bool border_is_toolchain(const char *directory);

bool border_is_system_library(const char *path);

/* Whether an --include names the function or its library. It changes no rule, so any thread may
 * ask. */
bool border_includes_symbol(const struct border *border, const char *symbol, const char *module);

bool border_holds_file(const struct border *border, const struct file *file);

bool border_holds_function(const struct border *border, const struct function *function);

/* Sets is_user on every function, and warns of rules that matched nothing. */
void border_draw(const struct border *border, struct profile *profile);
