/* Finds the description of a function in .eh_frame and runs it up to one instruction.
 * The format is that of the Linux Standard Base, section 10.6, and DWARF 5, section 6.4.
 * Everything here is signal-safe. */
#include "eh_frame.h"

#include "eh_cursor.h"
#include "sys.h"

#include <dwarf.h>

enum { INDEX_NOT_NEEDED, INDEX_MISSING, INDEX_BUILDING };

/* A function's description (FDE), with what its common entry (CIE) says. */
struct description {
	uint64_t code_unit, data_unit;
	uint8_t encoding;
	bool has_extra, signal_frame;
	uintptr_t pc, size_bytes;
	struct eh_cursor common_rules, own_rules;
};

static uintptr_t read_pointer(struct eh_cursor *in, uint8_t encoding)
{
	uintptr_t base = (encoding & 0x70) == DW_EH_PE_pcrel ? in->at : 0;

	switch (encoding & 0x0f) {
	case DW_EH_PE_uleb128:
	case DW_EH_PE_sleb128:
		return base + eh_leb(in, encoding & DW_EH_PE_signed);
	case DW_EH_PE_udata2:
		return base + eh_unsigned(in, 2);
	case DW_EH_PE_sdata2:
		return base + eh_signed(in, 2);
	case DW_EH_PE_udata4:
		return base + eh_unsigned(in, 4);
	case DW_EH_PE_sdata4:
		return base + eh_signed(in, 4);
	default:
		return base + eh_unsigned(in, 8);
	}
}

static struct eh_cursor take_entry(struct eh_cursor *in)
{
	return eh_take(in, eh_unsigned(in, 4));
}

static bool read_common(struct eh_cursor from, struct description *to)
{
	struct eh_cursor in = take_entry(&from), letters, extra;
	uint64_t version;

	if (eh_unsigned(&in, 4) != 0)
		return false;
	version = eh_unsigned(&in, 1);
	letters = in;
	while (eh_unsigned(&in, 1))
		continue;
	to->code_unit = eh_leb(&in, false);
	to->data_unit = eh_leb(&in, true);
	if ((version == 1 ? eh_unsigned(&in, 1) : eh_leb(&in, false)) != CPU_PC)
		return false;
	to->has_extra = eh_unsigned(&letters, 1) == 'z';
	extra = eh_take(&in, to->has_extra ? eh_leb(&in, false) : 0);
	for (uint64_t letter; to->has_extra && (letter = eh_unsigned(&letters, 1));) {
		if (letter == 'R')
			to->encoding = (uint8_t)eh_unsigned(&extra, 1);
		else if (letter == 'P')
			read_pointer(&extra, (uint8_t)eh_unsigned(&extra, 1));
		else if (letter == 'L')
			eh_unsigned(&extra, 1);
		else if (letter == 'S')
			to->signal_frame = true;
	}
	to->common_rules = in;
	return !in.failed;
}

static bool read_description(const struct eh_frame *frames, uintptr_t address,
			     struct description *to)
{
	struct eh_cursor from = eh_cursor_at(frames, address), in = take_entry(&from);
	uintptr_t here = in.at, back = eh_unsigned(&in, 4);

	*to = (struct description){};
	if (!back || !read_common(eh_cursor_at(frames, here - back), to))
		return false;
	to->pc = read_pointer(&in, to->encoding);
	to->size_bytes = read_pointer(&in, to->encoding & 0x0f);
	if (to->has_extra)
		eh_take(&in, eh_leb(&in, false));
	to->own_rules = in;
	return !in.failed;
}

