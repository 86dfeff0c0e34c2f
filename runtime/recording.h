/* This process's recording: choosing its file, and mapping it.
 *
 * The descriptor is closed at once. The mapping alone survives kills, closed descriptors and
 * dropped rights, is shared with forked children, and holds the lock that marks the file as live.
 */
#pragma once

#include "arena.h"

/* Its header is null while nothing is being recorded. */
extern struct arena recording;

/* Maps a file for the program at `path`, with room for many copies of `counter_bytes`. On
 * failure, says so on stderr and returns false. */
bool recording_open(const char *path, const struct recording_id *id, size_t counter_bytes);

/* Signal-safe. Cuts the file down to what it holds, and undoes that. */
void recording_shrink(void);
void recording_regrow(void);

/* Signal-safe. Says once on stderr, if so, that the recording ran out of room. */
void recording_check_room(void);

/* Signal-safe. Whether to spend room sparingly from now on. */
bool recording_nearly_full(void);
