/* What every format says about a diff. */
#include "tools/view/diff_words.h"

#include "tools/profile/names.h"
#include "tools/profile/source.h"
#include "tools/base/figure.h"
#include "tools/base/text.h"

#include <math.h>

/* Beside the largest change, one under this share of it is not worth a row. */
constexpr double LEAST_SHOWN = 0.005;
enum { MAX_SUSPECTS = 5 };

const char *const list_titles[] = { "Lines that grew", "Edits that may be the cause",
				    "Lines that improved" };

struct figure metric_figure(enum metric metric, double value)
{
	return metric == METRIC_TIME ? figure_time(value) :
				       figure_short((uint64_t)(MIN(value, 0x1p62) + 0.5));
}

static struct figure percent(double share)
{
	struct figure figure;

	g_snprintf(figure.text, sizeof(figure.text),
		   fabs(share) < 0.001 && share != 0 ? "%+.2g%%" : "%+.1f%%", 100 * share);
	return figure;
}

static void finding_free(void *data)
{
	struct finding *finding = data;

	g_free(finding->why);
	g_free(finding->text);
	g_free(finding);
}

char *finding_place(const struct finding *finding)
{
	return finding->file ? g_strdup_printf("%s:%u", finding->file->name, finding->number) :
			       g_strdup("");
}

static char *text_at(struct file *file, uint32_t number, const struct function *function)
{
	char *text = file ? source_text(file, number) : nullptr;
	g_autofree char *name = function && !text ? names_shorten(function->name) : nullptr;
	g_autofree char *words = name ? g_strconcat("in ", name, nullptr) : nullptr;

	return text ? g_strstrip(text) : text_printable(words ? words : "", -1);
}

static struct finding describe_change(const struct diff *diff, const struct change *change)
{
	bool has_text = change->why != WHY_REMOVED && !change->is_function;
	struct finding finding = { change->file, change->number,
				   .share = percent(change->delta / diff->totals[BASE]) };

	g_snprintf(finding.delta.text, sizeof(finding.delta.text), "%c%s",
		   change->delta > 0 ? '+' : '-',
		   metric_figure(diff->metric, fabs(change->delta)).text);
	finding.why = g_strconcat(why_names[change->why],
				  change->edited && change->why > WHY_REMOVED ? ", edited" : "",
				  change->new_hotspot ? ", new hotspot" : "",
				  !change_is_noise(change)    ? "" :
				  diff->metric == METRIC_TIME ? ", within noise" :
								", varies",
				  nullptr);
	finding.text = text_at(has_text ? change->file : nullptr, change->number, change->function);
	return finding;
}

static struct finding describe_suspect(const struct suspect *suspect)
{
	g_autofree char *name = names_shorten(suspect->affects->name);

	return (struct finding){ suspect->file, suspect->number,
				 .why = g_strdup_printf("%s; affects %s", suspect->what, name),
				 .text = text_at(*suspect->what == 'r' ? nullptr : suspect->file,
						 suspect->number, nullptr) };
}

GPtrArray *diff_list(const struct diff *diff, enum list_kind kind, int top)
{
	GPtrArray *list = g_ptr_array_new_with_free_func(finding_free);
	const struct change *changes = (const struct change *)diff->changes->data;
	unsigned count = diff->changes->len, most = top ? (unsigned)top : G_MAXUINT;
	double least =
		count && top ? LEAST_SHOWN * MAX(changes[0].delta, -changes[count - 1].delta) : 0;
	struct finding finding;

	for (unsigned i = 0; kind == LIST_SUSPECTS &&
			     i < MIN(diff->suspects->len, top ? MIN(most, MAX_SUSPECTS) : most);
	     i++) {
		finding = describe_suspect(&g_array_index(diff->suspects, struct suspect, i));
		g_ptr_array_add(list, g_memdup2(&finding, sizeof(finding)));
	}
	/* What may be chance comes after all that cannot. */
	for (int noise = 0; noise < 2 && kind != LIST_SUSPECTS; noise++) {
		for (unsigned i = 0; i < count && list->len < most; i++) {
			const struct change *change =
				&changes[kind == LIST_GREW ? i : count - 1 - i];

			if ((kind == LIST_GREW ? change->delta : -change->delta) <= least ||
			    change_is_noise(change) != noise)
				continue;
			finding = describe_change(diff, change);
			g_ptr_array_add(list, g_memdup2(&finding, sizeof(finding)));
		}
	}
	return list;
}

static char *verdict(const struct diff *diff)
{
	static const char *const nouns[] = { "", "instructions", "line runs", "CPU time" };
	g_autofree char *limit = diff->limit >= 0 ?
					 g_strdup_printf("; the limit is %g%%", 100 * diff->limit) :
					 nullptr;

	return g_strdup_printf(
		"%s%s %s (%s → %s per run)%s",
		!limit		  ? "" :
		diff_failed(diff) ? "FAIL: " :
				    "PASS: ",
		nouns[diff->metric], diff->change == 0 ? "unchanged" : percent(diff->change).text,
		metric_figure(diff->metric, diff->totals[BASE]).text,
		metric_figure(diff->metric, diff->totals[NEW]).text, limit ? limit : "");
}

static void add_time(GPtrArray *sentences, const struct time_change *time)
{
	const struct line *line = time->rose_most;
	g_autofree char *where =
		line ? g_strdup_printf(" Most of it is at %s:%u%s%s.", line->file->name,
				       line->number, line->callee ? ", in " : "",
				       line->callee ? line->callee : "") :
		       nullptr;

	if (!time->known)
		return;
	g_ptr_array_add(
		sentences,
		g_strdup_printf("Time: %s (99%% interval %s to %s%s), %s.",
				percent(time->change).text, percent(time->low).text,
				percent(time->high).text,
				time->assumed_noise ? ", taking a single run to vary by 10%" : "",
				time->significant ? "significant" : "inconclusive"));
	if (time->unexplained)
		g_ptr_array_add(sentences, g_strconcat("The counts do not explain this rise: look "
						       "at libraries, the kernel or memory.",
						       where, nullptr));
}

GPtrArray *diff_sentences(const struct diff *diff)
{
	GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *name = diff->worst ? names_shorten(diff->worst->name) : nullptr;

	g_ptr_array_add(sentences, verdict(diff));
	if (diff->function_failed)
		g_ptr_array_add(sentences, g_strdup_printf("%s alone grew by %.1f%% of the total.",
							   name, 100 * diff->worst_growth));
	if (diff->noise > 0)
		g_ptr_array_add(
			sentences,
			g_strdup_printf(
				"The baseline's own runs differ by %.2g%%, which is allowed for%s.",
				100 * diff->noise,
				diff->limit >= 0 && diff->noise > diff->limit ?
					": more than the limit. If they had different inputs, save "
					"each apart and merge them" :
					""));
	add_time(sentences, &diff->time);
	return sentences;
}
