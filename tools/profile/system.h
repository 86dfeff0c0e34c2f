/* How a profile of the whole machine divides its time, as AIX's tprof does. */
#pragma once

#include "tools/profile/profile.h"

/* The process under which the interrupts of idle CPUs stand. */
#define IDLE_PROCESS "[idle]"

enum system_part { PART_KERNEL, PART_USER, PART_SHARED, PART_OTHER, PART_COUNT };

/* A tally holds its part as a kind and a cause. */
void system_set_part(struct tally *tally, enum system_part part);
enum system_part system_part_of(const struct tally *tally);

/* The time of all CPUs over the window. */
static inline double system_capacity_ns(const struct system *system)
{
	return (double)system->window_ns * (double)system->cpus;
}

const char *system_detail_name(enum system_detail detail);

/* Returns false if there is none of that name. */
bool system_find_detail(const char *name, enum system_detail *detail);
