/* Unwind tables, read both as a bare .eh_frame and as a segment that starts with its header. */
#include "tests/fuzz/common.h"

#include "runtime/eh_frame.h"
#include "runtime/sys.h"

enum { MAX_FUNCTIONS = 16 };

static alignas(PAGE_BYTES) uintptr_t stack[PAGE_BYTES / sizeof(uintptr_t)];

/* These two replace the runtime's, so that ASan sees the index, and only `stack` is readable. */
void *sys_alloc(size_t size_bytes)
{
	return g_malloc0(size_bytes);
}

bool sys_readable(uintptr_t address)
{
	return address - (uintptr_t)stack < sizeof(stack);
}

static void step_from(struct eh_frame *frames, uintptr_t pc)
{
	struct stack_reader reader = {};
	struct cpu_registers registers;
	struct eh_row row;

	for (int i = 0; i < CPU_REGISTERS; i++)
		registers.value[i] = (uintptr_t)&stack[G_N_ELEMENTS(stack) / 2];
	registers.value[CPU_PC] = pc;
	if (eh_frame_find_row(frames, pc, &row))
		eh_frame_step(frames, &row, &registers, &reader);
}

static void step_from_functions(struct eh_frame *frames)
{
	step_from(frames, frames->base); /* builds the index, if there is none */
	for (size_t i = 0; i < MIN(frames->count, MAX_FUNCTIONS); i++)
		for (uintptr_t into = 0; into < 1000; into = 4 * into + 1)
			step_from(frames,
				  frames->base + (uintptr_t)(intptr_t)frames->entries[i].pc + into);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
	struct eh_frame frames = {};

	if (!stack[0])
		for (size_t i = 0; i < G_N_ELEMENTS(stack); i++)
			stack[i] = (uintptr_t)&stack[i];
	eh_frame_from_header(&frames, (uintptr_t)data, (uintptr_t)data, size_bytes);
	step_from_functions(&frames);
	eh_frame_from_section(&frames, (uintptr_t)data, size_bytes);
	step_from_functions(&frames);
	g_free((void *)frames.entries);
	return 0;
}
