/* Which sampling this machine allows this user. Each error says what would help. */
#pragma once

#include <glib.h>

/* Whether the runtime would get perf events for a program's own threads. */
bool allowed_own_threads(GError **error);

bool allowed_whole_machine(GError **error);
