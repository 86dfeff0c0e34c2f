/* The state that listing.c and directives.c share while they read assembly. */
#pragma once

#include "instrument/assembly/listing.h"

enum section_kind {
	SECTION_OTHER,
	SECTION_IGNORED,    /* what it names is never jumped to: debug information and the like */
	SECTION_EXCEPTIONS, /* names landing pads */
};

struct section {
	const char *name; /* interned */
	enum section_kind kind;
	bool in_group;
};

/* How the unwind tables find the frame. */
struct frame {
	bool described, on_stack;
	long offset;
	uint32_t state; /* equal where all the rules are */
};

struct reader {
	struct listing *listing;
	GString *scratch;
	GHashTable *operations; /* by mnemonic */
	GHashTable *files;	/* the graph's number, plus one, for each of .file's */
	GHashTable *numbered;	/* how often each numeric label has been defined */
	struct section section, previous;
	GArray *pushed_sections;
	struct frame frame;
	GArray *saved_frames;
	uint32_t frame_states;
	struct routine *routine;
	const char *first_section,
		*code_section;	 /* of the routine's start and its last instruction */
	struct instruction next; /* what is known of the coming one */
	const struct symbol *range_start, *range_end; /* of the last entry in an exception table */
	const char *refusal;			      /* why the text cannot be counted */
	bool has_macros;
};

/* A piece of the text. */
struct slice {
	const char *at, *end;
};

static inline size_t slice_length(struct slice slice)
{
	return (size_t)(slice.end - slice.at);
}

/* Takes a name, number or quoted string off the front, and any blanks and comma after it. */
struct slice slice_word(struct slice *rest);

/* The string lasts until the next call. */
const char *reader_string(struct reader *reader, struct slice slice);

struct symbol *reader_symbol(struct reader *reader, struct slice name);

/* Takes the next name off an expression or a list of operands, or returns null. */
struct symbol *reader_next_symbol(struct reader *reader, struct slice *rest);

void reader_directive(struct reader *reader, struct slice name, struct slice rest);
