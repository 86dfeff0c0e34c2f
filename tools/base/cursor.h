/* A checked cursor over bytes from a file. It remembers failure, so that a parser reads like its
 * format and checks once per record: after the input has run out, every read gives 0. */
#pragma once

#include <stdint.h>
#include <string.h>

struct cursor {
	const char *at;
	size_t left;
	bool overrun;
};

/* Returns a cursor over the next `size_bytes`, and moves past them. */
static inline struct cursor cursor_take(struct cursor *in, size_t size_bytes)
{
	struct cursor part = { in->at, size_bytes, false };

	if (in->overrun || size_bytes > in->left) {
		*in = (struct cursor){ "", 0, true };
		return *in;
	}
	in->at += size_bytes;
	in->left -= size_bytes;
	return part;
}

static inline uint32_t cursor_u32(struct cursor *in)
{
	struct cursor part = cursor_take(in, sizeof(uint32_t));
	uint32_t word = 0;

	if (!part.overrun)
		memcpy(&word, part.at, sizeof(word));
	return word;
}

static inline uint64_t cursor_u64(struct cursor *in)
{
	uint64_t low = cursor_u32(in);

	return low | (uint64_t)cursor_u32(in) << 32;
}
