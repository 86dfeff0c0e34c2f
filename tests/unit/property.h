/* Runs a property on many random cases, which follow from the --seed given to the program. */
#pragma once

#include <glib.h>

enum { PROPERTY_CASES = 300 };

static inline unsigned pick(unsigned below)
{
	return (unsigned)g_test_rand_int_range(0, (int)below);
}

static inline void property_run(const void *property)
{
	for (int i = 0; i < PROPERTY_CASES; i++)
		((void (*)(void))property)();
}

static inline void property_add(const char *path, void (*property)(void))
{
	g_test_add_data_func(path, (const void *)property, property_run);
}
