/* Source with its figures beside it. */
#pragma once

#include "tools/view/table.h"

struct excerpt {
	struct file *file;
	uint32_t first, last; /* UINT32_MAX for the end of the file */
	uint32_t marked;      /* a line to point at, or 0 */
	enum sort_key key;
	double least; /* if above 0, show only the surroundings of lines that rank this high */
};

void annotate(GString *out, struct profile *profile, const struct view_options *options,
	      const struct excerpt *excerpt, bool with_titles);

/* A whole file under its name. `marked` is as in an excerpt. */
void annotate_file(GString *out, struct profile *profile, const struct view_options *options,
		   struct file *file, uint32_t marked);

/* The whole of a function that has a file. */
struct excerpt excerpt_of_function(const struct function *function);

/* One line with its name, place and figures. */
void annotate_heading(GString *out, const struct profile *profile,
		      const struct view_options *options, const char *prefix,
		      const struct function *function);

/* Each adds one cell, empty if there is nothing to say. */
void cell_share(struct table *table, const struct profile *profile, uint64_t ns);
void cell_per_run(struct table *table, const struct profile *profile,
		  const struct figures *figures);
void cell_callee(struct table *table, const struct line *line);

/* The count of instructions, and the time that each took, which shows a stalled line. */
void columns_instructions(struct table *table);
void cells_instructions(struct table *table, const struct figures *figures, uint64_t callee_ns,
			bool brief);

/* Explains "merged", if the report has used the word. */
void annotate_footnote(GString *out, const struct view_options *options);
