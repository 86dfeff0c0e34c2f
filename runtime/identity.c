/* Stand-ins for the build ID of a file that was linked without one. */
#include "identity.h"

#include "sys.h"

#include <elf.h>

static struct recording_id id_of_words(uint64_t first, uint64_t second)
{
	struct recording_id id = {};

	bytes_copy(id.bytes, (uint64_t[]){ first, second }, 2 * sizeof(first));
	return id;
}

static bool is_within(uint64_t offset, uint64_t length, size_t size_bytes)
{
	return offset <= size_bytes && length <= size_bytes - offset;
}

struct recording_id identity_of_contents(const uint8_t *file, size_t size_bytes)
{
	uint64_t hash = 0, hashed_bytes = 0, headers_bytes;
	Elf64_Ehdr header = {};

	bytes_copy(&header, file, size_bytes < sizeof(header) ? 0 : sizeof(header));
	headers_bytes = header.e_phnum * sizeof(Elf64_Phdr);
	if (!is_within(header.e_phoff, headers_bytes, size_bytes))
		headers_bytes = 0;
	for (uint64_t at = 0; at < headers_bytes; at += sizeof(Elf64_Phdr)) {
		Elf64_Phdr segment;
		uint64_t skipped;

		bytes_copy(&segment, file + header.e_phoff + at, sizeof(segment));
		/* strip rewrites the headers, which the first segment starts with. */
		skipped = segment.p_offset ? 0 : header.e_phoff + headers_bytes;
		if (segment.p_type != PT_LOAD || segment.p_filesz < skipped ||
		    !is_within(segment.p_offset, segment.p_filesz, size_bytes) ||
		    !is_within(hashed_bytes, segment.p_filesz - skipped, size_bytes))
			continue;
		hash = bytes_hash(hash, file + segment.p_offset + skipped,
				  segment.p_filesz - skipped);
		hashed_bytes += segment.p_filesz - skipped;
	}
	return id_of_words(hash, hashed_bytes);
}

struct recording_id identity_of_status(uint64_t size_bytes, uint64_t modified_ns)
{
	return id_of_words(modified_ns, size_bytes);
}
