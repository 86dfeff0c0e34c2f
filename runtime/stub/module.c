/* Ties a module's loading and unloading to the runtime. */
#include "stub.h"

#include "../format.h"

#define STRING(text) #text
#define EXPANDED(macro) STRING(macro)

char linecost_anchor;

/* The note by which the runtime and the tools know a linked module. Coming after the program's
 * objects, the empty, aligned piece of the counters' section rounds it to whole pages. */
__asm__(".pushsection linecost_counters, \"aw\", @nobits\n"
	".balign 4096\n"
	".popsection\n"
	".hidden __start_linecost_counters, __stop_linecost_counters\n"
	".pushsection .note.linecost, \"a\", @note\n"
	".balign 4\n"
	".long 9, 12, " EXPANDED(LINECOST_NOTE_TYPE) "\n"
						     ".asciz \"" LINECOST_NOTE_NAME "\"\n"
						     ".balign 4\n"
						     ".long __start_linecost_counters - ., "
						     "__stop_linecost_counters - .\n"
						     ".long linecost_anchor - .\n"
						     ".popsection\n");

__attribute__((weak)) void linecost_attach_clang(void)
{
}

static void start_early(void)
{
	linecost_start();
}

/* Ahead of every constructor that a program may declare. */
static void (*const early)(void) __attribute__((section(".init_array.00001"), used)) = start_early;

/* The coverage libraries learn of their counters at priority 100 at the latest. */
__attribute__((constructor(101))) static void attach(void)
{
	linecost_attach_gcc();
	linecost_attach_clang();
}

/* libgcov adds the old .gcda into the live counters as it writes, from a destructor of
 * priority 100. Priority 101 runs just before that, while they still hold this run alone. */
__attribute__((destructor(101))) static void detach(void)
{
	linecost_detach(&linecost_anchor);
}
