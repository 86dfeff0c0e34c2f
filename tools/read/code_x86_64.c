/* The x86-64 port of code.h. */
#include "tools/read/code.h"

#include <string.h>

/* If the code at `address` is `opcode` and a 32-bit displacement, returns where that leads. */
static uint64_t relative_target(const struct binary *binary, uint64_t address, const char *opcode)
{
	size_t size_bytes, length = strlen(opcode);
	const uint8_t *code = binary_bytes_at(binary, address, &size_bytes);
	int32_t displacement;

	if (size_bytes < length + sizeof(displacement) || memcmp(code, opcode, length) != 0)
		return 0;
	memcpy(&displacement, code + length, sizeof(displacement));
	return address + length + sizeof(displacement) + (uint64_t)(int64_t)displacement;
}

static uint64_t slot_of_jump(const struct binary *binary, uint64_t address)
{
	/* jmp *slot(%rip): bare, after endbr64, and after endbr64 and a bnd prefix */
	static const char *const jumps[] = { "\xff\x25", "\xf3\x0f\x1e\xfa\xff\x25",
					     "\xf3\x0f\x1e\xfa\xf2\xff\x25" };
	uint64_t slot = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(jumps) && !slot; i++)
		slot = relative_target(binary, address, jumps[i]);
	return slot;
}

uint64_t code_stub_slot(const struct binary *binary, uint64_t address)
{
	uint64_t slot = slot_of_jump(binary, address);

	return slot ? slot : slot_of_jump(binary, address / 16 * 16);
}

uint64_t code_call_slot(const struct binary *binary, uint64_t return_address)
{
	uint64_t target = relative_target(binary, return_address - 5, "\xe8");

	return target ? slot_of_jump(binary, target) :
			relative_target(binary, return_address - 6, "\xff\x15");
}

bool code_follows_counter(const struct binary *binary, uint64_t address)
{
	/* incq %gs:counter(%rip) */
	return relative_target(binary, address - 8, "\x65\x48\xff\x05") != 0;
}

int code_syscall_before(const struct binary *binary, uint64_t address)
{
	enum { WINDOW = 24 };
	size_t size_bytes;
	const uint8_t *code = binary_bytes_at(binary, address - WINDOW, &size_bytes);

	if (size_bytes < WINDOW || code[WINDOW - 2] != 0x0f || code[WINDOW - 1] != 0x05)
		return CODE_NO_SYSCALL;
	for (const uint8_t *end = code + WINDOW - 2; end >= code + 5; end--) {
		if (end[-5] == 0xb8 && end[-3] <= 1 && !end[-2] && !end[-1]) /* mov $number, %eax */
			return end[-4] | end[-3] << 8;
		if (end[-2] == 0x31 && end[-1] == 0xc0) /* xor %eax, %eax */
			return 0;
		if (end[-2] == 0x89 && (end[-1] & 0xc7) == 0xc0) /* from another register */
			break;
	}
	return CODE_SOME_SYSCALL;
}

const char *code_syscall_name(int number)
{
	static const char *const names[] = {
#include "syscall_names.h"
	};

	return number >= 0 && (size_t)number < G_N_ELEMENTS(names) ? names[number] : nullptr;
}

size_t code_atomic_increments(const struct binary *binary)
{
	GElf_Shdr header;
	Elf_Data *text = elf_rawdata(binary_section(binary, ".text", &header), nullptr);
	const uint8_t *at = text ? text->d_buf : nullptr, *end = at ? at + text->d_size : nullptr;
	size_t count = 0;

	/* lock addq $1, counter(%rip) and lock incq counter(%rip) */
	while (at && (at = memmem(at, (size_t)(end - at), "\xf0\x48", 2)) && end - at >= 4) {
		count += (at[2] == 0x83 || at[2] == 0xff) && at[3] == 0x05;
		at += 2;
	}
	return count;
}
