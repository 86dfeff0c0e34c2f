/* The top lines across a series of profiles. */
#pragma once

#include "tools/compare/trend.h"
#include "tools/view/view.h"

void view_trend_text(GString *out, const struct trend *trend, const struct view_options *options);
void view_trend_json(GString *out, const struct trend *trend);
