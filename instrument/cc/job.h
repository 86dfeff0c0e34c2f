/* One run of the compiler. What it reads and writes is held in memory, not in files. */
#pragma once

#include <glib.h>

enum job_capture { CAPTURE_NOTHING = 0, CAPTURE_OUTPUT = 1 << 0, CAPTURE_ERRORS = 1 << 1 };

struct job {
	GPid pid;
	int fds[3];
	int status;		 /* as a shell gives it */
	GBytes *output, *errors; /* once it has ended; empty if not captured */
};

/* With no `input` it reads ours. One that cannot be started ends with status 127. */
void job_start(struct job *job, GPtrArray *command, GBytes *input, enum job_capture capture);

/* Returns true if it succeeded. A job that is all zeros has. */
bool job_wait(struct job *job);
bool job_run(struct job *job, GPtrArray *command, GBytes *input, enum job_capture capture);

void job_clear(struct job *job);
typedef struct job Job;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

/* Passes on the messages that were captured. */
void job_show_errors(const struct job *job);

/* What the command prints. Free with g_free. */
char *job_answer(GPtrArray *command);

/* The bytes as a string. Free with g_free. */
char *job_text(GBytes *bytes);
