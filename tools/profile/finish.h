/* The last step before a view: keeps what lies within the border, names it and puts it in order. */
#pragma once

#include "tools/profile/border.h"

/* The border must have been drawn. With no `root`, takes the sources' git top level, or else
 * their common folder. */
void profile_finish(struct profile *profile, const struct border *border, const char *root);

/* Warns of sources that are missing, have changed since the build, or cannot be verified. */
void profile_check_sources(struct profile *profile);

/* Orders by file and position; for g_ptr_array_sort. */
int compare_functions(const void *left, const void *right);
