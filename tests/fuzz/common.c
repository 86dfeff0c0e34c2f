/* What the fuzzers share. */
#include "tests/fuzz/common.h"

#include "tools/profile/runs.h"

#include <stdlib.h>

void fuzz_check_verdict(bool succeeded, const GError *error)
{
	g_assert(succeeded ? !error : error && *error->message);
}

/* Mostly small, so that counts are plausible and loops are taken; now and then huge. */
static uint64_t *made_up_counters(const struct graph *graph)
{
	uint64_t *counters = g_new(uint64_t, (size_t)graph->counters + 1), state = graph->arcs->len;

	for (uint32_t i = 0; i < graph->counters; i++) {
		state = state * UINT64_C(6364136223846793005) + 1;
		counters[i] = state >> (graph->places->len % 4 ? 61 : state >> 58);
	}
	return counters;
}

void fuzz_count(const struct graph *graph, const uint64_t *counters)
{
	g_autofree uint64_t *made_up = counters ? nullptr : made_up_counters(graph);
	g_autofree struct file **files = g_new(struct file *, graph->files->len);
	g_autoptr(Profile) profile = profile_new();
	struct flow flow;

	for (unsigned i = 0; i < graph->files->len; i++)
		files[i] = profile_file(profile, graph->files->pdata[i]);
	flow_solve(&flow, graph, counters ? counters : made_up);
	runs_add(profile, "prog", &flow, files);
	flow_clear(&flow);
}

struct unit_settings fuzz_settings(size_t size_bytes)
{
	return (struct unit_settings){ .directory = "/src",
				       .output = "unit.o",
				       .for_lto = size_bytes & 1,
				       .intel_syntax = size_bytes & 2,
				       .optimised = size_bytes & 4,
				       .everywhere = size_bytes & 8 };
}

static void on_warning(const char *domain, GLogLevelFlags level, const char *message, void *)
{
	g_log_default_handler(domain, level, message, nullptr);
	abort();
}

/* A warning from GLib is a fault. G_DEBUG=fatal-warnings would trap, which libFuzzer misses. */
[[gnu::constructor]] static void abort_on_warnings(void)
{
	g_log_set_default_handler(on_warning, nullptr);
}
