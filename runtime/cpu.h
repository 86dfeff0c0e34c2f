/* All that the runtime knows about the processor. x86-64 is the one port so far. */
#pragma once

#include <stdint.h>
#include <ucontext.h>

#ifndef __x86_64__
#error "the linecost runtime supports x86-64 only"
#endif

/* DWARF's register numbers. */
enum { CPU_FP = 6, CPU_SP = 7, CPU_PC = 16, CPU_REGISTERS = 17 };

struct cpu_registers {
	uintptr_t value[CPU_REGISTERS];
};

/* Returns the kernel's result: a negative errno on failure. */
static inline long cpu_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

void cpu_registers_from_context(struct cpu_registers *registers, const ucontext_t *context);

/* Whether the signal found the thread in, or just back from, a system call. */
bool cpu_at_syscall(const ucontext_t *context);

/* Steps to the caller of a function that has not touched the stack, such as a PLT stub. */
bool cpu_step_out_of_stub(struct cpu_registers *registers);

/* The least distance from the stack pointer up to the frame pointer, as the prologue of the
 * function at `start` sets it. It reads no more than `size_bytes` there. */
size_t cpu_frame_bytes(uintptr_t start, size_t size_bytes);

/* Whether the eight bytes before `address` end in a call. They must be readable. */
bool cpu_follows_call(uintptr_t address);

/* Where in the address space threads' counters can go, in order of preference. */
enum { CPU_COUNTER_REGIONS = 3 };

/* The offset for the `index`th thread in a region; 0 if the machine cannot use the region. */
intptr_t cpu_counter_offset(unsigned region, unsigned index);

/* Makes this thread's counter instructions act `offset` bytes from the address that they name. */
void cpu_set_counter_offset(intptr_t offset);

void cpu_call_on_stack(void *first, void *second, void (*function)(void *, void *), void *top);

/* clone(2), for a thread that runs `function` and exits. The kernel keeps *tid. */
long cpu_clone(unsigned long flags, void *stack_top, int *tid, void (*function)(void));
