/* Applies one row of unwind rules to a set of registers. Everything here is signal-safe. */
#include "eh_cursor.h"
#include "sys.h"

#include <dwarf.h>

bool stack_read(struct stack_reader *stack, uintptr_t address, uintptr_t *value)
{
	uintptr_t page = address / PAGE_BYTES + 1; /* 0 stands for none */

	if (address % sizeof(*value) || (page != stack->good_page && !sys_readable(address)))
		return false;
	stack->good_page = page;
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): checked to be readable */
	*value = *(const uintptr_t *)address;
	return true;
}

struct operands {
	uintptr_t value[16];
	unsigned count;
	bool failed;
};

static void push(struct operands *operands, uintptr_t value)
{
	operands->failed |= operands->count == LENGTH(operands->value);
	if (!operands->failed)
		operands->value[operands->count++] = value;
}

static uintptr_t pop(struct operands *operands)
{
	operands->failed |= operands->count == 0;
	return operands->failed ? 0 : operands->value[--operands->count];
}

static void combine(struct operands *operands, uint8_t code)
{
	uintptr_t right = pop(operands), left = pop(operands);

	switch (code) {
	case DW_OP_plus:
		return push(operands, left + right);
	case DW_OP_minus:
		return push(operands, left - right);
	case DW_OP_mul:
		return push(operands, left * right);
	case DW_OP_and:
		return push(operands, left & right);
	case DW_OP_shl:
		return push(operands, left << right % 64);
	case DW_OP_ge:
		return push(operands, (intptr_t)left >= (intptr_t)right);
	default:
		operands->failed = true;
	}
}

/* Knows the operations that PLT stubs, signal frames and realigned stacks use. */
static bool evaluate(const struct eh_frame *frames, int32_t offset,
		     const struct cpu_registers *registers, struct stack_reader *stack,
		     uintptr_t *value)
{
	struct eh_cursor from = eh_cursor_at(frames, frames->start + (uint32_t)offset);
	struct eh_cursor in = eh_take(&from, eh_leb(&from, false));
	struct operands operands = { .value = { *value }, .count = 1 };

	while (eh_more(&in) && !operands.failed) {
		uint8_t code = (uint8_t)eh_unsigned(&in, 1);
		uintptr_t word = 0;

		if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
			push(&operands, code - DW_OP_lit0);
		} else if (code >= DW_OP_breg0 && code < DW_OP_breg0 + CPU_REGISTERS) {
			push(&operands, registers->value[code - DW_OP_breg0] + eh_leb(&in, true));
		} else if (code >= DW_OP_const1u && code <= DW_OP_const8s) {
			unsigned size_bytes = 1U << (code - DW_OP_const1u) / 2;

			push(&operands, (code - DW_OP_const1u) % 2 ? eh_signed(&in, size_bytes) :
								     eh_unsigned(&in, size_bytes));
		} else if (code == DW_OP_plus_uconst) {
			push(&operands, pop(&operands) + eh_leb(&in, false));
		} else if (code == DW_OP_drop) {
			pop(&operands);
		} else if (code == DW_OP_deref) {
			operands.failed |= !stack_read(stack, pop(&operands), &word);
			push(&operands, word);
		} else {
			combine(&operands, code);
		}
	}
	*value = pop(&operands);
	return !in.failed && !operands.failed;
}

bool eh_frame_step(const struct eh_frame *frames, const struct eh_row *row,
		   struct cpu_registers *registers, struct stack_reader *stack)
{
	const struct cpu_registers callee = *registers;
	uintptr_t frame = 0;

	if (row->frame_register < CPU_REGISTERS)
		frame = callee.value[row->frame_register] + (uintptr_t)(intptr_t)row->frame_value;
	else if (!evaluate(frames, row->frame_value, &callee, stack, &frame))
		return false;
	registers->value[CPU_SP] = frame;
	for (int i = 0; i < CPU_REGISTERS; i++) {
		enum eh_rule rule = row->rule[i];
		uintptr_t value = frame;

		if (rule == RULE_SAME)
			continue;
		if (rule == RULE_UNDEFINED)
			value = 0;
		else if (rule == RULE_IN_REGISTER)
			value = callee.value[(uint32_t)row->value[i] % CPU_REGISTERS];
		else if (rule == RULE_AT_OFFSET || rule == RULE_IS_OFFSET)
			value += (uintptr_t)(intptr_t)row->value[i];
		else if (!evaluate(frames, row->value[i], &callee, stack, &value))
			return false;
		if ((rule == RULE_AT_OFFSET || rule == RULE_AT_EXPRESSION) &&
		    !stack_read(stack, value, &value))
			return false;
		registers->value[i] = value;
	}
	return row->rule[CPU_PC] != RULE_SAME && registers->value[CPU_PC] != 0;
}
