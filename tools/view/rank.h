/* Puts lines and functions in order of what they cost. */
#pragma once

#include "tools/view/view.h"

/* What SORT_DEFAULT means for this profile: cost if there are samples, else the counts. */
enum sort_key rank_key(const struct profile *profile, enum sort_key wanted);

/* 0 where the figure is unknown. */
double rank_value(const struct profile *profile, const struct figures *figures, enum sort_key key);

/* Each returns those with a value above 0, the highest first; all of them if `top` is 0. */
GPtrArray *rank_lines(const struct profile *profile, enum sort_key key, int top);
GPtrArray *rank_functions(const struct profile *profile, enum sort_key key, int top);

/* As rank_functions, but by runs it ranks their calls, and not what their lines ran. */
GPtrArray *rank_as_called(const struct profile *profile, enum sort_key key, int top);

/* The function's figures with its true calls. */
struct figures rank_figures(const struct function *function);

/* The standard error of a cost, as a share of the whole. */
double rank_error(const struct profile *profile, const struct figures *figures);
