/* What every format says about a diff, as plain sentences and rows. */
#pragma once

#include "tools/compare/diff.h"
#include "tools/view/view.h"
#include "tools/base/figure.h"

typedef void diff_view(GString *out, const struct diff *diff, const struct view_options *options);

diff_view view_diff_text, view_diff_json, view_diff_markdown, view_diff_github, view_diff_gitlab;
diff_view view_diff_html;

/* One line of a list. */
struct finding {
	struct file *file; /* may be null */
	uint32_t number;
	struct figure delta, share; /* empty for a suspect */
	char *why;		    /* "ran-more, 1.2 M → 2.4 M" */
	char *text;		    /* printable source, or else the function's name */
};

enum list_kind { LIST_GREW, LIST_SUSPECTS, LIST_IMPROVED };
extern const char *const list_titles[];

/* Returns struct finding, the worst first; at most `top` unless that is 0. */
GPtrArray *diff_list(const struct diff *diff, enum list_kind kind, int top);

/* The verdict first. */
GPtrArray *diff_sentences(const struct diff *diff);

/* "a.c:12". Free with g_free. */
char *finding_place(const struct finding *finding);

struct figure metric_figure(enum metric metric, double value);
