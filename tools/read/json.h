/* Reads a saved JSON profile (docs/json-format.md). */
#pragma once

#include "tools/read/program.h"

/* Whether the bytes start as a JSON object does. */
bool json_is_likely(GBytes *bytes);

/* The profile comes finished, but its sources have not been looked at. `path` is for errors. */
struct profile *json_read(GBytes *bytes, const char *path, const struct read_options *options,
			  GError **error);
