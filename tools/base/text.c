/* Turning figures and users' bytes into text that is safe to show. */
#include "tools/base/text.h"

#include <stdbool.h>
#include <string.h>

enum { TAB_COLUMNS = 8, CONTROL_PICTURES = 0x2400, REPLACEMENT = 0xfffd };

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

void text_append_printable(GString *out, const char *bytes, gssize length)
{
	g_autofree char *valid = NULL;
	gssize plain = 0;
	int column;

	if (length < 0)
		length = (gssize)strlen(bytes);
	while (plain < length && g_ascii_isprint(bytes[plain]))
		plain++;
	g_string_append_len(out, bytes, plain);
	if (plain == length)
		return;
	valid = g_utf8_make_valid(bytes + plain, length - plain);
	column = (int)(plain % TAB_COLUMNS);
	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		if (character == '\t') {
			g_string_append_len(out, "        ", TAB_COLUMNS - column);
			column = 0;
			continue;
		}
		if (is_unsafe(character))
			character = character < ' ' ? CONTROL_PICTURES + character : REPLACEMENT;
		g_string_append_unichar(out, character);
		column = (column + character_width(character)) % TAB_COLUMNS;
	}
}

char *text_printable(const char *bytes, gssize length)
{
	GString *out = g_string_new(NULL);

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

/* Exports print millions of numbers, and printf would be most of their time. */
void text_append_number(GString *out, uint64_t number)
{
	char digits[20];
	char *first = digits + sizeof(digits);

	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	g_string_append_len(out, first, digits + sizeof(digits) - first);
}

struct figure figure_exact(uint64_t count)
{
	struct figure figure = { "" };
	int length = 0;

	for (int digits = 0; count || !digits; count /= 10, digits++) {
		if (digits && digits % 3 == 0)
			figure.text[length++] = ',';
		figure.text[length++] = (char)('0' + count % 10);
	}
	g_strreverse(figure.text);
	return figure;
}

/* Three significant digits, in the largest unit that keeps the value at 1 or more. */
static struct figure scaled(double value, const char *const *units)
{
	struct figure figure;

	for (; value >= 999.5 && units[1]; units++)
		value /= 1000;
	g_snprintf(figure.text, sizeof(figure.text), "%.*f %s",
		   value < 9.995 ? 2 :
		   value < 99.95 ? 1 :
				   0,
		   value, *units);
	return figure;
}

struct figure figure_short(uint64_t count)
{
	static const char *const units[] = { "", "k", "M", "G", "T", "P", "E", NULL };

	return count < 100000 ? figure_exact(count) : scaled((double)count, units);
}

struct figure figure_time(double ns)
{
	static const char *const units[] = { "ns", "µs", "ms", "s", NULL };

	return scaled(ns, units);
}

struct figure figure_share(double part, double all)
{
	double percent = all > 0 ? 100 * part / all : 0;
	struct figure figure = { "<0.1%" };

	if (part <= 0 || percent >= 0.05)
		g_snprintf(figure.text, sizeof(figure.text), percent < 99.95 ? "%.1f%%" : "%.0f%%",
			   percent);
	return figure;
}
