/* Folded stacks, as flame graph tools read them: "main;parse;memcpy 1234", in microseconds of CPU.
 */
#include "tools/base/text.h"
#include "tools/profile/names.h"
#include "tools/view/view.h"

static void add_frames(GString *path, const struct stack *stack, char **names)
{
	g_autoptr(GPtrArray) functions = g_ptr_array_new();

	for (; stack; stack = stack->caller)
		g_ptr_array_add(functions, stack->function);
	for (unsigned i = functions->len; i--;) {
		const struct function *function = functions->pdata[i];

		if (!names[function->index])
			names[function->index] = names_shorten(function->name);
		text_append_one_line(path, names[function->index], ";");
		g_string_append(path, i ? ";" : "");
	}
}

static void add_time(GTree *times, const char *path, uint64_t ns)
{
	g_tree_insert(
		times, g_strdup(path),
		GSIZE_TO_POINTER(known_sum(GPOINTER_TO_SIZE(g_tree_lookup(times, path)), ns)));
}

static gboolean print_stack(void *path, void *ns, void *out)
{
	if (GPOINTER_TO_SIZE(ns) >= 500)
		g_string_append_printf(out, "%s %zu\n", (char *)path,
				       (GPOINTER_TO_SIZE(ns) + 500) / 1000);
	return false;
}

void view_folded(GString *out, struct profile *profile, const struct view_options *)
{
	g_autoptr(GTree) times = g_tree_new_full((GCompareDataFunc)(void (*)(void))g_strcmp0,
						 nullptr, g_free, nullptr);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) path = g_string_new(nullptr);
	uint64_t rest_ns = known_or_zero(profile->totals.cpu_ns);

	g_ptr_array_set_size(names, (int)profile->all_functions->len);
	EACH(tally, tally, profile->tallies) {
		if (tally->kind == TIME_WAIT)
			continue;
		add_frames(g_string_truncate(path, 0), tally->stack, (char **)names->pdata);
		add_time(times,
			 g_string_append(path, tally->kind == TIME_KERNEL ? ";[kernel]" : "")->str,
			 tally->ns);
		rest_ns -= MIN(tally->ns, rest_ns);
	}
	add_time(times, "[unattributed]", rest_ns);
	g_tree_foreach(times, print_stack, out);
}
