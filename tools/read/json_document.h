/* A profile's JSON text, parsed by json-c in pieces.
 *
 * json-c's tree takes fifteen times the room of the text, and nearly all of that is lines. So each
 * file's "lines" array is left out of the tree, and its items are parsed one at a time when asked
 * for.
 */
#pragma once

#include <glib.h>
#include <json.h>

struct json_document {
	json_object *top;
	const char *text;
	char *converted;
	GArray *deferred; /* where each array that was left out lies in the text */
};

/* Whether the bytes start as a JSON object does. */
bool json_is_likely(GBytes *bytes);

/* Borrows the bytes. `path` is for errors. */
bool json_document_init(struct json_document *document, GBytes *bytes, const char *path,
			GError **error);
void json_document_clear(struct json_document *document);

/* Calls `visit` for each item of a "lines" array in the tree. Returns false if one is no object. */
bool json_document_visit(const struct json_document *document, json_object *array,
			 void (*visit)(void *data, json_object *item), void *data);
