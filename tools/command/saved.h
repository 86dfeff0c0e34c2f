/* What the commands that work on several profiles share. */
#pragma once

#include "tools/command/command.h"
#include "tools/compare/diff.h"

/* Like command_read, but does not look at the sources: they may be another version's. */
struct profile *saved_read(const char *path, const struct options *options, GError **error);

/* Each reads its arguments side by side. */
GPtrArray *saved_read_some(const struct options *options, unsigned first, unsigned count,
			   GError **error);
GPtrArray *saved_read_all(const struct options *options, GError **error);

/* `name` may be null. */
bool saved_metric(const char *name, enum metric *metric, GError **error);

/* Returns the index of --format among `names`, whose first is the default; or -1. */
int saved_format(const struct options *options, const char *const *names, GError **error);
