/* Stand-ins for the build ID of a file that was linked without one, as GCC does unless it was
 * configured otherwise. The runtime and the tools must arrive at the same one. All is signal-safe.
 */
#pragma once

#include "format.h"

#include <stddef.h>

/* Of what an ELF file loads, so that it outlasts copying and stripping. This reads all of that,
 * and so serves only programs, and libraries that were linked with the runtime. */
struct recording_id identity_of_contents(const uint8_t *file, size_t size_bytes);

/* For any other file. */
struct recording_id identity_of_status(uint64_t size_bytes, uint64_t modified_ns);
