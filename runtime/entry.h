/* What the stub in each linked module calls in the runtime. Programs built against this
 * interface must keep working with later runtimes, so it only grows. */
#pragma once

#include <stdint.h>

#define EXPORT [[gnu::visibility("default")]]

/* Starts recording, if that has not happened, and takes in modules loaded since the last call. */
EXPORT void linecost_start(void);

/* `owner` is any address in the calling module. A unit is one object file: its functions are
 * given first, in order, and then the unit is closed by naming it. */
EXPORT void linecost_gcov_function(const void *owner, uint32_t ident, uint64_t *counters,
				   uint32_t count);
EXPORT void linecost_gcov_unit(const void *owner, const char *gcda_path, uint32_t stamp);

/* The module's destructors have run: saves its counts and stops reading them. */
EXPORT void linecost_detach(const void *owner);

/* The coverage library has written the module's .gcda files. */
EXPORT void linecost_gcov_written(const void *owner);

/* Bracket anything that changes gcov's counters without the program having run. */
EXPORT void linecost_gcov_pause(void);
EXPORT void linecost_gcov_resume(void);
