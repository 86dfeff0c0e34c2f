/* Turning users' bytes into text that is safe to show. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* Lengthens the string, and returns where the new bytes go. Reports append millions of short
 * pieces, and GLib's general insertion would be most of their time. */
static inline char *text_extend(GString *out, size_t length)
{
	size_t start = out->len;

	if (start + length >= out->allocated_len)
		g_string_set_size(out, start + length);
	out->len = start + length;
	out->str[out->len] = '\0';
	return out->str + start;
}

static inline void text_append(GString *out, const char *bytes, size_t length)
{
	memcpy(text_extend(out, length), bytes, length);
}

/* Frees `more`. A large one keeps its memory, and so need not be copied to fresh pages. */
void text_append_and_free(GString *out, GString *more);

/* Returns valid UTF-8 with tabs expanded and each control character replaced by one visible
 * character, so columns stay as they were. `length` may be -1. Free with g_free. */
char *text_printable(const char *bytes, gssize length);

/* The same, appended. Returns its width. */
int text_append_printable(GString *out, const char *bytes, gssize length);

/* In terminal columns. */
int text_width(const char *text);

/* Appends printable text, cut to `width` columns with an ellipsis if it is wider. */
void text_append_cut(GString *out, const char *text, int width);

/* Appends the bytes as they are, but for control characters and those in `also`, which become "?".
 */
void text_append_one_line(GString *out, const char *text, const char *also);

static inline const char *text_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
