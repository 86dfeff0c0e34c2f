/* Appends JSON values. */
#include "tools/view/json_text.h"

#include "tools/base/text.h"
#include "tools/profile/profile.h"
#include "tools/base/figure.h"

#include <json.h>
#include <math.h>
#include <string.h>

void json_append_string(GString *out, const char *string)
{
	g_autofree char *valid = string ? g_utf8_make_valid(string, -1) : nullptr;
	json_object *value = valid ? json_object_new_string(valid) : nullptr;

	g_string_append(out, json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(value);
}

void json_append_count(GString *out, uint64_t count)
{
	if (count == UNKNOWN)
		text_append(out, "null", strlen("null"));
	else
		figure_append(out, count);
}

void json_append_next(GString *out, const char *text)
{
	if (out->str[out->len - 1] != '[' && out->str[out->len - 1] != '{')
		g_string_append_c(out, ',');
	text_append(out, text, strlen(text));
}

void json_add_key(GString *out, const char *key)
{
	char last = out->str[out->len - 1], *at;
	size_t length = strlen(key), comma = last != '[' && last != '{';

	at = text_extend(out, comma + length + strlen("\"\":"));
	*at = ',';
	at[comma] = '"';
	at = mempcpy(at + comma + 1, key, length);
	at[0] = '"';
	at[1] = ':';
}

void json_add_string(GString *out, const char *key, const char *string)
{
	json_add_key(out, key);
	json_append_string(out, string);
}

void json_add_count(GString *out, const char *key, uint64_t count)
{
	json_add_key(out, key);
	json_append_count(out, count);
}

void json_add_flag(GString *out, const char *key, gboolean flag)
{
	json_add_key(out, key);
	g_string_append(out, flag ? "true" : "false");
}

void json_add_real(GString *out, const char *key, double value)
{
	json_add_key(out, key);
	if (isfinite(value))
		g_string_append_printf(out, value == floor(value) ? "%.0f" : "%.12g", value);
	else
		g_string_append(out, "null");
}
