/* The life of a recorded process: start, checkpoints, forks and the end. */
#pragma once

/* Everything here is signal-safe. */

/* False before the start, if recording failed, and in a child of vfork or of a raw clone. */
bool process_is_recorded(void);

/* Like process_is_recorded, but true in a vfork child too. */
bool process_shares_memory(void);

bool process_has_ended(void);

/* Brings the recording up to date. */
void process_checkpoint(void);

/* Makes the recording final. Returns true if this call did so. */
bool process_end(void);

/* Undoes process_end, after an exec that failed. */
void process_resume(void);

/* The next program is this one again, so the two starts are one run. */
void process_note_exec(const char *path, bool undo);
