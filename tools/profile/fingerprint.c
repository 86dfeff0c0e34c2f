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
	close = memmem(at, (size_t)(end - at), "*/", 2);
	*in_comment = !close;
	return close ? close + 2 : end;
}

static struct fingerprint fingerprint_line(const struct source *source, uint32_t number,
					   struct fingerprint print, bool *in_comment)
{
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
		if (!in_word || word != IN_NAME)
			print.shape = print.shape * MULTIPLIER +
				      (in_word && !word && !g_ascii_isdigit(byte) ? 'n' : byte);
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
	return print;
}

GBytes *fingerprints_of(const struct source *source)
{
	uint32_t count = source_line_count(source);
	struct fingerprint *prints = g_new(struct fingerprint, count);
	bool in_comment = false;

	for (uint32_t i = 0; i < count; i++)
		prints[i] = fingerprint_line(source, i + 1, (struct fingerprint){ 0 }, &in_comment);
	return g_bytes_new_take(prints, count * sizeof(*prints));
}

const struct fingerprint *file_fingerprints(const struct file *file, uint32_t *count)
{
	*count = file->fingerprints ? (uint32_t)(g_bytes_get_size(file->fingerprints) /
						 sizeof(struct fingerprint)) :
				      0;
	return *count ? g_bytes_get_data(file->fingerprints, NULL) : NULL;
}

uint32_t fingerprint_code(const struct source *source, uint32_t first, uint32_t last)
{
	struct fingerprint print = { 0 };
	bool in_comment = false;

	for (uint32_t number = first; number <= MIN(last, source_line_count(source)); number++)
		print = fingerprint_line(source, number, print, &in_comment);
	return print.shape;
}
