/* Reads .eh_frame, to learn how to get from an instruction to its caller's registers.
 *
 * The tables may be wrong or hostile to a walker, so every read is checked against the segment
 * that holds them. Everything here is signal-safe.
 */
#pragma once

#include "cpu.h"

#include <stddef.h>

struct eh_frame_entry {
	int32_t pc, description; /* both from `base` */
};

struct eh_frame {
	uintptr_t start; /* with size_bytes, the memory that may be read */
	size_t size_bytes;
	uintptr_t base;
	const struct eh_frame_entry *entries; /* sorted by pc */
	size_t count;
	int index_state; /* for a bare section, which is indexed on first use */
};

enum eh_rule {
	RULE_SAME,
	RULE_UNDEFINED,
	RULE_AT_OFFSET,	    /* saved at the frame's address plus `value` */
	RULE_IS_OFFSET,	    /* is that sum itself */
	RULE_IN_REGISTER,   /* is in register `value` */
	RULE_AT_EXPRESSION, /* `value` is the expression's offset from eh_frame.start */
	RULE_IS_EXPRESSION,
};

/* The rules at one instruction. It holds no pointer, so it stays good if the file moves. */
struct eh_row {
	int32_t frame_value;	/* an offset, or an expression if there is no register */
	uint32_t into_function; /* how far the instruction is from its function's start */
	uint8_t frame_register; /* CPU_REGISTERS for none */
	bool signal_frame;
	uint8_t rule[CPU_REGISTERS];
	int32_t value[CPU_REGISTERS];
};

/* Reads the stack, and remembers the page last found to be readable. Starts zeroed. */
struct stack_reader {
	uintptr_t good_page;
};

bool stack_read(struct stack_reader *stack, uintptr_t address, uintptr_t *value);

/* Uses the search table at `header`, which lies in the segment given. */
void eh_frame_from_header(struct eh_frame *frames, uintptr_t header, uintptr_t segment,
			  size_t size_bytes);
void eh_frame_from_section(struct eh_frame *frames, uintptr_t section, size_t size_bytes);

bool eh_frame_find_row(struct eh_frame *frames, uintptr_t pc, struct eh_row *row);

/* Turns a function's registers into its caller's. False at the outermost frame, or if lost. */
bool eh_frame_step(const struct eh_frame *frames, const struct eh_row *row,
		   struct cpu_registers *registers, struct stack_reader *stack);
