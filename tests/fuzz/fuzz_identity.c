/* An ELF file, through the hash that stands in for its build ID. */
#include "runtime/identity.h"
#include "tests/fuzz/common.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
	struct recording_id id = identity_of_contents(data, size_bytes);
	uint64_t hashed_bytes;

	/* Segments that overlap must not multiply the work. */
	memcpy(&hashed_bytes, id.bytes + sizeof(uint64_t), sizeof(hashed_bytes));
	g_assert(hashed_bytes <= size_bytes);
	return 0;
}
