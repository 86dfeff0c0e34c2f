/* Reads a saved JSON profile (docs/json-format.md). */
#pragma once

#include "tools/read/json_document.h"
#include "tools/read/program.h"

/* The profile comes finished, but its sources have not been looked at. `path` is for errors. */
struct profile *json_read(GBytes *bytes, const char *path, const struct read_options *options,
			  GError **error);
