/* What the readers of one program's runs share while they fill a profile. */
#include "tools/read/reading.h"

#include "tools/profile/runs.h"

void reading_add_flow(struct reading *reading, struct module *module, const struct flow *flow,
		      const char *near, int64_t built_ns)
{
	const struct graph *graph = flow->graph;
	g_autofree struct file **files = g_new0(struct file *, graph->files->len);

	for (unsigned i = 0; i < graph->files->len && !graph->lacks_runs; i++) {
		files[i] = locator_source(&reading->locator, reading->profile, graph->directory,
					  graph->files->pdata[i], near, built_ns);
		if (files[i]->foreign && !border_widens(reading->border))
			files[i] = nullptr;
	}
	if (!graph->lacks_runs)
		runs_add(reading->profile, module->name, flow, files);
	reading->profile->counted_by |= graph->origin == GRAPH_FROM_SOURCE   ? COUNTED_BY_SOURCE :
					graph->origin == GRAPH_FROM_ASSEMBLY ? COUNTED_BY_ASSEMBLY :
									       COUNTED_BY_GCOV;
	module->has_counts = true;
	module->counted_by_clang |= graph->origin == GRAPH_FROM_CLANG;
	module->lacks_instructions |= graph->functions->len && !graph->spans->len;
	if (flow->inconsistent)
		profile_doubt(
			reading->profile,
			"the counters contradict each other, so some counts were raised to zero.");
}

/* A system library's debug information is large and compressed, so a path does not ask for it. */
static bool may_be_users(const struct module *module, const char *path, const struct border *border)
{
	if (module->is_user || !border_widens(border) || !border_is_system_library(path))
		return module->is_user || border_widens(border);
	for (unsigned i = 0; i < module->sites->len; i++)
		if (border_includes_symbol(
			    border, g_array_index(module->sites, struct site, i).symbol ?: "",
			    module->name))
			return true;
	return false;
}

void module_resolve_sites(struct module *module, const char *path, const struct border *border,
			  bool with_lines)
{
	struct site *sites = (struct site *)module->sites->data;

	module->debug = debug_open(path);
	if (!module->debug)
		return;
	debug_find_symbols(module->debug, sites, module->sites->len);
	if (with_lines && may_be_users(module, path, border)) {
		module->has_lines = debug_has_lines(module->debug);
		debug_find_lines(module->debug, sites, module->sites->len);
	}
}

void module_free(void *data)
{
	struct module *module = data;

	g_clear_pointer(&module->debug, debug_free);
	g_clear_pointer(&module->imports, g_hash_table_unref);
	g_clear_pointer(&module->spans, g_hash_table_unref);
	g_clear_pointer(&module->binary, binary_free);
	g_array_unref(module->sites);
	g_free(module->name);
	g_free(module);
}

struct module *reading_add_module(struct reading *reading, const char *name, struct binary *binary)
{
	struct module *module = g_new0(struct module, 1);

	module->name = g_strdup(name);
	module->binary = binary;
	module->is_user = binary && binary->has_runtime;
	module->sites = g_array_new(false, false, sizeof(struct site));
	g_ptr_array_add(reading->modules, module);
	return module;
}
