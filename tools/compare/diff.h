/* What changed between two profiles, and whether the gate lets it pass. All figures are per run. */
#pragma once

#include "tools/compare/match.h"

enum metric { METRIC_DEFAULT, METRIC_INSTRUCTIONS, METRIC_RUNS, METRIC_TIME };
extern const char *const metric_names[];

enum why { WHY_NEW, WHY_REMOVED, WHY_RAN_MORE, WHY_RAN_LESS, WHY_DEARER, WHY_CHEAPER };
extern const char *const why_names[];

struct change {
	/* Where it stands in NEW; for a removed line, where it stood, if that place is left. */
	struct file *file;
	uint32_t number;
	struct function *function;   /* in NEW; for a removed function, in the base */
	const struct line *lines[2]; /* either may be null */
	double values[2], delta;
	double noise; /* what chance alone can move it by */
	enum why why;
	bool edited;
	bool is_function; /* the whole of one that has no lines */
	bool new_hotspot;
	bool replaces;	  /* it was edited, and stands where other code stood */
	double passes[2]; /* how often it ran; negative if that is not known */
};

/* An edited line that may be why other lines ran more. */
struct suspect {
	struct file *file;
	uint32_t number;
	const char *what; /* "added", "edited" or "removed" */
	const struct function *affects;
	double weight;
};

struct time_change {
	bool known;
	bool assumed_noise;	  /* a side has one run only */
	double change, low, high; /* relative; the interval is 99% */
	bool significant;
	bool unexplained;	      /* a large rise that the counts do not show */
	const struct line *rose_most; /* or null */
};

struct diff {
	struct profile *profiles[2];
	struct match match;
	enum metric metric;
	double limit; /* as a share of the total; negative for none */
	double totals[2], change, noise;
	GHashTable *kept; /* for a function of NEW, the one of the base that it was */
	GArray *changes;  /* the largest increase first */
	GArray *suspects; /* the likeliest first */
	struct time_change time;
	const struct function *worst; /* that grew most, or null */
	double worst_growth;	      /* as a share of the total */
	bool total_failed, function_failed;
	bool spread_repeats; /* the baseline's runs differ by their inputs, not by chance */
};

/* Borrows the profiles. Refuses those that are empty, approximate or incomparable. */
bool diff_init(struct diff *diff, struct profile *const profiles[2], const char *const paths[2],
	       enum metric metric, double limit, GError **error);
void diff_clear(struct diff *diff);
typedef struct diff Diff;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diff, diff_clear)

static inline bool diff_failed(const struct diff *diff)
{
	return diff->total_failed || diff->function_failed;
}

/* Whether the baseline's own runs differ by as much. */
static inline bool change_is_noise(const struct change *change)
{
	return change->noise > 0 && change->delta <= change->noise &&
	       -change->delta <= change->noise;
}

#define EACH_CHANGE(item, diff) EACH_VALUE(change, item, (diff)->changes)

/* A removed function is the base's. */
static inline bool diff_is_in_new(const struct diff *diff, const struct function *function)
{
	const GPtrArray *functions = diff->profiles[NEW]->all_functions;

	return function->index < functions->len && functions->pdata[function->index] == function;
}

/* Over all runs; may be UNKNOWN. */
uint64_t metric_of(enum metric metric, const struct figures *figures);

/* 0 where it is unknown. */
double metric_per_run(enum metric metric, const struct profile *profile,
		      const struct figures *figures);
double metric_total(enum metric metric, const struct profile *profile);
bool metric_is_in(enum metric metric, const struct profile *profile);

/* How much of a spread in the baseline's counts is put down to chance. */
double diff_allowance(const struct diff *diff, const uint64_t spread[2]);

/* The steps of diff_init. */
void changes_find(struct diff *diff);
void growth_judge(struct diff *diff);
void suspects_find(struct diff *diff);
void time_compare(struct diff *diff);
