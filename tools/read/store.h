/* The folders that hold a program's recordings. The runtime's side is runtime/recording.c. */
#pragma once

#include "tools/read/binary.h"
#include "tools/read/pile.h"

struct stored {
	char *path;
	bool this_build;
	unsigned runs;
};

/* Returns struct stored for the program's recordings, of this build and of others. */
GPtrArray *store_list(const struct binary *program);

/* The same for every recording in one folder; `program` may be null. */
GPtrArray *store_list_folder(const char *folder, const struct binary *program);

bool store_read(const struct stored *stored, struct pile *pile, GError **error);

/* Deletes the recordings of all builds, and says how many runs they held. */
bool store_reset(const struct binary *program, unsigned *runs, GError **error);

/* Makes an empty folder for one run to record in. Free with g_free. */
char *store_new_scratch(const struct binary *program, GError **error);

/* Moves that run to where it would have been recorded, and removes the folder. */
void store_keep_scratch(const char *scratch, const struct binary *program);
