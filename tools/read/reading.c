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
			files[i] = NULL;
	}
	if (!graph->lacks_runs)
		runs_add(reading->profile, module->name, flow, files);
	module->has_counts = true;
	module->lacks_instructions |= graph->functions->len && !graph->spans->len;
	if (flow->inconsistent)
		profile_doubt(
			reading->profile,
			"the counters contradict each other, so some counts were raised to zero.");
}
