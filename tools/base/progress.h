/* Shows on a terminal what is being done, once the work has taken a second. */
#pragma once

#include <glib.h>

/* Any thread may call these. `all` is 0 if the step has no parts. `what` must be a literal. */
void progress_step(const char *what, unsigned done, unsigned all);

/* Wipes the line. Call it before writing anything that may go to the terminal. */
void progress_end(void);
