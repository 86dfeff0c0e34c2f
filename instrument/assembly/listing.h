/* A compiler's assembly, read into functions of instructions, with what names each label. */
#pragma once

#include "instrument/assembly/cpu.h"
#include "instrument/callers.h"
#include "instrument/graph.h"

struct symbol {
	const char *name;
	struct routine *routine; /* that it starts */
	struct routine *owner;	 /* that it is a label in */
	uint32_t instruction;	 /* that it stands before, in the owner */
	bool is_function, is_weak;
	bool is_global;	 /* or it has an alias */
	bool jumped_to;	 /* directly */
	bool in_data;	 /* as in a jump table */
	bool in_code;	 /* an instruction takes its address */
	bool is_entered; /* from outside the function, as a landing pad is */
};

struct instruction {
	uint32_t start, end; /* in the text */
	uint32_t file, line; /* line 0 if unknown */
	struct operation operation;
	struct symbol *target; /* of a direct jump or call */
	bool labelled;	       /* some label stands before it */
	bool new_line;	       /* and here a .loc does */
	bool new_part;	       /* the instruction before it is in another section */
	bool is_cold;	       /* it is not in the section where its function starts */
	bool glued;	       /* to what is before it */
	bool through_table;    /* its target is reached by the PLT or the GOT */
	bool frame_on_stack, frame_is_bare;
	uint32_t frame_state;
	uint32_t operand; /* where that of a direct jump starts in the text */
};

struct routine {
	struct called called;
	struct symbol *symbol;
	GArray *instructions;
	GPtrArray *labels;
	bool is_shared_copy; /* in a COMDAT group: the linker keeps any one of equals */
	uint32_t index;
};

struct listing {
	const char *text;
	struct graph *graph; /* gets the files, and what cannot be counted */
	GPtrArray *routines;
	GHashTable *symbols;
	GStringChunk *strings;
};

enum { LISTING_MAX_BYTES = 1 << 30 };

/* `text` must end in a NUL. */
bool listing_read(struct listing *listing, const char *text, size_t size_bytes, struct graph *graph,
		  GError **error);
void listing_clear(struct listing *listing);

static inline struct instruction *routine_instruction(const struct routine *routine, uint32_t index)
{
	return &g_array_index(routine->instructions, struct instruction, index);
}
