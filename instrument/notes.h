/* Notes: an object file's graph, carried inside that file (docs/notes-format.md).
 *
 * The linker joins all objects' notes into one section, and their counters into another.
 */
#pragma once

#include "instrument/graph.h"

#define NOTES_SECTION "linecost_notes"
#define COUNTERS_SECTION "linecost_counters"

enum { NOTES_VERSION = 1 };

/* What both passes need to know about the compilation. */
struct unit_settings {
	const char *directory;
	const char *output;	/* tells apart objects made from the same text */
	GPtrArray *prefix_maps; /* each "OLD=NEW", in the order given */
	bool for_lto;
	bool intel_syntax;
	bool optimised;
	bool everywhere; /* count every arc, and derive nothing that can be counted */
};

/* The symbol of an object's counters, from the text that the pass was given. Free with g_free. */
char *notes_counters_symbol(const struct unit_settings *settings, const char *text,
			    size_t size_bytes);

/* Appends assembly that defines the counters and the notes. */
void notes_write(GString *out, const struct graph *graph, const struct unit_settings *settings,
		 const char *symbol);

enum notes_result { NOTES_READ, NOTES_END, NOTES_DAMAGED, NOTES_NEWER };

/* Reads the notes at *offset in the section, and moves past them. *counters_offset is where the
 * unit's counters lie, counted from the start of the notes' section. */
enum notes_result notes_read(const char *section, size_t size_bytes, size_t *offset,
			     struct graph **graph, int64_t *counters_offset);

/* The address of each span goes into a section of its own. It is named as debug information is,
 * so that linkers let it refer to code that they drop, and it keeps no code from being dropped. */
#define ADDRESSES_SECTION ".debug_linecost"

/* With its number after it, labels a span's first instruction. */
#define SPAN_LABEL ".Llinecost"

/* `new_parts` says of each span whether it starts a stretch of code of its own. */
void notes_write_addresses(GString *out, const bool *new_parts, uint32_t count, const char *symbol);

/* Calls `found` for each span, with the address of its unit's counters. Dropped code is at 0. */
void notes_read_addresses(const char *section, size_t size_bytes,
			  void (*found)(void *data, uint64_t counters, uint32_t span,
					uint64_t address),
			  void *data);
