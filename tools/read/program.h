/* Builds a profile from a program, its recordings, its notes and its debug information. */
#pragma once

#include "tools/profile/border.h"
#include "tools/read/binary.h"

struct stored;

struct read_options {
	struct border border;
	bool with_variation; /* for a diff: also read the headers, and how single runs differ */
	char *root;	     /* canonical, or null */
};

/* Where one run, on its own, has left its data. */
struct single_run {
	const char *folder;
	GHashTable *gcda_before;     /* from gcov_snapshot */
	uint64_t cpu_ns;	     /* as the kernel reported it */
	const struct stored *stored; /* or else: the one recording that holds it */
};

/* Reads all runs of this build, or only `run` if that is given. The profile comes finished. */
struct profile *program_read(const char *path, const struct read_options *options,
			     const struct single_run *run, GError **error);
