/* A diff for machines: JSON, GitHub's workflow commands and GitLab's Code Quality report. */
#include "tools/view/diff_words.h"
#include "tools/view/json_text.h"
#include "tools/base/text.h"

#include <math.h>
#include <string.h>

/* GitHub shows ten annotations of a kind for each step. */
enum { GITHUB_ANNOTATIONS = 10, SUSPECTS_ANNOTATED = 3 };

static void add_place(GString *out, const struct file *file, uint32_t number,
		      const struct function *function)
{
	json_append_next(out, "\n{");
	json_add_string(out, "path", file ? file->name : nullptr);
	json_add_count(out, "line", file ? number : UNKNOWN);
	json_add_string(out, "function", function ? function->name : nullptr);
}

static void add_changes(GString *out, const struct diff *diff)
{
	json_append_next(out, "\n\"lines\":[");
	EACH_CHANGE(change, diff) {
		add_place(out, change->file, change->number, change->function);
		json_add_real(out, "delta", change->delta);
		json_add_string(out, "why", why_names[change->why]);
		json_add_real(out, "base", change->values[BASE]);
		json_add_real(out, "new", change->values[NEW]);
		json_add_flag(out, "edited", change->edited);
		json_add_flag(out, "varies", change_is_noise(change));
		json_add_flag(out, "new_hotspot", change->new_hotspot);
		g_string_append_c(out, '}');
	}
	g_string_append(out, "],\n\"suspects\":[");
	for (unsigned i = 0; i < diff->suspects->len; i++) {
		const struct suspect *suspect = &g_array_index(diff->suspects, struct suspect, i);

		add_place(out, suspect->file, suspect->number, suspect->affects);
		json_add_string(out, "edit", suspect->what);
		g_string_append_c(out, '}');
	}
	g_string_append_c(out, ']');
}

void view_diff_json(GString *out, const struct diff *diff, const struct view_options *)
{
	json_add_string(g_string_append_c(out, '{'), "verdict",
			diff_failed(diff) ? "fail" : "pass");
	json_add_string(out, "metric", metric_names[diff->metric]);
	json_add_real(out, "change", diff->change);
	json_add_real(out, "limit", diff->limit < 0 ? NAN : diff->limit);
	json_add_real(out, "allowed_noise", diff->noise);
	json_add_real(out, "base", diff->totals[BASE]);
	json_add_real(out, "new", diff->totals[NEW]);
	json_add_string(out, "worst_function", diff->worst ? diff->worst->name : nullptr);
	json_add_real(out, "worst_function_growth", diff->worst_growth);
	json_append_next(out, diff->time.known ? "\n\"time\":{" : "\n\"time\":null");
	if (diff->time.known) {
		json_add_real(out, "change", diff->time.change);
		json_add_real(out, "low", diff->time.low);
		json_add_real(out, "high", diff->time.high);
		json_add_flag(out, "significant", diff->time.significant);
		json_add_flag(out, "unexplained", diff->time.unexplained);
		g_string_append_c(out, '}');
	}
	add_changes(out, diff);
	g_string_append(out, "}\n");
}

static int share_line(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return a->file == b->file && a->number == b->number;
}

/* The lines that grew, with room left for the likeliest edits behind them. */
static GPtrArray *annotations(const struct diff *diff, int count)
{
	GPtrArray *suspects =
		diff_list(diff, LIST_SUSPECTS, MIN(SUSPECTS_ANNOTATED, MAX(count / 3, 1)));
	GPtrArray *list =
		diff_list(diff, LIST_GREW, count ? MAX(count - (int)suspects->len, 1) : 0);

	for (unsigned i = suspects->len; i--;)
		if (g_ptr_array_find_with_equal_func(list, suspects->pdata[i], share_line, nullptr))
			g_ptr_array_remove_index(suspects, i);
	g_ptr_array_extend_and_steal(list, suspects);
	return list;
}

static char *message_of(const struct diff *diff, const struct finding *finding)
{
	g_autoptr(GString) text = g_string_new(nullptr);
	g_autofree char *why = text_printable(finding->why, -1);

	if (*finding->delta.text)
		g_string_printf(text, "%s %s per run (%s of the total), %s", finding->delta.text,
				metric_names[diff->metric], finding->share.text, why);
	else
		g_string_printf(text, "May be the cause: %s", why);
	if (*finding->text)
		text_append_cut(g_string_append(text, ": "), finding->text, 200);
	return g_string_free(g_steal_pointer(&text), false);
}

/* A property ends at a comma or a colon, and any value at the end of the line. */
static void append_command_text(GString *out, const char *text, bool is_property)
{
	g_autofree char *valid =
		is_property ? g_utf8_make_valid(text, -1) : text_printable(text, -1);

	for (const char *at = valid; *at; at++) {
		if (strchr(is_property ? "%:," : "%", *at) || g_ascii_iscntrl(*at))
			g_string_append_printf(out, "%%%02X", (unsigned char)*at);
		else
			g_string_append_c(out, *at);
	}
}

void view_diff_github(GString *out, const struct diff *diff, const struct view_options *options)
{
	g_autoptr(GPtrArray) sentences = diff_sentences(diff);
	g_autoptr(GPtrArray) list =
		annotations(diff, options->top ? MIN(options->top, GITHUB_ANNOTATIONS - 1) :
						 GITHUB_ANNOTATIONS - 1);
	const char *level = diff_failed(diff) ? "error" : "notice";

	EACH(finding, finding, list) {
		g_autofree char *message = message_of(diff, finding);

		g_string_append_printf(out, "::%s ", level);
		if (finding->file) {
			append_command_text(g_string_append(out, "file="), finding->file->name,
					    true);
			g_string_append_printf(out, ",line=%u,", MAX(finding->number, 1));
		}
		append_command_text(g_string_append(out, "title=linecost::"), message, false);
		g_string_append_c(out, '\n');
	}
	g_string_append_printf(out, "::%s title=linecost::", level);
	for (unsigned i = 0; i < sentences->len; i++)
		append_command_text(g_string_append(out, i ? "%0A" : ""), sentences->pdata[i],
				    false);
	g_string_append_c(out, '\n');
}

void view_diff_gitlab(GString *out, const struct diff *diff, const struct view_options *options)
{
	g_autoptr(GPtrArray) list = annotations(diff, options->top);
	unsigned index = 0;

	g_string_append_c(out, '[');
	EACH(finding, finding, list) {
		g_autofree char *message = message_of(diff, finding),
				*place = finding_place(finding);
		/* GitLab shows one of those that have the same fingerprint. */
		g_autofree char *identity =
			g_strdup_printf("%s %s %u", place, finding->why, index++);
		g_autofree char *fingerprint =
			g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);

		if (!finding->file)
			continue;
		json_append_next(out, "\n{");
		json_add_string(out, "description", message);
		json_add_string(out, "check_name", "linecost");
		json_add_string(out, "fingerprint", fingerprint);
		json_add_string(out, "severity", diff_failed(diff) ? "major" : "info");
		json_append_next(out, "\"location\":{");
		json_add_string(out, "path", finding->file->name);
		g_string_append_printf(out, ",\"lines\":{\"begin\":%u}}}", MAX(finding->number, 1));
	}
	g_string_append(out, "]\n");
}
