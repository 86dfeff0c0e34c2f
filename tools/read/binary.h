/* An ELF program or library, as a file. */
#pragma once

#include "runtime/format.h"

#include <gelf.h>
#include <glib.h>

struct binary {
	char *path;	  /* canonical */
	const char *name; /* its last part */
	GBytes *bytes;
	Elf *elf;
	struct recording_id id;
	enum { BY_STATUS, BY_CONTENTS, BY_BUILD_ID } identified;
	bool has_runtime; /* it was linked with -llinecost */
	bool is_static;
	int64_t modified_ns;
};

/* Whether the bytes start as an ELF file does. */
bool binary_is_elf(GBytes *bytes);

/* Refuses anything but a whole x86-64 program or library, and says what it found. */
struct binary *binary_open(const char *path, GError **error);
void binary_free(struct binary *binary);
typedef struct binary Binary;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, binary_free)

/* Returns null if there is no such section. */
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);

static inline Elf_Scn *binary_section(const struct binary *binary, const char *name,
				      GElf_Shdr *header)
{
	return elf_section(binary->elf, name, header);
}

/* Borrows the file's bytes from `address` to the end of their segment, or returns null. */
const uint8_t *binary_bytes_at(const struct binary *binary, uint64_t address, size_t *size_bytes);

/* What to say if its debug information is compressed with zstd, which libelf reads from 0.189 on,
 * and only if it was built to. Returns null for any other. */
const char *binary_debug_trouble(const struct binary *binary);

/* The .gcda files that its gcov counters are written to. The strings are borrowed. */
GPtrArray *binary_gcda_paths(const struct binary *binary);

/* Of an entry in the dynamic section; 0 if there is none. */
uint64_t binary_dynamic_value(const struct binary *binary, int64_t tag);

bool binary_is_library(const struct binary *binary);

/* The libraries that it names. The strings are borrowed. */
GPtrArray *binary_libraries(const struct binary *binary);

/* Maps the address of each GOT slot to the borrowed name of the function that it will hold. */
GHashTable *binary_imports(const struct binary *binary);
