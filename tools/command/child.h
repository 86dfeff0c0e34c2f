/* Runs the user's command as a shell would, and outlives it to report. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* As env(1) has them. */
enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Returns the program that `name` stands for, or null with *status set. Free with g_free. */
char *child_find(const char *name, int *status, GError **error);

/* Returns 0, with *error set, if it could not be started. Until child_wait returns, signals from
 * the terminal are left to the child, and those meant to stop us are passed on to it. */
GPid child_start(const char *path, char **argv, char **environment, GError **error);

/* Returns its status as a shell gives it, and the CPU time that it and its children used. */
int child_wait(GPid child, uint64_t *cpu_ns);
