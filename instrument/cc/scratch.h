/* A temporary folder that goes with the wrapper, even if a signal ends it. */
#pragma once

#include <glib.h>

/* Makes it on the first call. From then on, a signal to end takes effect in scratch_remove. */
const char *scratch_folder(GError **error);

bool scratch_is_ending(void);

/* Removes the folder, if there is one, and then acts on such a signal. */
void scratch_remove(void);
