/* Stands between the kernel and the program for every signal that is handled or fatal.
 *
 * Where the program has no handler, the relay saves the counts and lets the signal take its
 * course. Where it has one, the relay calls it, and notes if counted code was left midway.
 * The program reads back only what it set itself.
 */
#pragma once

void relay_start(void);

/* Signal-safe. Whether a handler that interrupted running code has not returned. */
bool relay_handler_is_open(void);
