/* Says what lies at addresses of a binary: the symbol, the inlined functions and the line. */
#pragma once

#include "tools/read/binary.h"

/* A line of a file, spelled as the compiler had it. */
struct position {
	const char *directory, *path; /* either may be null */
	uint32_t line;
};

/* A function around an address; inlined ones lead outwards to the one that has the symbol. */
struct scope {
	const struct scope *outer;
	const char *symbol, *name; /* either may be null */
	const char *owner;	   /* the class of a member without a symbol, or null */
	bool is_lambda;
	struct position declared, called;
};

struct site {
	uint64_t address;
	const char *symbol;	   /* or null */
	const struct scope *scope; /* null without debug information */
	struct position position;
};

/* Owns what sites point to. It shares nothing with the binary, so another thread may use it. */
struct debug;

/* Finds separate debug files by build ID and by debug link. Returns null if libdw refuses. */
struct debug *debug_open(const char *path);
void debug_free(struct debug *debug);

bool debug_has_lines(struct debug *debug);

/* Borrows a section of the file that has the debug information, or returns null. */
const char *debug_section(struct debug *debug, const char *name, size_t *size_bytes);

/* The sites must be sorted by address. */
void debug_find_symbols(struct debug *debug, struct site *sites, size_t count);
void debug_find_lines(struct debug *debug, struct site *sites, size_t count);

/* By address, for sorting. */
int sites_compare(const void *left, const void *right);

/* Returns a struct position for each file that the line tables name. */
GArray *debug_list_files(struct debug *debug);

/* The first site at or after `address`, or the end. */
struct site *sites_from(struct site *sites, size_t count, uint64_t address);
