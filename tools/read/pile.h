/* The sum of any number of recordings, held in memory in the format of one. */
#pragma once

#include "runtime/arena.h"

#include <glib.h>

struct pile {
	struct arena arena;
	GHashTable *units;	  /* gcov records, by module and path */
	GHashTable *blocks;	  /* one for each module's number */
	GHashTable *far_children; /* of nodes that have too many to search in turn */
	unsigned files, running;
	uint64_t
		counts_hash; /* linear in the counters, so that what a file adds tells its counts */
};

void pile_init(struct pile *pile);
void pile_clear(struct pile *pile);
typedef struct pile Pile;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pile, pile_clear)

/* `running` says that a process still writes to the file. `path` is only for errors. */
bool pile_add(struct pile *pile, GBytes *recording, bool running, const char *path, GError **error);

/* Returns the records of one type, oldest first, without any that are malformed. */
GPtrArray *pile_records(const struct arena *arena, enum recording_record_type type);

/* The counters of a block that pile_records returned. */
uint64_t *pile_block_counters(const struct arena *arena, const struct recording_block *block);

/* Calls `visit` for each node, callers first, with what it returned for the node's caller.
 * Returns false if the tree is damaged. */
bool pile_walk(const struct arena *arena, void *root,
	       void *(*visit)(void *data, void *caller, const struct recording_node *node),
	       void *data);
