/* The running kernel's functions, and what a chain of them says about a sample. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct kernel {
	GArray *symbols; /* empty if the kernel hides their addresses */
	char *text;
};

enum kernel_work { KERNEL_FOR_THREAD, KERNEL_INTERRUPT, KERNEL_IDLE };

void kernel_init(struct kernel *kernel);
void kernel_clear(struct kernel *kernel);

/* Borrows the name of the function around an address, or returns null. */
const char *kernel_function(const struct kernel *kernel, uint64_t address);

/* The chain starts with the innermost address. */
enum kernel_work kernel_work(const struct kernel *kernel, const uint64_t *chain, size_t depth);
