/* Fingerprints of every line of a source. */
#include "tools/profile/fingerprint.h"

#include <string.h>

enum { MULTIPLIER = 16777619 };

/* Comments are C's. In Fortran they count as text, and are then taken for edits. */
static const char *skip_comment(const char *at, const char *end, bool *in_comment)
{
	const char *close;

	if (!*in_comment && (end - at < 2 || at[0] != '/' || (at[1] != '/' && at[1] != '*')))
		return at;
	if (!*in_comment && at[1] == '/')
		return end;
	at += *in_comment ? 0 : 2;
	/* Comments hold many stars, and few slashes. */
	for (close = at;
	     close < end && (close = memchr(close + 1, '/', (size_t)(end - close - 1)));)
		if (close[-1] == '*')
			break;
	*in_comment = !close || close == end;
	return *in_comment ? end : close + 1;
}

/* *shift becomes MULTIPLIER to the power of the symbols in its shape. */
static struct fingerprint fingerprint_line(const struct source *source, uint32_t number,
					   bool *in_comment, uint32_t *shift)
{
	struct fingerprint print = {};
	uint32_t power = 1;
	enum { OUTSIDE, IN_NAME, IN_NUMBER } word = OUTSIDE;
	size_t length;
	const char *at = source_line(source, number, &length), *end = at + length;
	bool escaped = false, any = false;
	char quote = 0;

	while (at < end && *at == ' ')
		at++;
	while (at < end) {
		const char *next = !quote && (*in_comment || *at == '/') ?
					   skip_comment(at, end, in_comment) :
					   at;
		unsigned char byte = (unsigned char)*at;
		bool in_word = g_ascii_isalnum(byte) || byte == '_' || byte >= 0x80;

		if (next > at || byte <= ' ') {
			at = MAX(next, at + 1);
			word = OUTSIDE;
			continue;
		}
		any = true;
		print.text = print.text * MULTIPLIER + byte;
		if (!in_word || word != IN_NAME) {
			print.shape = print.shape * MULTIPLIER +
				      (in_word && !word && !g_ascii_isdigit(byte) ? 'n' : byte);
			power *= MULTIPLIER;
		}
		if (!escaped && (quote ? byte == (unsigned char)quote :
					 byte == '"' || (byte == '\'' && word != IN_NUMBER)))
			quote = (char)(quote ? 0 : byte);
		word = !in_word		     ? OUTSIDE :
		       word		     ? word :
		       g_ascii_isdigit(byte) ? IN_NUMBER :
					       IN_NAME;
		escaped = !escaped && byte == '\\';
		/* Most bytes are the rest of a name. */
		for (at++; word == IN_NAME && at < end && (g_ascii_isalnum(*at) || *at == '_');
		     at++)
			print.text = print.text * MULTIPLIER + (unsigned char)*at;
	}
	print.text += any && !print.text;
	*shift = power;
	return print;
}

/* A shape is a polynomial in its symbols, so that of a range follows from those of its lines. */
static uint32_t shape_of_range(const struct fingerprint *prints, const uint32_t *shifts,
			       uint32_t first, uint32_t last)
{
	uint32_t shape = 0;

	for (uint32_t i = MAX(first, 1) - 1; i < last; i++)
		shape = shape * shifts[i] + prints[i].shape;
	return shape;
}

void fingerprints_take(struct file *file)
{
	uint32_t count = source_line_count(file->source);
	struct fingerprint *prints = g_new0(struct fingerprint, count);
	g_autofree uint32_t *shifts = g_new0(uint32_t, count);
	bool in_comment = false;

	for (uint32_t i = 0; i < count; i++)
		prints[i] = fingerprint_line(file->source, i + 1, &in_comment, &shifts[i]);
	EACH(function, function, file->functions)
		if (function->figures.runs != UNKNOWN &&
		    function->end_line - function->line < MAX_HASHED_LINES)
			function->hash = shape_of_range(prints, shifts, function->line,
							MIN(function->end_line, count));
	file->fingerprints = g_bytes_new_take(prints, count * sizeof(*prints));
}

const struct fingerprint *file_fingerprints(const struct file *file, uint32_t *count)
{
	*count = file->fingerprints ? (uint32_t)(g_bytes_get_size(file->fingerprints) /
						 sizeof(struct fingerprint)) :
				      0;
	return *count ? g_bytes_get_data(file->fingerprints, nullptr) : nullptr;
}
