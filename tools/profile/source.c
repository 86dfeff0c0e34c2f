/* The text of source files, and whether it is still the text that was built. */
#include "tools/profile/source.h"

#include "tools/base/files.h"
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

struct source *source_new(GBytes *bytes)
{
	struct source *source = g_new(struct source, 1);
	size_t size_bytes, start = 0;
	const char *text = g_bytes_get_data(bytes, &size_bytes);

	source->bytes = bytes;
	source->starts = g_array_new(false, false, sizeof(size_t));
	if (size_bytes >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0)
		start = 3;
	for (size_t feed = 0; start < size_bytes;) {
		const char *found;

		g_array_append_val(source->starts, start);
		if (feed <= start) {
			found = memchr(text + start, '\n', size_bytes - start);
			feed = found ? (size_t)(found - text) + 1 : size_bytes;
		}
		found = memchr(text + start, '\r', feed - start);
		start = found && (found + 2 != text + feed || found[1] != '\n') ?
				(size_t)(found - text) + 1 :
				feed;
	}
	g_array_append_val(source->starts, start);
	return source;
}

void source_free(struct source *source)
{
	g_bytes_unref(source->bytes);
	g_array_unref(source->starts);
	g_free(source);
}

const char *source_line(const struct source *source, uint32_t number, size_t *length)
{
	const char *text;
	size_t start;

	*length = 0;
	if (number == 0 || number > source_line_count(source))
		return "";
	start = g_array_index(source->starts, size_t, number - 1);
	text = (const char *)g_bytes_get_data(source->bytes, NULL) + start;
	*length = g_array_index(source->starts, size_t, number) - start;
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

	for (size_t i = 0; i < length; i++)
		if ((unsigned char)text[i] > ' ')
			hash = (hash ^ (unsigned char)text[i]) * 16777619U;
	return hash ? hash : 1;
}

static void read_source(struct file *file)
{
	GBytes *bytes = files_read(file->path, NULL);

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
	const char *after = at ? at + strlen(name) : NULL;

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
		if (status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec > file->built_ns)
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
	return file->state == SOURCE_FINE ? file->source : NULL;
}

char *source_text(struct file *file, uint32_t number)
{
	const struct source *source = source_of(file);
	const char *text;
	size_t length;

	if (!source)
		return NULL;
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
		file->fingerprints = fingerprints_of(file->source);
}

static void *fingerprint_files(void *files)
{
	EACH(file, file, (GPtrArray *)files) {
		source_fingerprint(file);
		EACH(function, function, file->functions)
			if (function->figures.runs != UNKNOWN &&
			    function->end_line - function->line < MAX_HASHED_LINES)
				function->hash = fingerprint_code(file->source, function->line,
								  function->end_line);
	}
	return NULL;
}

void source_start_hashing(struct hashing *hashing, const struct profile *profile)
{
	hashing->files = g_ptr_array_new();
	EACH(file, file, profile->files)
		if (needs_hashes(file))
			g_ptr_array_add(hashing->files, file);
	hashing->thread = g_thread_try_new("hashes", fingerprint_files, hashing->files, NULL);
	EACH(file, file, hashing->files)
		EACH(line, line, file->lines)
			line->hash = source_line_hash(file->source, line->number);
}

void source_finish_hashing(struct hashing *hashing)
{
	if (hashing->thread)
		g_thread_join(hashing->thread);
	else
		fingerprint_files(hashing->files);
	g_ptr_array_unref(hashing->files);
}

void source_hash_all(const struct profile *profile)
{
	struct hashing hashing;

	source_start_hashing(&hashing, profile);
	source_finish_hashing(&hashing);
}
