/* Kosaraju's strongly connected components, without recursion: call chains can be very long. */
#include "tools/profile/cycles.h"

/* Searches depth first from `start`, and appends each node to `done` as it leaves it. `next` holds
 * 0 for a node not reached yet, else one more than the edges that have been followed from it. */
static void search(struct call_node *start, bool to_callers, uint32_t *next, GPtrArray *done)
{
	g_autoptr(GPtrArray) path = g_ptr_array_new();

	for (struct call_node *reached = start; reached || path->len;) {
		struct call_node *node;
		GPtrArray *edges;

		if (reached && !next[reached->index]) {
			next[reached->index] = 1;
			g_ptr_array_add(path, reached);
		}
		if (!path->len)
			return;
		node = path->pdata[path->len - 1];
		edges = to_callers ? node->callers : node->callees;
		if (next[node->index] <= edges->len) {
			const struct call_edge *edge = edges->pdata[next[node->index]++ - 1];

			reached = to_callers ? edge->caller : edge->callee;
		} else {
			g_ptr_array_add(done, g_ptr_array_steal_index(path, path->len - 1));
			reached = nullptr;
		}
	}
}

uint32_t *cycles_find(const struct call_graph *graph, uint32_t *count)
{
	g_autofree uint32_t *down = g_new0(uint32_t, graph->nodes->len + 1);
	g_autofree uint32_t *up = g_new0(uint32_t, graph->nodes->len + 1);
	g_autoptr(GPtrArray) order = g_ptr_array_new(), members = g_ptr_array_new();
	uint32_t *cycles = g_new0(uint32_t, graph->nodes->len + 1);

	*count = 0;
	EACH(call_node, node, graph->nodes)
		search(node, false, down, order);
	for (unsigned i = order->len; i--;) {
		g_ptr_array_set_size(members, 0);
		search(order->pdata[i], true, up, members);
		if (members->len < 2)
			continue;
		++*count;
		EACH(call_node, member, members)
			cycles[member->index] = *count;
	}
	return cycles;
}
