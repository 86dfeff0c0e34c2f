/* The stub is linked into each module that names -llinecost. It starts the runtime, and reaches
 * the symbols that the compilers' coverage libraries keep hidden inside each module. */
#pragma once

#include "../entry.h"

#define HIDDEN [[gnu::visibility("hidden")]]

/* The linker script asks for this symbol, which pulls the stub in. It stands for the module. */
HIDDEN extern char linecost_anchor;

/* Hands the counters that GCC's libgcov knows in this module to the runtime. */
HIDDEN void linecost_attach_gcc(void);

/* The same for clang's, if the link wraps its functions; otherwise a weak stand-in. */
HIDDEN void linecost_attach_clang(void);
