/* Paths in quotes, as compilers write them into line markers and into assembly. */
#pragma once

#include <glib.h>
#include <string.h>

/* Undoes the escapes. A string that was cut short may end in half of one, which GLib would warn
 * of; that is dropped. Free with g_free. */
static inline char *quoted_unescape(const char *inner)
{
	size_t length = strlen(inner), backslashes = 0;
	g_autofree char *whole = nullptr;

	while (backslashes < length && inner[length - 1 - backslashes] == '\\')
		backslashes++;
	whole = g_strndup(inner, length - backslashes % 2);
	return g_strcompress(whole);
}
