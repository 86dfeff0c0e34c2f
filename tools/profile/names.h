/* Function names, from the linker's spelling to the reader's. */
#pragma once

/* Returns null if the symbol is not mangled. Free with g_free. */
char *names_demangle(const char *symbol);

/* A C++ name without its return type, namespaces, template arguments and parameters. Free with
 * g_free. */
char *names_shorten(const char *name);

/* The symbol without the .cold or .part.0 that the compiler adds to copies. Free with g_free. */
char *names_strip_clone(const char *symbol);

/* Whether a name from debug information, which has no parameters, can mean this function. */
bool names_fit(const char *demangled, const char *debug_name);
