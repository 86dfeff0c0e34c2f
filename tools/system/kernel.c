/* Reads /proc/kallsyms. A sample is an interrupt's if its chain passes through an entry point. */
#include "tools/system/kernel.h"

#include <string.h>

struct symbol {
	uint64_t address;
	const char *name;
};

/* The first of these on the way out from a sample decides. */
static const struct {
	const char *prefix;
	enum kernel_work work;
} landmarks[] = {
	/* On its way back from an interrupt, a thread takes its signals and is preempted. */
	{ "irqentry_exit", KERNEL_FOR_THREAD },
	{ "asm_sysvec_", KERNEL_INTERRUPT },
	{ "asm_common_interrupt", KERNEL_INTERRUPT },
	{ "asm_spurious_interrupt", KERNEL_INTERRUPT },
	{ "fred_extint", KERNEL_INTERRUPT },
	{ "handle_softirqs", KERNEL_INTERRUPT },
	{ "__do_softirq", KERNEL_INTERRUPT },
	{ "__softirqentry_text_start", KERNEL_INTERRUPT },
	{ "irq_thread", KERNEL_INTERRUPT },
	{ "do_idle", KERNEL_IDLE },
	{ "cpu_startup_entry", KERNEL_IDLE },
};

static int compare_symbols(const void *left, const void *right)
{
	uint64_t a = ((const struct symbol *)left)->address,
		 b = ((const struct symbol *)right)->address;

	return (a > b) - (a < b);
}

/* A line is "ADDRESS TYPE NAME", and for a module a tab and its name. */
void kernel_init(struct kernel *kernel)
{
	char *rest;

	*kernel = (struct kernel){ g_array_new(false, false, sizeof(struct symbol)), nullptr };
	g_file_get_contents("/proc/kallsyms", &kernel->text, nullptr, nullptr);
	rest = kernel->text;
	for (char *line; (line = strsep(&rest, "\n"));) {
		struct symbol symbol = { g_ascii_strtoull(line, &line, 16), nullptr };

		if (!symbol.address || strlen(line) <= strlen(" T ") || !strchr("TtWw", line[1]))
			continue;
		line += strlen(" T ");
		symbol.name = strsep(&line, "\t");
		g_array_append_val(kernel->symbols, symbol);
	}
	g_array_sort(kernel->symbols, compare_symbols);
}

void kernel_clear(struct kernel *kernel)
{
	g_array_unref(kernel->symbols);
	g_free(kernel->text);
}

const char *kernel_function(const struct kernel *kernel, uint64_t address)
{
	const struct symbol *symbols = (const struct symbol *)kernel->symbols->data;
	unsigned low = 0, high = kernel->symbols->len;

	while (low < high) {
		unsigned middle = low + (high - low) / 2;

		if (symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? symbols[low - 1].name : nullptr;
}

enum kernel_work kernel_work(const struct kernel *kernel, const uint64_t *chain, size_t depth)
{
	for (size_t i = 0; i < depth; i++) {
		/* A return address may lie just past the function that made the call. */
		const char *name = kernel_function(kernel, chain[i] - (i > 0));

		for (size_t j = 0; name && j < G_N_ELEMENTS(landmarks); j++)
			if (g_str_has_prefix(name, landmarks[j].prefix))
				return landmarks[j].work;
	}
	return KERNEL_FOR_THREAD;
}
