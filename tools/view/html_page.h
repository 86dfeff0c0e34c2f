/* The frame of an HTML report: one file with its style, its scripts and its data inside. */
#pragma once

#include "tools/profile/profile.h"

void html_begin(GString *out);
void html_end(GString *out);

/* Appends JSON as an element that the page's scripts find by `id`, and that no text can close. */
void html_data(GString *out, const char *id, const GString *json);

/* Appends the text of a file as an element of its own, and adds to the object that is open in
 * `json` the file's "name", and either that element's id as "text" or why it is "absent". */
void html_source(GString *out, GString *json, struct file *file, const char *id);

/* Appends users' bytes as a printable JSON string; null gives null. */
void html_append_text(GString *json, const char *bytes);
void html_add_text(GString *json, const char *key, const char *bytes);

/* Adds an array of those that are not empty. */
void html_add_texts(GString *json, const char *key, char *const *texts, unsigned count);

/* Numbers the files of a profile, for html_append_file. */
GHashTable *html_number_files(const struct profile *profile);

/* Appends null for a file that is not among them. */
void html_append_file(GString *json, GHashTable *numbers, const struct file *file);
