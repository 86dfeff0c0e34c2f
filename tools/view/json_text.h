/* Appends JSON values. json-c escapes the strings; a tree of its objects for every line would
 * take several times as long as all the rest of a report. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* null gives null. Bytes that are not UTF-8 are replaced. */
void json_append_string(GString *out, const char *string);

/* UNKNOWN gives null. */
void json_append_count(GString *out, uint64_t count);

/* Appends a comma unless an array or object has just been opened, and then `text`. */
void json_append_next(GString *out, const char *text);

/* Each appends the next member of an object. */
void json_add_key(GString *out, const char *key);
void json_add_string(GString *out, const char *key, const char *string);
void json_add_count(GString *out, const char *key, uint64_t count);
void json_add_flag(GString *out, const char *key, gboolean flag);

/* NAN gives null. */
void json_add_real(GString *out, const char *key, double value);
