/* A JSON profile, and then the text and JSON views of it. */
#include "tests/fuzz/common.h"
#include "tools/read/json.h"
#include "tools/view/view.h"

static struct profile *read_profile(const void *data, size_t size_bytes, GError **error)
{
	g_autoptr(GBytes) bytes = g_bytes_new_static(data, size_bytes);

	return json_read(bytes, "input", &(struct read_options){}, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
	struct view_options options = { .by = size_bytes & 1 ? BY_LINE : size_bytes / 2 % 6,
					.top = 10,
					.functions = 3,
					.blocks = true,
					.branches = true,
					.calls = true,
					.width = size_bytes & 2 ? 80 : 0 };
	g_autoptr(GError) error = nullptr;
	g_autoptr(Profile) profile = read_profile(data, size_bytes, &error);
	g_autoptr(GString) text = g_string_new(nullptr);

	fuzz_check_verdict(profile, error);
	if (!profile)
		return 0;
	if (profile->system.window_ns && options.by == BY_LINE)
		view_system(text, profile, &options);
	else
		view_text(text, profile, &options);
	/* Nothing in a profile may drive the terminal. */
	g_assert(!memchr(text->str, '\033', text->len));
	view_json(g_string_truncate(text, 0), profile, &options);
	g_assert(g_utf8_validate_len(text->str, text->len, nullptr));
	return 0;
}
