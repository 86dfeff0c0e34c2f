/* A checked cursor over unwind tables in memory. Once a read fails, all later ones give 0. */
#pragma once

#include "eh_frame.h"

struct eh_cursor {
	uintptr_t at, end;
	bool failed;
};

static inline struct eh_cursor eh_cursor_at(const struct eh_frame *frames, uintptr_t address)
{
	return (struct eh_cursor){ address, frames->start + frames->size_bytes,
				   address - frames->start >= frames->size_bytes };
}

static inline bool eh_more(const struct eh_cursor *in)
{
	return !in->failed && in->at < in->end;
}

/* Returns a cursor over the next `size_bytes`, and moves past them. */
static inline struct eh_cursor eh_take(struct eh_cursor *in, uint64_t size_bytes)
{
	in->failed |= size_bytes > in->end - in->at;
	if (in->failed)
		return *in;
	in->at += size_bytes;
	return (struct eh_cursor){ in->at - size_bytes, in->at, false };
}

static inline uint64_t eh_unsigned(struct eh_cursor *in, unsigned size_bytes)
{
	struct eh_cursor field = eh_take(in, size_bytes);
	uint64_t value = 0;

	for (unsigned i = 0; i < size_bytes && !field.failed; i++)
		value |= (uint64_t)((const uint8_t *)field.at)[i] << 8 * i;
	return value;
}

static inline uint64_t eh_extend_sign(uint64_t value, unsigned bits)
{
	return bits > 0 && bits < 64 && value >> (bits - 1) & 1 ? value | UINT64_MAX << bits :
								  value;
}

/* Signed values come in two's complement, so that sums wrap instead of overflowing. */
static inline uint64_t eh_signed(struct eh_cursor *in, unsigned size_bytes)
{
	return eh_extend_sign(eh_unsigned(in, size_bytes), 8 * size_bytes);
}

static inline uint64_t eh_leb(struct eh_cursor *in, bool is_signed)
{
	uint64_t value = 0, byte;
	unsigned bits = 0;

	do {
		byte = eh_unsigned(in, 1);
		value |= (byte & 0x7f) << bits;
		bits += 7;
	} while (byte & 0x80 && bits < 64);
	return is_signed ? eh_extend_sign(value, bits) : value;
}
