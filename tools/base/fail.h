/* Errors for users: one line that names the thing, the cause and the next step. */
#pragma once

#include <glib.h>

/* Sets *error and returns false. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints "linecost: " and one line to stderr, with control characters made visible. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
