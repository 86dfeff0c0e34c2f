/* The frame of an HTML report.
 *
 * Users' text enters the page only as JSON, and the scripts put it into text nodes only. As a
 * second fence, the page's policy admits just its own style and script, by hash, and no network.
 */
#include "tools/view/html_page.h"

#include "tools/base/text.h"
#include "tools/profile/source.h"
#include "tools/view/json_text.h"

#include <string.h>

static const char html_body[] = {
#embed "html/body.html" suffix(, 0)
};

static const char html_style[] = {
#embed "html/page.css" suffix(, 0)
};

static const char html_script[] = {
#embed "html/dom.js" suffix(, )
#embed "html/figures.js" suffix(, )
#embed "html/scroller.js" suffix(, )
#embed "html/table.js" suffix(, )
#embed "html/text.js" suffix(, )
#embed "html/pane.js" suffix(, )
#embed "html/profile.js" suffix(, )
#embed "html/lists.js" suffix(, )
#embed "html/flame.js" suffix(, )
#embed "html/overview.js" suffix(, )
#embed "html/details.js" suffix(, )
#embed "html/source.js" suffix(, )
#embed "html/diff.js" suffix(, )
#embed "html/sides.js" suffix(, )
#embed "html/main.js" suffix(, 0)
};

static char *policy_hash(const char *text)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	guint8 digest[32];
	gsize size_bytes = sizeof(digest);

	g_checksum_update(checksum, (const guchar *)text, -1);
	g_checksum_get_digest(checksum, digest, &size_bytes);
	return g_base64_encode(digest, size_bytes);
}

void html_begin(GString *out)
{
	g_autofree char *style = policy_hash(html_style), *script = policy_hash(html_script);

	g_string_append_printf(
		out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"base-uri 'none'; form-action 'none'; style-src 'sha256-%s'; script-src "
		"'sha256-%s'\">\n<style>%s</style>\n%s",
		style, script, html_style, html_body);
}

void html_end(GString *out)
{
	g_string_append_printf(out, "<script>%s</script>\n</html>\n", html_script);
}

void html_data(GString *out, const char *id, const GString *json)
{
	const char *rest = json->str;

	g_string_append_printf(out, "<script type=\"application/json\" id=\"%s\">", id);
	/* g_string_replace would move the whole tail for each of them. */
	for (const char *bracket; (bracket = strchr(rest, '<')); rest = bracket + 1)
		g_string_append(g_string_append_len(out, rest, bracket - rest), "\\u003c");
	g_string_append(g_string_append(out, rest), "</script>\n");
}

void html_source(GString *out, GString *json, struct file *file, const char *id)
{
	const struct source *source = source_of(file);
	g_autoptr(GString) text = g_string_new(nullptr), quoted = g_string_new(nullptr);

	html_add_text(json, "name", file->name);
	if (!source) {
		json_add_string(json, "absent",
				file->state == SOURCE_CHANGED ? "changed" : "missing");
		return;
	}
	for (uint32_t number = 1; number <= source_line_count(source); number++) {
		size_t length;
		const char *line = source_line(source, number, &length);

		if (number > 1)
			g_string_append_c(text, '\n');
		text_append_printable(text, line, (gssize)length);
	}
	json_append_string(quoted, text->str);
	html_data(out, id, quoted);
	json_add_string(json, "text", id);
}

void html_append_text(GString *json, const char *bytes)
{
	g_autofree char *printable = bytes ? text_printable(bytes, -1) : nullptr;

	json_append_string(json, printable);
}

void html_add_text(GString *json, const char *key, const char *bytes)
{
	json_add_key(json, key);
	html_append_text(json, bytes);
}

void html_add_texts(GString *json, const char *key, char *const *texts, unsigned count)
{
	json_add_key(json, key);
	g_string_append_c(json, '[');
	for (unsigned i = 0; i < count; i++) {
		if (*texts[i]) {
			json_append_next(json, "");
			html_append_text(json, texts[i]);
		}
	}
	g_string_append_c(json, ']');
}

GHashTable *html_number_files(const struct profile *profile)
{
	GHashTable *numbers = g_hash_table_new(nullptr, nullptr);

	for (unsigned i = 0; i < profile->files->len; i++)
		g_hash_table_insert(numbers, profile->files->pdata[i], GUINT_TO_POINTER(i));
	return numbers;
}

void html_append_file(GString *json, GHashTable *numbers, const struct file *file)
{
	void *number;

	json_append_count(json, g_hash_table_lookup_extended(numbers, file, nullptr, &number) ?
					GPOINTER_TO_UINT(number) :
					UNKNOWN);
}
