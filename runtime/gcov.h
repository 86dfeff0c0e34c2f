/* Copies gcov's counters, which live in ordinary memory, into the recording.
 *
 * A checkpoint adds what each counter has gained since the last one. So forked processes can add
 * to the same record, and libgcov may merge old data into the counters, or clear them, provided
 * that it does so between linecost_gcov_pause and linecost_gcov_resume.
 */
#pragma once

/* Signal-safe. All of these need the lock. */
void gcov_checkpoint(void);

/* Disregards what the counters have gained since the last checkpoint. */
void gcov_rebase(void);

/* Checkpoints the module that `owner` stands for, and forgets it. */
void gcov_detach(const void *owner);
