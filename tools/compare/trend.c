/* Follows the top lines through a series of profiles. */
#include "tools/compare/trend.h"

#include <math.h>

static void track_free(void *data)
{
	struct track *track = data;

	g_free(track->lines);
	g_free(track->values);
	g_free(track);
}

static void link_rows(GHashTable *links, const struct row *base, const struct row *new)
{
	if (base->line && new->line)
		g_hash_table_insert(links, new->line, base->line);
}

/* Maps each line of a profile to the same line, edited or not, of the one before. */
static GHashTable *links_to(const struct profile *before, const struct profile *profile)
{
	GHashTable *links = g_hash_table_new(nullptr, nullptr);
	struct match match;

	match_init(&match, before, profile);
	for (const struct row *row = match.rows[NEW]; row < match.rows[NEW] + match.count[NEW];
	     row++)
		if (row->partner != NO_ROW)
			link_rows(links, &match.rows[BASE][row->partner], row);
	for (unsigned i = 0; i < match.hunks->len; i++) {
		const struct hunk *hunk = &g_array_index(match.hunks, struct hunk, i);

		for (uint32_t at = 0;
		     hunk->first[NEW] + at < hunk->end[NEW] &&
		     hunk->end[NEW] - hunk->first[NEW] == hunk->end[BASE] - hunk->first[BASE];
		     at++)
			link_rows(links, &match.rows[BASE][hunk->first[BASE] + at],
				  &match.rows[NEW][hunk->first[NEW] + at]);
	}
	match_clear(&match);
	return links;
}

static void extend_tracks(struct trend *trend, unsigned index, GHashTable *track_of)
{
	const struct profile *profile = trend->profiles->pdata[index];
	g_autoptr(GHashTable) links =
		index ? links_to(trend->profiles->pdata[index - 1], profile) : nullptr;

	EACH(file, file, profile->files) {
		EACH(line, line, file->lines) {
			struct track *track =
				links ? g_hash_table_lookup(track_of,
							    g_hash_table_lookup(links, line)) :
					nullptr;
			double value = metric_per_run(trend->metric, profile, &line->figures);

			if (!track && value <= 0)
				continue;
			if (!track) {
				track = g_new0(struct track, 1);
				track->lines = g_new0(const struct line *, trend->profiles->len);
				track->values = g_new0(double, trend->profiles->len);
				g_ptr_array_add(trend->tracks, track);
			}
			track->lines[index] = line;
			track->values[index] = value;
			track->peak_share =
				MAX(track->peak_share, value / MAX(trend->totals[index], 1e-9));
			g_hash_table_insert(track_of, line, track);
		}
	}
}

static int compare_tracks(const void *left, const void *right)
{
	double a = (*(struct track *const *)left)->peak_share,
	       b = (*(struct track *const *)right)->peak_share;

	return (a < b) - (a > b);
}

void trend_init(struct trend *trend, GPtrArray *profiles, char **labels, enum metric metric,
		int top)
{
	g_autoptr(GHashTable) track_of = g_hash_table_new(nullptr, nullptr);

	*trend = (struct trend){ profiles, labels, metric, g_new(double, profiles->len),
				 g_ptr_array_new_with_free_func(track_free) };
	for (unsigned i = 0; i < profiles->len; i++) {
		trend->totals[i] = metric_total(metric, profiles->pdata[i]);
		extend_tracks(trend, i, track_of);
	}
	g_ptr_array_sort(trend->tracks, compare_tracks);
	if (top && trend->tracks->len > (unsigned)top)
		g_ptr_array_set_size(trend->tracks, top);
}

void trend_clear(struct trend *trend)
{
	g_free(trend->totals);
	g_ptr_array_unref(trend->tracks);
}

unsigned track_largest_step(const struct trend *trend, const struct track *track)
{
	unsigned found = 0;
	double most = 0;

	for (unsigned i = 1; i < trend->profiles->len; i++) {
		if (fabs(track->values[i] - track->values[i - 1]) > most) {
			most = fabs(track->values[i] - track->values[i - 1]);
			found = i;
		}
	}
	return found;
}
