/* A profile's JSON text, parsed by json-c in pieces. */
#include "tools/read/json_document.h"

#include "tools/base/fail.h"
#include "tools/base/progress.h"
#include "tools/profile/json_format.h"

#include <string.h>

/* In the top object, its "files", and one file. */
enum { DEPTH_OF_LINES = 3 };

/* What lies between an array's brackets. */
struct extent {
	size_t start, end;
};

static bool is_utf16(const char *text, size_t size_bytes)
{
	return size_bytes >= 2 &&
	       (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0);
}

/* Past any UTF-8 byte order mark and blanks. */
static size_t first_content(const char *text, size_t size_bytes)
{
	size_t start = size_bytes >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

	while (start < size_bytes && g_ascii_isspace(text[start]))
		start++;
	return start;
}

bool json_is_likely(GBytes *bytes)
{
	size_t size_bytes;
	const char *text = g_bytes_get_data(bytes, &size_bytes);
	size_t start = first_content(text, size_bytes);

	return is_utf16(text, size_bytes) || (start < size_bytes && text[start] == '{');
}

static GArray *find_lines(const char *text, size_t size_bytes)
{
	static const char key[] = "\"lines\"";
	GArray *found = g_array_new(false, false, sizeof(struct extent));
	size_t string = 0, start = 0;
	long depth = 0;

	for (size_t at = 0; at < size_bytes; at++) {
		if (text[at] == '"') {
			for (string = at++; at < size_bytes && text[at] != '"';)
				at += text[at] == '\\' ? 2 : 1;
		} else if (text[at] == '[' || text[at] == '{') {
			if (depth++ == DEPTH_OF_LINES && text[at] == '[' &&
			    at - string > strlen(key) &&
			    memcmp(text + string, key, strlen(key)) == 0)
				start = at + 1;
		} else if ((text[at] == ']' || text[at] == '}') && --depth == DEPTH_OF_LINES &&
			   start) {
			g_array_append_vals(found, &(struct extent){ start, at }, 1);
			start = 0;
		}
	}
	return found;
}

/* Each array that is left out reads as one that holds just its number. Returns how far it got. */
static size_t parse_outline(struct json_document *document, json_tokener *tokener, size_t at,
			    size_t size_bytes)
{
	for (unsigned i = 0;; i++) {
		const struct extent *extent =
			i < document->deferred->len ?
				&g_array_index(document->deferred, struct extent, i) :
				nullptr;
		char number[16];

		document->top =
			json_tokener_parse_ex(tokener, document->text + at,
					      (int)((extent ? extent->start : size_bytes) - at));
		if (!extent || json_tokener_get_error(tokener) != json_tokener_continue)
			return at + json_tokener_get_parse_end(tokener);
		json_tokener_parse_ex(tokener, number, g_snprintf(number, sizeof(number), "%u", i));
		at = extent->end;
	}
}

bool json_document_init(struct json_document *document, GBytes *bytes, const char *path,
			GError **error)
{
	size_t size_bytes, end;
	const char *text = g_bytes_get_data(bytes, &size_bytes);
	enum json_tokener_error fault;
	json_tokener *tokener;

	*document = (struct json_document){};
	progress_step("reading profiles", 0, 0);
	if (is_utf16(text, size_bytes)) /* as Windows PowerShell's > saves it */
		text = document->converted = g_convert(text, (gssize)size_bytes, "UTF-8", "UTF-16",
						       nullptr, &size_bytes, nullptr);
	if (!text || size_bytes > JSON_MAX_BYTES)
		return fail(
			error,
			text ? "%s is larger than the limit of 1 GiB for a profile; narrow it with "
			       "--exclude" :
			       "%s is empty or not JSON; save the profile again with --format json",
			path);
	document->text = text;
	document->deferred = find_lines(text, size_bytes);
	tokener = json_tokener_new_ex(JSON_MAX_NESTING);
	end = parse_outline(document, tokener, first_content(text, size_bytes), size_bytes);
	fault = json_tokener_get_error(tokener);
	json_tokener_free(tokener);
	return (document->top && first_content(text + end, size_bytes - end) == size_bytes - end) ||
	       fail(error,
		    "%s is not whole JSON (%s at byte %zu); save the profile again with --format "
		    "json",
		    path,
		    document->top		   ? "more follows its end" :
		    fault == json_tokener_continue ? "cut short" :
						     json_tokener_error_desc(fault),
		    end);
}

void json_document_clear(struct json_document *document)
{
	json_object_put(document->top);
	g_free(document->converted);
	g_clear_pointer(&document->deferred, g_array_unref);
}

static bool visit_extent(const char *text, struct extent rest,
			 void (*visit)(void *data, json_object *item), void *data)
{
	json_tokener *tokener = json_tokener_new_ex(JSON_MAX_NESTING - DEPTH_OF_LINES - 1);
	bool fine = true;

	for (bool first = true; fine; first = false) {
		json_object *item;

		rest.start += first_content(text + rest.start, rest.end - rest.start);
		if (rest.start == rest.end)
			break;
		fine = first || text[rest.start++] == ',';
		item = json_tokener_parse_ex(tokener, text + rest.start,
					     (int)(rest.end - rest.start));
		rest.start += json_tokener_get_parse_end(tokener);
		fine &= json_object_is_type(item, json_type_object);
		if (fine)
			visit(data, item);
		json_object_put(item);
	}
	json_tokener_free(tokener);
	return fine;
}

bool json_document_visit(const struct json_document *document, json_object *array,
			 void (*visit)(void *data, json_object *item), void *data)
{
	for (size_t i = 0; array && i < json_object_array_length(array); i++) {
		json_object *item = json_object_array_get_idx(array, i);
		uint64_t number = json_object_get_uint64(item);

		/* An array whose key was spelled with escapes is in the tree. */
		if (json_object_is_type(item, json_type_object))
			visit(data, item);
		else if (i > 0 || !json_object_is_type(item, json_type_int) ||
			 number >= document->deferred->len ||
			 !visit_extent(document->text,
				       g_array_index(document->deferred, struct extent, number),
				       visit, data))
			return false;
	}
	return true;
}
