/* The x86-64 port of cpu.h. Everything here is signal-safe. */
#include "cpu.h"

#include "sys.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <sys/auxv.h>

void cpu_registers_from_context(struct cpu_registers *registers, const ucontext_t *context)
{
	static const uint8_t saved_as[CPU_REGISTERS] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9,	 REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};

	for (int i = 0; i < CPU_REGISTERS; i++)
		registers->value[i] = (uintptr_t)context->uc_mcontext.gregs[saved_as[i]];
}

bool cpu_at_syscall(const ucontext_t *context)
{
	const greg_t *saved = context->uc_mcontext.gregs;

	/* The instruction leaves its return address in rcx; a restart backs up two bytes. */
	return saved[REG_RCX] == saved[REG_RIP] || saved[REG_RCX] == saved[REG_RIP] + 2;
}

bool cpu_step_out_of_stub(struct cpu_registers *registers)
{
	uintptr_t sp = registers->value[CPU_SP];

	if (!sys_readable(sp))
		return false;
	registers->value[CPU_PC] = *(const uintptr_t *)sp;
	registers->value[CPU_SP] = sp + sizeof(uintptr_t);
	return true;
}

size_t cpu_frame_bytes(uintptr_t start, size_t size_bytes)
{
	enum { LONGEST = 7 };
	const uint8_t *at = (const uint8_t *)start, *end = at + size_bytes;
	size_t bytes = 0;

	if (size_bytes > LONGEST && bytes_equal(at, "\xf3\x0f\x1e\xfa", 4)) /* endbr64 */
		at += 4;
	if (end - at < LONGEST ||
	    !bytes_equal(at, "\x55\x48\x89\xe5", 4)) /* push %rbp; mov %rsp, %rbp */
		return 0;
	for (at += 4; end - at >= LONGEST;) {
		uint32_t operand = 0;

		if (at[at[0] == 0x41] >> 3 == 0x50 >> 3) { /* push */
			at += 1 + (at[0] == 0x41);
			operand = sizeof(uintptr_t);
		} else if (at[0] == 0x48 && (at[1] == 0x83 || at[1] == 0x81) &&
			   at[2] == 0xec) { /* sub */
			bytes_copy(&operand, at + 3, at[1] == 0x81 ? 4 : 1);
			at += at[1] == 0x81 ? 7 : 4;
		} else {
			break;
		}
		bytes += operand;
	}
	return bytes;
}

bool cpu_follows_call(uintptr_t address)
{
	const uint8_t *code = (const uint8_t *)address;
	bool indirect = false;

	for (int length = 2; length <= 7; length++)
		indirect |= code[-length] == 0xff && (code[1 - length] & 0x38) == 0x10;
	return code[-5] == 0xe8 || indirect;
}

/* Position-independent modules lie near the top of the address space, with room below. Others lie
 * at the bottom, and then the gap under the stack must do for the libraries; or, if a sanitizer
 * has taken all that, the middle. */
intptr_t cpu_counter_offset(unsigned region, unsigned index)
{
	const intptr_t gibibyte = (intptr_t)1 << 30, close = (33 << 20) + PAGE_BYTES;

	if (region == 0)
		return getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE ?
			       -(128 * gibibyte + index * (gibibyte + PAGE_BYTES)) :
			       0;
	return (region == 1 ? 8 : 32768) * gibibyte + index * close;
}

void cpu_set_counter_offset(intptr_t offset)
{
	/* arch_prctl refuses a negative base, so use the instruction where the kernel allows it. */
	if (offset < 0)
		__asm__ volatile("wrgsbase %0" : : "r"(offset));
	else
		sys(arch_prctl, ARCH_SET_GS, offset);
}

__asm__(".text\n"
	".globl cpu_call_on_stack\n"
	".hidden cpu_call_on_stack\n"
	".type cpu_call_on_stack, @function\n"
	"cpu_call_on_stack:\n"
	"	.cfi_startproc\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	mov %rcx, %rsp\n"
	"	call *%rdx\n"
	"	leave\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size cpu_call_on_stack, . - cpu_call_on_stack\n"

	".globl cpu_clone\n"
	".hidden cpu_clone\n"
	".type cpu_clone, @function\n"
	"cpu_clone:\n"
	"	mov %rcx, %r9\n"
	"	mov %rdx, %r10\n"
	"	mov $56, %eax\n" /* clone */
	"	syscall\n"
	"	test %rax, %rax\n"
	"	jz 1f\n"
	"	ret\n"
	"1:	xor %ebp, %ebp\n"
	"	call *%r9\n"
	"	xor %edi, %edi\n"
	"	mov $60, %eax\n" /* exit */
	"	syscall\n"
	".size cpu_clone, . - cpu_clone\n");
