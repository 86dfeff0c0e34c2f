/* Finds the user's sources that have no code, among the files that the debug information names. */
#include "tools/read/headers.h"

#include "tools/profile/source.h"

static void add_module(struct reading *reading, struct module *module)
{
	g_autoptr(GArray) list = debug_list_files(module->debug);

	for (unsigned i = 0; i < list->len; i++) {
		const struct position *named = &g_array_index(list, struct position, i);
		struct file *file =
			locator_source(&reading->locator, reading->profile, named->directory,
				       named->path, nullptr, module->binary->modified_ns);

		if (!file->foreign && !file->lines->len && !file->functions->len)
			source_fingerprint(file);
	}
}

void headers_add(struct reading *reading)
{
	EACH(module, module, reading->modules)
		if (module->is_user && module->debug)
			add_module(reading, module);
}
