/* What the calls among one object file's functions allow, for both passes.
 *
 * A call that may not return (it exits, jumps away, blocks for ever or forks) leaks flow, and
 * costs a counter after it; so prove of as many functions as possible that they return. And a
 * function whose callers are all known needs no counter for its entries: they are its calls.
 */
#pragma once

#include <glib.h>

/* Starts zeroed. */
struct called {
	GSList *callers; /* struct called */
	bool may_leak, summed;
	bool visited, on_path;
};

static inline void called_by(struct called *callee, struct called *caller)
{
	callee->callers = g_slist_prepend(callee->callers, caller);
}

/* Marks every caller of a function that may leak as such too. */
void callers_spread_leaks(GPtrArray *functions);

/* Entries can be summed only once all callers' counts are known, so clears `summed` somewhere in
 * each recursion. Frees the lists of callers. */
void callers_cut_recursion(GPtrArray *functions);

/* Whether libc's function of that name only computes, and so returns. */
bool libc_only_computes(const char *name);

/* Whether the word is in the list, which is parted by blanks. */
bool word_is_among(const char *word, const char *list);
