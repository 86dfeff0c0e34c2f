/* Turning users' bytes into text that is safe to show. */
#include "tools/base/text.h"

#include <string.h>

enum { TAB_COLUMNS = 8, CONTROL_PICTURES = 0x2400, REPLACEMENT = 0xfffd };

void text_append_and_free(GString *out, GString *more)
{
	if (more->len > out->len) {
		GString joined = *g_string_prepend_len(more, out->str, (gssize)out->len);

		*more = *out;
		*out = joined;
	} else {
		text_append(out, more->str, more->len);
	}
	g_string_free(more, true);
}

static int character_width(gunichar character)
{
	if (character < 0x80 || (character >= 0x2500 && character < 0x2580)) /* or part of a box */
		return 1;
	return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

/* Besides the controls proper: line separators, and the marks that reorder text. */
static bool is_unsafe(gunichar character)
{
	return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069) || character == 0xfffe ||
	       character == 0xffff;
}

/* How many bytes from the start are printable ASCII. Whole sources pass here, so take eight at
 * once: a byte's top bit shows if it was set, if taking a blank borrows, or if adding one carries.
 */
static size_t plain_length(const char *bytes, size_t length)
{
	const uint64_t each = UINT64_MAX / 0xff;
	size_t plain = 0;

	for (uint64_t word; plain + sizeof(word) <= length; plain += sizeof(word)) {
		memcpy(&word, bytes + plain, sizeof(word));
		if ((word | (word - each * ' ') | (word + each)) & each * 0x80)
			break;
	}
	while (plain < length && g_ascii_isprint(bytes[plain]))
		plain++;
	return plain;
}

int text_append_printable(GString *out, const char *bytes, gssize length)
{
	size_t size_bytes = length < 0 ? strlen(bytes) : (size_t)length;
	size_t plain = plain_length(bytes, size_bytes), width = plain;
	g_autofree char *valid = nullptr;

	text_append(out, bytes, plain);
	if (plain < size_bytes)
		valid = g_utf8_make_valid(bytes + plain, (gssize)(size_bytes - plain));
	for (const char *at = valid; at && *at; at = g_utf8_next_char(at)) {
		gunichar character =
			(unsigned char)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at);
		size_t blanks = TAB_COLUMNS - width % TAB_COLUMNS;

		if (character == '\t') {
			memset(text_extend(out, blanks), ' ', blanks);
			width += blanks;
		} else if (g_ascii_isprint(*at)) {
			g_string_append_c(out, *at);
			width++;
		} else {
			if (is_unsafe(character))
				character = character < ' ' ? CONTROL_PICTURES + character :
							      REPLACEMENT;
			g_string_append_unichar(out, character);
			width += (size_t)character_width(character);
		}
	}
	return (int)MIN(width, INT_MAX / 2);
}

char *text_printable(const char *bytes, gssize length)
{
	GString *out = g_string_new(nullptr);

	text_append_printable(out, bytes, length);
	return g_string_free(out, false);
}

int text_width(const char *text)
{
	int width = 0;

	for (; *text; text = g_utf8_next_char(text))
		width += (unsigned char)*text < 0x80 ? 1 : character_width(g_utf8_get_char(text));
	return width;
}

void text_append_cut(GString *out, const char *text, int width)
{
	const char *end = text;

	if (text_width(text) <= width) {
		g_string_append(out, text);
		return;
	}
	while (*end && (width -= character_width(g_utf8_get_char(end))) >= 1)
		end = g_utf8_next_char(end);
	g_string_append_len(out, text, end - text);
	g_string_append(out, "…");
}

void text_append_one_line(GString *out, const char *text, const char *also)
{
	for (; *text; text++)
		g_string_append_c(out, g_ascii_iscntrl(*text) || strchr(also, *text) ? '?' : *text);
}
