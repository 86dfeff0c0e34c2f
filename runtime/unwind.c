/* Walks a thread's stack and finds its place in the recording. Everything here is signal-safe. */
#include "unwind.h"

#include "recording.h"
#include "sys.h"

/* The first bounds the time that one sample can take; the second applies once room is short. */
enum { MAX_STEPS = 2048, SHORT_STACK_FRAMES = 6 };

static uint64_t *frame_at(struct unwinder *unwinder, size_t depth)
{
	if (depth < UNWIND_INNER_FRAMES)
		return &unwinder->inner[depth];
	return &unwinder->outer[depth % UNWIND_OUTER_FRAMES];
}

/* A function that calls itself from one place adds one frame, however deep it goes. */
static void push_frame(struct unwinder *unwinder, uint64_t key)
{
	if (unwinder->depth == 0 || *frame_at(unwinder, unwinder->depth - 1) != key)
		*frame_at(unwinder, unwinder->depth++) = key;
}

static const struct eh_row *find_row(struct unwinder *unwinder, const struct module *module,
				     uint64_t key, uintptr_t pc)
{
	size_t slot = (key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % LENGTH(unwinder->rows);
	struct cached_row *cached = &unwinder->rows[slot];

	if (cached->key != key) {
		if (!eh_frame_find_row((struct eh_frame *)&module->frames, pc, &cached->row))
			return nullptr;
		cached->key = key;
	}
	return &cached->row;
}

/* /proc gives no frame pointer for a blocked thread. It lies just below the first return address
 * above the function's own variables. */
static void guess_frame_pointer(struct unwinder *unwinder, struct cpu_registers *registers,
				uintptr_t pc, const struct eh_row *row, struct stack_reader *stack)
{
	enum { MAX_SEARCH_BYTES = 1 << 17, FRAME_ALIGNMENT = 16 };
	uintptr_t first = registers->value[CPU_SP] +
			  cpu_frame_bytes(pc - row->into_function, row->into_function),
		  caller;

	for (uintptr_t at = ROUND_UP(first, FRAME_ALIGNMENT);
	     at < first + MAX_SEARCH_BYTES && stack_read(stack, at + sizeof(at), &caller);
	     at += FRAME_ALIGNMENT) {
		if (module_find(&unwinder->modules, caller) &&
		    sys_readable(caller - sizeof(caller)) && cpu_follows_call(caller)) {
			registers->value[CPU_FP] = at;
			return;
		}
	}
}

static void walk(struct unwinder *unwinder, struct cpu_registers *registers)
{
	const struct module *module = nullptr;
	struct stack_reader stack = {};
	bool in_call = false;

	unwinder->depth = 0;
	for (int step = 0; step < MAX_STEPS; step++) {
		uintptr_t pc = registers->value[CPU_PC] - in_call, sp = registers->value[CPU_SP];
		const struct eh_row *row;
		uint64_t key;

		if (!module || pc < module->start || pc >= module->end)
			module = module_find(&unwinder->modules, pc);
		if (!module || !module->number) {
			push_frame(unwinder, frame_key(0, 0));
			return;
		}
		key = frame_key(module->number, pc - module->image.bias);
		push_frame(unwinder, key | (in_call ? FRAME_IN_CALL : 0));
		row = find_row(unwinder, module, key, pc);
		if (row && row->frame_register == CPU_FP && !registers->value[CPU_FP]) {
			guess_frame_pointer(unwinder, registers, pc, row, &stack);
			module = module_find(&unwinder->modules,
					     pc); /* the search may have evicted it */
			if (!module)
				return;
		}
		if (row ? !eh_frame_step(&module->frames, row, registers, &stack) :
			  step > 0 || !cpu_step_out_of_stub(registers))
			return;
		in_call = !row || !row->signal_frame;
		if (in_call && registers->value[CPU_SP] < sp)
			return;
	}
}

struct recording_node *unwind_to_node(struct unwinder *unwinder, struct cpu_registers *registers)
{
	struct recording_node *node = &recording.header->root;

	walk(unwinder, registers);
	if (unwinder->depth > SHORT_STACK_FRAMES && recording_nearly_full()) {
		arena_flag(&recording, RECORDING_SHORT_STACKS);
		unwinder->depth = SHORT_STACK_FRAMES;
	}
	for (size_t depth = unwinder->depth; depth--;) {
		if (depth >= UNWIND_INNER_FRAMES && depth + UNWIND_OUTER_FRAMES < unwinder->depth)
			depth = UNWIND_INNER_FRAMES - 1;
		node = arena_child(&recording, node, *frame_at(unwinder, depth));
	}
	return node;
}
