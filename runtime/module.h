/* Which loaded file an address belongs to, found without the loader's locks. */
#pragma once

#include "eh_frame.h"
#include "format.h"

#include <link.h>

/* A loaded file's program headers, and how far the file was moved. */
struct image {
	const ElfW(Phdr) * headers;
	size_t count;
	uintptr_t bias;
	const char *name; /* as the loader has it: empty for the program */
};

struct module {
	struct image image;
	uintptr_t start, end;
	uint32_t number; /* in the recording */
	struct eh_frame frames;
	bool is_openmp;
	/* These tell it from a later file at the same address. */
	uint64_t name_hash, layout_hash;
	const uint8_t *id_in_memory;
	struct recording_id id;
};

/* One thread's recent lookups. Starts zeroed. */
struct module_cache {
	struct module entries[16];
	unsigned next;
	char path[4096];
};

static inline struct image image_from_loader(const struct dl_phdr_info *info)
{
	return (struct image){ info->dlpi_phdr, info->dlpi_phnum, info->dlpi_addr,
			       info->dlpi_name };
}

/* Signal-safe. Writes the file's absolute path into `path` and returns its identity. */
struct recording_id image_identify(const struct image *image, char path[static 4096]);

/* What the stub's note points to. */
struct image_counters {
	uintptr_t start, end;
	bool *mark; /* for the runtime's use */
};

/* Signal-safe. Returns false if the file was not linked with the runtime. */
bool image_counters(const struct image *image, struct image_counters *counters);

/* Notes the program and the vDSO, once the recording is open. */
void module_start(const struct image *program);

/* For constructors. The recording's number for the file loaded at `address`, or 0. */
uint32_t module_number_at(uintptr_t address);

/* Signal-safe. Whether the address lies in the main program. */
bool module_is_program(uintptr_t address);

/* Signal-safe. Returns null for code of no file. The result lasts until the next call. */
const struct module *module_find(struct module_cache *cache, uintptr_t address);
