/* The little that the tools read from machine code. x86-64 is the one port so far. */
#pragma once

#include "tools/read/binary.h"

/* The GOT slot that the PLT stub around `address` jumps through, or 0. */
uint64_t code_stub_slot(const struct binary *binary, uint64_t address);

/* The GOT slot of the function that the call before `return_address` goes to, or 0. */
uint64_t code_call_slot(const struct binary *binary, uint64_t return_address);

/* Whether the instruction before `address` is a counter that `linecost cc` added. */
bool code_follows_counter(const struct binary *binary, uint64_t address);

enum { CODE_NO_SYSCALL = -1, CODE_SOME_SYSCALL = -2 };

/* The number of the system call that returns to `address`, as far as the code before it tells. */
int code_syscall_before(const struct binary *binary, uint64_t address);

/* Returns null for a number that the kernel's headers did not have. */
const char *code_syscall_name(int number);

/* How many instructions atomically add one to a global 64-bit counter. */
size_t code_atomic_increments(const struct binary *binary);
