/* Finds the files that a build names, also where the build was moved or its paths were mapped. */
#pragma once

#include "tools/profile/profile.h"

struct locator {
	char *program_folder, *root;
	GPtrArray *bases; /* folders to search, the likeliest first */
	GHashTable *files;
};

/* `root` may be null. */
void locator_init(struct locator *locator, const char *program_path, const char *root);
void locator_clear(struct locator *locator);

/* Returns where the file is, or else null. `near` is a folder of the build, or null. */
char *locator_find(const struct locator *locator, const char *directory, const char *path,
		   const char *near);

/* The profile's file for a source that was compiled by `built_ns`. */
struct file *locator_source(struct locator *locator, struct profile *profile, const char *directory,
			    const char *path, const char *near, int64_t built_ns);
