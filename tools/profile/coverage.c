/* How much of the code ran. */
#include "tools/profile/coverage.h"

static void ratio_add(struct ratio *ratio, uint64_t count)
{
	ratio->all += count != UNKNOWN;
	ratio->ran += known_or_zero(count) > 0;
}

void coverage_add(struct coverage *coverage, const struct file *file)
{
	EACH(line, line, file->lines) {
		ratio_add(&coverage->lines, line->figures.runs);
		for (uint32_t i = 0; i < line->branches.length; i++)
			ratio_add(&coverage->branches, line->branches.values[i]);
	}
	EACH(function, function, file->functions)
		ratio_add(&coverage->functions, function->figures.runs);
}

struct coverage coverage_of(const struct profile *profile)
{
	struct coverage coverage = {};

	EACH(file, file, profile->files)
		coverage_add(&coverage, file);
	return coverage;
}
