/* Joins profiles. The result depends on neither their order nor their grouping. */
#pragma once

#include "tools/profile/profile.h"

enum merge_part { MERGE_COUNTS = 1 << 0, MERGE_TIME = 1 << 1 };

/* Starts zeroed. */
struct merger {
	struct profile *sum;
	unsigned counted; /* profiles whose counts were added */
	bool lacks_stacks;
};

/* Copies what it needs, so that `profile` can be freed. Its time is multiplied by `time_scale`.
 * Refuses a profile of other sources, or one that was counted differently. */
bool merger_add(struct merger *merger, const struct profile *profile, enum merge_part parts,
		double time_scale, const char *path, GError **error);

/* Returns the finished profile, which stands for `runs` runs. */
struct profile *merger_finish(struct merger *merger, uint64_t runs);

void merger_clear(struct merger *merger);
typedef struct merger Merger;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Merger, merger_clear)
