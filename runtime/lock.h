/* The runtime's one lock. Sampling never takes it.
 *
 * Signals are blocked while it is held, so no handler can interrupt the holder, and a handler
 * in another thread may wait for it. Never call into the loader or malloc with it held.
 */
#pragma once

void lock_take(void);
void lock_release(void);
