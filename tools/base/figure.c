/* Numbers as text. */
#include "tools/base/figure.h"

#include "tools/base/text.h"

/* Exports print millions of numbers, and printf would be most of their time. Returns the first of
 * the digits that end at `end`. */
static char *digits_before(char *end, uint64_t number, bool grouped)
{
	for (int digits = 0; number || !digits; number /= 10, digits++) {
		if (grouped && digits && digits % 3 == 0)
			*--end = ',';
		*--end = (char)('0' + number % 10);
	}
	return end;
}

void figure_append(GString *out, uint64_t number)
{
	char digits[20], *end = digits + sizeof(digits), *first = digits_before(end, number, false);

	text_append(out, first, (size_t)(end - first));
}

static struct figure figure_of(uint64_t count, bool grouped)
{
	char digits[2 * sizeof(struct figure)] = "";
	struct figure figure;

	memcpy(figure.text, digits_before(digits + sizeof(figure), count, grouped), sizeof(figure));
	return figure;
}

struct figure figure_plain(uint64_t count)
{
	return figure_of(count, false);
}

struct figure figure_exact(uint64_t count)
{
	return figure_of(count, true);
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
	static const char *const units[] = { "", "k", "M", "G", "T", "P", "E", nullptr };

	return count < 100000 ? figure_exact(count) : scaled((double)count, units);
}

struct figure figure_time(double ns)
{
	static const char *const units[] = { "ns", "µs", "ms", "s", nullptr };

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
