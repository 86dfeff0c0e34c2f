/* All that the assembly pass knows about the processor. x86-64 is the one port so far. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum flow_kind {
	FLOW_ON,
	FLOW_BRANCH,
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_RETURN,
	FLOW_TRAP,
	FLOW_UNKNOWN, /* it may go on, end the program or wait for ever */
};

/* "Flags" are those that a counter changes. */
struct operation {
	enum flow_kind flow;
	bool reads_flags, sets_flags;
	bool is_prefix;	 /* for the next instruction */
	bool is_padding; /* left out of the counts */
	bool must_lead;	 /* nothing may be put before it */
	bool is_near;	 /* a jump that cannot reach past a counter */
};

struct operation cpu_operation(const char *mnemonic);

/* Whether the linker rewrites an instruction with these operands together with the next. */
bool cpu_binds_next(const char *operands, size_t length);

/* Whether a jump or call with this operand goes where a register or memory says. */
bool cpu_is_indirect(const char *operand, size_t length);

/* Whether the register in a .cfi directive is the stack pointer. */
bool cpu_is_stack_pointer(const char *name);

/* The frame's offset from the stack pointer at a function's entry. */
enum { CPU_ENTRY_FRAME_BYTES = 8 };

/* What the slow kind of counter costs, beside the plain one. */
constexpr float CPU_COST_KEEPING_FLAGS = 8.0F;

/* `frame_on_stack` says that the unwind tables find the frame from the stack pointer there. */
void cpu_append_counter(GString *out, const char *symbol, uint32_t counter, bool keep_flags,
			bool frame_on_stack);

void cpu_append_jump(GString *out, const char *label);

/* What follows the prefix that makes the instruction atomic, or null if it has none. */
const char *cpu_after_atomic_prefix(const char *instruction);

/* In that one's place, this makes it act on the thread's own counters. */
#define CPU_THREAD_PREFIX "\tgs"

#define CPU_RETURN "\tret\n"

/* g_str_has_prefix would measure all the rest of the file. */
static inline bool text_starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}
