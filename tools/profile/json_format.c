/* Paths in JSON profiles. A path is bytes, and must come back as it was to be found again. */
#include "tools/profile/json_format.h"

#include <glib.h>

/* A byte that is no part of UTF-8 stands as the private-use character of this plus its value. */
enum { BYTES_FROM = 0xef00 };

static gboolean stands_for_byte(gunichar character)
{
	return character >= BYTES_FROM + 0x80 && character <= BYTES_FROM + 0xff;
}

char *json_path_encode(const char *path)
{
	GString *out = g_string_new(nullptr);

	while (*path) {
		gunichar character = g_utf8_get_char_validated(path, -1);

		if (g_unichar_validate(character) && !stands_for_byte(character)) {
			path = g_utf8_next_char(path);
			g_string_append_unichar(out, character);
		} else {
			g_string_append_unichar(out, BYTES_FROM + (unsigned char)*path++);
		}
	}
	return g_string_free(out, FALSE);
}

char *json_path_decode(const char *text)
{
	GString *out = g_string_new(nullptr);

	while (*text) {
		gunichar character = g_utf8_get_char_validated(text, -1);

		g_string_append_c(out, stands_for_byte(character) ? (char)character : *text);
		text = stands_for_byte(character) ? g_utf8_next_char(text) : text + 1;
	}
	return g_string_free(out, FALSE);
}
