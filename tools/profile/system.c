/* How a profile of the whole machine divides its time. */
#include "tools/profile/system.h"

static const char *const causes[PART_COUNT] = { [PART_SHARED] = "[shared]",
						[PART_OTHER] = "[interrupt]" };

static const char *const details[] = { [DETAIL_PROCESS] = "process",
				       [DETAIL_THREAD] = "thread",
				       [DETAIL_FUNCTION] = "function",
				       [DETAIL_LINE] = "line" };

void system_set_part(struct tally *tally, enum system_part part)
{
	tally->kind = part == PART_KERNEL || part == PART_OTHER ? TIME_KERNEL : TIME_USER;
	tally->cause = causes[part];
}

enum system_part system_part_of(const struct tally *tally)
{
	if (tally->kind == TIME_USER)
		return g_strcmp0(tally->cause, causes[PART_SHARED]) == 0 ? PART_SHARED : PART_USER;
	return g_strcmp0(tally->cause, causes[PART_OTHER]) == 0 ? PART_OTHER : PART_KERNEL;
}

const char *system_detail_name(enum system_detail detail)
{
	return details[detail];
}

bool system_find_detail(const char *name, enum system_detail *detail)
{
	for (enum system_detail i = 0; i < G_N_ELEMENTS(details); i++) {
		if (g_str_equal(name, details[i])) {
			*detail = i;
			return true;
		}
	}
	return false;
}
