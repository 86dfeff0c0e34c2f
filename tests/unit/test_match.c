/* Changes a random source at random, and checks that its lines are matched with what they became.
 */
#include "tests/unit/property.h"
#include "tools/compare/match.h"
#include "tools/profile/fingerprint.h"
#include "tools/profile/finish.h"

/* A source is a list of these. Each function has a unique first line and ends in a common one. */
struct text_line {
	enum { HEAD, STATEMENT, BRACE, COMMENT } kind;
	unsigned name;
	unsigned indent;
	uint32_t origin; /* its number in the base, or 0 if it is new */
};

#define LINE(lines, index) g_array_index(lines, struct text_line, index)

static GArray *random_source(void)
{
	GArray *lines = g_array_new(false, false, sizeof(struct text_line));

	for (unsigned functions = 2 + pick(8); functions--;)
		for (unsigned i = 0, last = 2 + pick(8); i <= last; i++)
			g_array_append_vals(lines,
					    &(struct text_line){ i == 0	  ? HEAD :
								 i < last ? STATEMENT :
									    BRACE,
								 lines->len, 0, lines->len + 1 },
					    1);
	return lines;
}

static struct profile *profile_of(const GArray *lines)
{
	struct profile *profile = profile_new();
	struct file *file = profile_file(profile, "/absent/a.c");
	GString *text = g_string_new(nullptr);

	for (unsigned i = 0; i < lines->len; i++) {
		const struct text_line *line = &LINE(lines, i);

		g_string_append_printf(text, "%*s", (int)line->indent, "");
		if (line->kind == HEAD)
			g_string_append_printf(text, "void f%u(void) {\n", line->name);
		else if (line->kind == STATEMENT)
			g_string_append_printf(text, "sum += v%u;\n", line->name);
		else
			g_string_append(text, line->kind == BRACE ? "}\n" : "/* note */\n");
		if (line->kind != COMMENT)
			profile_line(profile, file, i + 1)->figures.runs = 1;
	}
	file->source = source_new(g_string_free_to_bytes(text));
	fingerprints_take(file);
	profile_finish(profile, &(struct border){}, "/absent");
	return profile;
}

static void shift(GArray *lines)
{
	g_array_insert_vals(lines, pick(lines->len + 1), &(struct text_line){ .kind = COMMENT }, 1);
	LINE(lines, pick(lines->len)).indent = pick(9);
}

static unsigned random_line(const GArray *lines, unsigned kind)
{
	unsigned index = pick(lines->len);

	while (LINE(lines, index).kind != kind)
		index = (index + 1) % lines->len;
	return index;
}

static void move_function(GArray *lines)
{
	g_autoptr(GArray) function = g_array_new(false, false, sizeof(struct text_line));
	unsigned first = random_line(lines, HEAD);

	do
		g_array_append_val(function, LINE(lines, first + function->len));
	while (LINE(function, function->len - 1).kind != BRACE);
	g_array_remove_range(lines, first, function->len);
	g_array_insert_vals(lines, random_line(lines, BRACE) + 1, function->data, function->len);
}

static void rename_variable(GArray *lines)
{
	LINE(lines, random_line(lines, STATEMENT)).name += 1000;
}

static void add_statement(GArray *lines)
{
	g_array_insert_vals(lines, random_line(lines, HEAD) + 1,
			    &(struct text_line){ STATEMENT, 500 + lines->len, 0, 0 }, 1);
}

/* Each line must be matched with its origin, both ways, and a new line with nothing. */
static void check_changes(void (*change)(GArray *lines))
{
	g_autoptr(GArray) lines = random_source();
	g_autoptr(Profile) base = profile_of(lines), new = nullptr;
	unsigned base_lines = lines->len, matched = 0;
	struct match match;

	for (unsigned i = 1 + pick(6); i--;) {
		change(lines);
		shift(lines);
	}
	new = profile_of(lines);
	match_init(&match, base, new);
	for (uint32_t i = 1; i < match.count[NEW]; i++) {
		const struct row *row = &match.rows[NEW][i];
		uint32_t origin = LINE(lines, row->number - 1).origin;

		g_assert_cmpuint(row->partner == NO_ROW ? 0 : match.rows[BASE][row->partner].number,
				 ==, origin);
		if (origin)
			g_assert_cmpuint(match.rows[BASE][row->partner].partner, ==, i);
		matched += origin != 0;
	}
	g_assert_cmpuint(matched, ==, base_lines);
	match_clear(&match);
}

static void shifted_lines_match(void)
{
	check_changes(shift);
}

static void moved_functions_match(void)
{
	check_changes(move_function);
}

static void edited_lines_match(void)
{
	check_changes(rename_variable);
}

static void added_lines_match_nothing(void)
{
	check_changes(add_statement);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, nullptr);
	property_add("/match/shifts", shifted_lines_match);
	property_add("/match/moves", moved_functions_match);
	property_add("/match/edits", edited_lines_match);
	property_add("/match/additions", added_lines_match_nothing);
	return g_test_run();
}