void eh_frame_from_header(struct eh_frame *frames, uintptr_t header, uintptr_t segment,
			  size_t size_bytes)
{
	struct eh_frame found = { .start = segment, .size_bytes = size_bytes, .base = header };
	struct eh_cursor in = eh_cursor_at(&found, header);
	uint64_t version = eh_unsigned(&in, 1);
	uint8_t pointer_encoding = (uint8_t)eh_unsigned(&in, 1);
	uint8_t count_encoding = (uint8_t)eh_unsigned(&in, 1);

	if (version != 1 || eh_unsigned(&in, 1) != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return;
	read_pointer(&in, pointer_encoding);
	found.count = (uint32_t)read_pointer(&in, count_encoding);
	found.entries = (const void *)eh_take(&in, found.count * sizeof(*found.entries)).at;
	if (!in.failed && (uintptr_t)found.entries % alignof(struct eh_frame_entry) == 0)
		*frames = found;
}

void eh_frame_from_section(struct eh_frame *frames, uintptr_t section, size_t size_bytes)
{
	*frames = (struct eh_frame){ section, size_bytes, section, nullptr, 0, INDEX_MISSING };
}

/* Shell sort: libc's qsort may allocate, and linkers leave the entries nearly in order. */
static void sort_entries(struct eh_frame_entry *entries, size_t count)
{
	for (size_t gap = count; gap > 1;) {
		gap = gap < 5 ? 1 : gap * 5 / 11;
		for (size_t i = gap, to; i < count; i++) {
			struct eh_frame_entry moved = entries[i];

			for (to = i; to >= gap && entries[to - gap].pc > moved.pc; to -= gap)
				entries[to] = entries[to - gap];
			entries[to] = moved;
		}
	}
}

static void build_index(struct eh_frame *frames)
{
	/* A description is never smaller than its entry here. */
	struct eh_frame_entry *entries = sys_alloc(frames->size_bytes);
	struct eh_cursor in = eh_cursor_at(frames, frames->start);
	struct description function;
	size_t count = 0;

	for (; entries && eh_more(&in); take_entry(&in))
		if (read_description(frames, in.at, &function))
			entries[count++] =
				(struct eh_frame_entry){ (int32_t)(function.pc - frames->base),
							 (int32_t)(in.at - frames->base) };
	sort_entries(entries, count);
	frames->entries = entries;
	store(&frames->count, count);
}

static bool find_description(struct eh_frame *frames, uintptr_t pc, struct description *to)
{
	int missing = INDEX_MISSING;
	size_t low = 0, high;

	if (frames->index_state == missing &&
	    swap_if(&frames->index_state, &missing, INDEX_BUILDING))
		build_index(frames);
	for (high = load(&frames->count); low < high;) {
		size_t middle = low + (high - low) / 2;

		if (frames->base + (uintptr_t)(intptr_t)frames->entries[middle].pc <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low &&
	       read_description(frames,
				frames->base +
					(uintptr_t)(intptr_t)frames->entries[low - 1].description,
				to) &&
	       pc - to->pc < to->size_bytes;
}

struct machine {
	const struct eh_frame *frames;
	const struct description *function;
	uintptr_t pc;
	struct eh_row row, initial, saved[8];
	unsigned saved_count;
};

static void set_rule(struct machine *machine, uint64_t number, enum eh_rule rule, uint64_t value)
{
	if (number >= CPU_REGISTERS)
		return;
	machine->row.rule[number] = rule;
	machine->row.value[number] = (int32_t)value;
}

static void restore_rule(struct machine *machine, uint64_t number)
{
	if (number < CPU_REGISTERS)
		set_rule(machine, number, machine->initial.rule[number],
			 (uint64_t)machine->initial.value[number]);
}

static uint64_t skip_expression(const struct machine *machine, struct eh_cursor *in)
{
	uint64_t offset = in->at - machine->frames->start;

	eh_take(in, eh_leb(in, false));
	return offset;
}

/* Runs an instruction whose first operand is a register. */
static void run_register_rule(struct machine *machine, struct eh_cursor *in, uint8_t code)
{
	uint64_t number = eh_leb(in, false), unit = machine->function->data_unit;

	switch (code) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		set_rule(machine, number, RULE_AT_OFFSET,
			 unit * eh_leb(in, code == DW_CFA_offset_extended_sf));
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		set_rule(machine, number, RULE_IS_OFFSET,
			 unit * eh_leb(in, code == DW_CFA_val_offset_sf));
		break;
	case DW_CFA_restore_extended:
		restore_rule(machine, number);
		break;
	case DW_CFA_undefined:
		set_rule(machine, number, RULE_UNDEFINED, 0);
		break;
	case DW_CFA_same_value:
		set_rule(machine, number, RULE_SAME, 0);
		break;
	case DW_CFA_register:
		set_rule(machine, number, RULE_IN_REGISTER, eh_leb(in, false));
		break;
	case DW_CFA_expression:
		set_rule(machine, number, RULE_AT_EXPRESSION, skip_expression(machine, in));
		break;
	case DW_CFA_val_expression:
		set_rule(machine, number, RULE_IS_EXPRESSION, skip_expression(machine, in));
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
		in->failed |= number >= CPU_REGISTERS;
		machine->row.frame_register = (uint8_t)number;
		if (code == DW_CFA_def_cfa)
			machine->row.frame_value = (int32_t)eh_leb(in, false);
		else if (code == DW_CFA_def_cfa_sf)
			machine->row.frame_value = (int32_t)(unit * eh_leb(in, true));
		break;
	default:
		in->failed = true;
	}
}

static void run_extended(struct machine *machine, struct eh_cursor *in, uint8_t code)
{
	const struct description *function = machine->function;

	switch (code) {
	case DW_CFA_nop:
		break;
	case DW_CFA_set_loc:
		machine->pc = read_pointer(in, function->encoding);
		break;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		machine->pc +=
			function->code_unit * eh_unsigned(in, 1U << (code - DW_CFA_advance_loc1));
		break;
	case DW_CFA_remember_state:
		in->failed |= machine->saved_count == LENGTH(machine->saved);
		if (!in->failed)
			machine->saved[machine->saved_count++] = machine->row;
		break;
	case DW_CFA_restore_state:
		in->failed |= machine->saved_count == 0;
		if (!in->failed)
			machine->row = machine->saved[--machine->saved_count];
		break;
	case DW_CFA_def_cfa_offset:
		machine->row.frame_value = (int32_t)eh_leb(in, false);
		break;
	case DW_CFA_def_cfa_offset_sf:
		machine->row.frame_value = (int32_t)(function->data_unit * eh_leb(in, true));
		break;
	case DW_CFA_def_cfa_expression:
		machine->row.frame_register = CPU_REGISTERS;
		machine->row.frame_value = (int32_t)skip_expression(machine, in);
		break;
	case DW_CFA_GNU_args_size:
		eh_leb(in, false);
		break;
	default:
		run_register_rule(machine, in, code);
	}
}

static bool run_until(struct machine *machine, struct eh_cursor in, uintptr_t pc)
{
	while (eh_more(&in) && machine->pc <= pc) {
		uint8_t code = (uint8_t)eh_unsigned(&in, 1), operand = code & 0x3f;

		if ((code & 0xc0) == DW_CFA_advance_loc)
			machine->pc += machine->function->code_unit * operand;
		else if ((code & 0xc0) == DW_CFA_offset)
			set_rule(machine, operand, RULE_AT_OFFSET,
				 machine->function->data_unit * eh_leb(&in, false));
		else if ((code & 0xc0) == DW_CFA_restore)
			restore_rule(machine, operand);
		else
			run_extended(machine, &in, code);
	}
	return !in.failed;
}

bool eh_frame_find_row(struct eh_frame *frames, uintptr_t pc, struct eh_row *row)
{
	struct description function;
	struct machine machine;

	if (!find_description(frames, pc, &function))
		return false;
	machine.frames = frames;
	machine.function = &function;
	machine.pc = function.pc;
	machine.saved_count = 0;
	machine.row = machine.initial = (struct eh_row){ .signal_frame = function.signal_frame };
	if (!run_until(&machine, function.common_rules, pc))
		return false;
	machine.initial = machine.row;
	if (!run_until(&machine, function.own_rules, pc))
		return false;
	*row = machine.row;
	row->into_function = (uint32_t)(pc - function.pc);
	return true;
}
