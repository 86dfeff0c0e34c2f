/* The text of source files, and whether it is still the text that was built. */
#include "tools/profile/source.h"

#include "tools/base/files.h"
#include "tools/base/parallel.h"
#include "tools/base/text.h"
#include "tools/profile/fingerprint.h"
#include "tools/profile/names.h"

#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
	MAX_HEAD_LINES = 32,
	MAX_NAME_SEARCHES = 16, /* for each file, so that the time stays linear */
};

/* Returns the offset after the next such byte, or the end. */
static size_t after_next(const char *text, size_t start, size_t size_bytes, char byte)
{
	const char *found = memchr(text + start, byte, size_bytes - start);

	return found ? (size_t)(found - text) + 1 : size_bytes;
}

struct source *source_new(GBytes *bytes)
{
	struct source *source = g_new(struct source, 1);
	size_t size_bytes, start = 0, room = 0;
	const char *text = g_bytes_get_data(bytes, &size_bytes);

	*source = (struct source){ bytes, text, nullptr, 0 };
	if (size_bytes >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0)
		start = 3;
	for (size_t feed = 0, carriage = 0;; source->lines++) {
		if (source->lines == room)
			source->starts = g_renew(size_t, source->starts, room = 2 * room + 64);
		source->starts[source->lines] = start;
		if (start == size_bytes)
			return source;
		if (feed <= start)
			feed = after_next(text, start, size_bytes, '\n');
		if (carriage <= start)
			carriage = after_next(text, start, size_bytes, '\r');
		start = carriage + 1 == feed && text[carriage] == '\n' ? feed : MIN(carriage, feed);
	}
}

void source_free(struct source *source)
{
	g_bytes_unref(source->bytes);
	g_free(source->starts);
	g_free(source);
}

const char *source_line(const struct source *source, uint32_t number, size_t *length)
{
	const char *text;

	*length = 0;
	if (number == 0 || number > source_line_count(source))
		return "";
	text = source->text + source->starts[number - 1];
	*length = source->starts[number] - source->starts[number - 1];
	while (*length && (text[*length - 1] == '\n' || text[*length - 1] == '\r'))
		--*length;
	return text;
}

/* FNV-1a. The value is stored in profiles, so it must never change. */
uint32_t source_line_hash(const struct source *source, uint32_t number)
{
	uint32_t hash = 2166136261U;
	size_t length;
	const char *text = source_line(source, number, &length);

	for (size_t i = 0; i < length; i++) {
		uint32_t byte = (unsigned char)text[i], counts = -(uint32_t)(byte > ' ');

		/* A branch here would be a guess at each blank. */
		hash = (hash ^ (byte & counts)) * (1 + (16777618U & counts));
	}
	return hash ? hash : 1;
}

static void read_source(struct file *file)
{
	GBytes *bytes = files_read(file->path, nullptr);

	if (bytes)
		file->source = source_new(bytes);
	else
		file->state = SOURCE_MISSING;
}

static bool matches_hashes(const struct file *file)
{
	EACH(line, line, file->lines)
		if (line->hash && line->hash != source_line_hash(file->source, line->number))
			return false;
	return true;
}

/* Whether the line reads like "int name(void)", and not like a call, a prototype or a macro. */
static bool defines(const struct source *source, uint32_t number, const char *name)
{
	size_t length;
	const char *text = source_line(source, number, &length);
	const char *at = memmem(text, length, name, strlen(name));
	const char *after = at ? at + strlen(name) : nullptr;

	return at && g_ascii_isalpha(*text) && text[length - 1] != ';' &&
	       (at == text || strchr(" *&:", at[-1])) && after < text + length && *after == '(';
}

/* Assembly places a function at its brace, which may be some lines below its name. */
static bool is_named_in_place(const struct function *function, const char *name)
{
	uint32_t lines = function->figures.instructions == UNKNOWN ? 1 : MAX_HEAD_LINES;

	for (uint32_t up = 0; up < MIN(lines, function->line); up++) {
		size_t length;
		const char *text =
			source_line(function->file->source, function->line - up, &length);

		if (memmem(text, length, name, strlen(name)))
			return true;
	}
	return false;
}

/* A name that is not on its line may have come from a macro, so it must be found on another. */
static bool has_shifted_function(const struct file *file)
{
	unsigned searches = 0;

	EACH(function, function, file->functions) {
		g_autofree char *name = names_shorten(function->name);

		if (!function->line || is_named_in_place(function, name))
			continue;
		if (++searches > MAX_NAME_SEARCHES)
			break;
		for (uint32_t number = 1; number <= source_line_count(file->source); number++)
			if (defines(file->source, number, name))
				return true;
	}
	return false;
}

void source_check(struct file *file)
{
	struct stat status;

	if (file->state != SOURCE_UNREAD)
		return;
	file->state = SOURCE_FINE;
	if (stat(file->path, &status) != 0 || !S_ISREG(status.st_mode)) {
		file->state = SOURCE_MISSING;
	} else if (file->built_ns == BUILT_ELSEWHERE) {
		read_source(file);
		if (file->source && has_shifted_function(file))
			file->state = SOURCE_CHANGED;
	} else if (file->built_ns) {
		if (files_modified_ns(&status) > file->built_ns)
			file->state = SOURCE_CHANGED;
	} else {
		read_source(file);
		if (file->source && !matches_hashes(file))
			file->state = SOURCE_CHANGED;
	}
}

const struct source *source_of(struct file *file)
{
	source_check(file);
	if (file->state == SOURCE_FINE && !file->source)
		read_source(file);
	return file->state == SOURCE_FINE ? file->source : nullptr;
}

char *source_text(struct file *file, uint32_t number)
{
	const struct source *source = source_of(file);
	const char *text;
	size_t length;

	if (!source)
		return nullptr;
	text = source_line(source, number, &length);
	return text_printable(text, (gssize)length);
}

static bool needs_hashes(struct file *file)
{
	return file->built_ns && !file->fingerprints && source_of(file);
}

void source_fingerprint(struct file *file)
{
	if (needs_hashes(file))
		fingerprints_take(file);
}

struct hashing {
	GPtrArray *files;
	bool *is_needed;
	void (*lines_ready)(void *data, unsigned file);
	void *data;
};

static void load(void *data, unsigned index)
{
	struct hashing *hashing = data;

	hashing->is_needed[index] = needs_hashes(hashing->files->pdata[index]);
}

static void hash_lines(struct file *file)
{
	EACH(line, line, file->lines)
		line->hash = source_line_hash(file->source, line->number);
}

/* Each file is two jobs, as a program may be one large file. */
static void hash_half(void *data, unsigned job)
{
	const struct hashing *hashing = data;
	unsigned index = job / 2;

	if (hashing->is_needed[index])
		(job % 2 ? hash_lines : fingerprints_take)(hashing->files->pdata[index]);
	if (job % 2 && hashing->lines_ready)
		hashing->lines_ready(hashing->data, index);
}

void source_hash_all(const struct profile *profile, void (*lines_ready)(void *data, unsigned file),
		     void *data)
{
	g_autofree bool *is_needed = g_new(bool, profile->files->len);
	struct hashing hashing = { profile->files, is_needed, lines_ready, data };

	parallel_for(profile->files->len, load, &hashing);
	parallel_for(2 * profile->files->len, hash_half, &hashing);
}
