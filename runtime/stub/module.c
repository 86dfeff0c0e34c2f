/* Ties a module's loading and unloading to the runtime. */
#include "stub.h"

#include "../format.h"

#define STRING(text) #text
#define EXPANDED(macro) STRING(macro)

char linecost_anchor;
[[gnu::used]] static struct linecost_identity identity;

/* Objects from `linecost cc` name this, so that a link without the runtime says what is wrong. */
HIDDEN [[gnu::alias("linecost_anchor")]] extern char link_with_linecost_cc;

/* The note by which the runtime and the tools know a linked module. Coming after the program's
 * objects, the empty, aligned piece of the counters' section rounds it to whole pages. */
/* clang-format off */
__asm__(".pushsection linecost_counters, \"awR\", @nobits\n"
	".balign 4096\n"
	".popsection\n"
	".hidden __start_linecost_counters, __stop_linecost_counters\n"
	".pushsection .note.linecost, \"a\", @note\n"
	".balign 4\n"
	".long 9, 16, " EXPANDED(LINECOST_NOTE_TYPE) "\n"
	".asciz \"" LINECOST_NOTE_NAME "\"\n"
	".balign 4\n"
	".long __start_linecost_counters - ., __stop_linecost_counters - .\n"
	".long linecost_anchor - ., identity - .\n"
	".popsection\n");
/* clang-format on */

[[gnu::weak]] void linecost_attach_clang(void)
{
}

static void start_early(void)
{
	linecost_start();
}

static void attach(void)
{
	linecost_attach_gcc();
	linecost_attach_clang();
}

static void detach(void)
{
	linecost_detach(&linecost_anchor);
}

static void after_writing(void)
{
	linecost_gcov_written(&linecost_anchor);
}

/* Constructors run from the lowest number up, and destructors down to it. A program's own have 101
 * or more. GNU's linkers break a tie by name, so an extra zero puts ours on the low side. */
#define HOOK(array, function) \
	[[gnu::section(array), gnu::used]] static void (*const function##_hook)(void) = function

HOOK(".init_array.00001", start_early);
/* The coverage libraries learn of their counters at priority 100 at the latest. */
HOOK(".init_array.000101", attach);
/* libgcov adds the old .gcda into the live counters as it writes, from a destructor of
 * priority 100. This runs just before that, while they still hold this run alone. */
HOOK(".fini_array.000101", detach);
HOOK(".fini_array.00001", after_writing);
