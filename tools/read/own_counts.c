/* Counts from the counters that `linecost cc` adds. */
#include "tools/read/own_counts.h"

#include "instrument/notes.h"
#include "tools/base/fail.h"
#include "tools/read/instructions.h"

struct counters {
	const uint64_t *values;
	size_t count;
	uint64_t address;
	int64_t from_notes; /* how far their section lies from that of the notes */
};

/* Returns false if the graph's counters do not lie among the module's. */
static bool add_graph(struct reading *reading, struct module *module, const struct graph *graph,
		      const struct counters *counters, int64_t offset)
{
	uint64_t first = (uint64_t)(offset - counters->from_notes) / sizeof(uint64_t);
	struct flow flow;

	if (first > counters->count || graph->counters > counters->count - first)
		return false;
	flow_solve(&flow, graph, counters->values + first);
	reading_add_flow(reading, module, &flow, nullptr, module->binary->modified_ns);
	instructions_gather(reading, module, &flow, counters->address + first * sizeof(uint64_t));
	flow_clear(&flow);
	return true;
}

static void judge_threads(struct reading *reading)
{
	uint32_t flags = reading->pile->arena.header->flags;

	if (flags & RECORDING_UNSEEN_THREADS)
		profile_doubt(
			reading->profile,
			"threads that started out of the runtime's sight shared their counters. "
			"Link the main program through `linecost cc`, or use `linecost run`.");
	if (flags & RECORDING_SHARED_BLOCK && flags & RECORDING_THREADS_MET)
		profile_doubt(reading->profile,
			      "there was no address space for a thread's own counters, so threads "
			      "shared some. Link with -pie, and raise `ulimit -v`.");
}

bool own_read_counts(struct reading *reading, struct module *module, GError **error)
{
	const struct recording_block *block =
		g_hash_table_lookup(reading->pile->blocks, GUINT_TO_POINTER(module->number));
	GElf_Shdr notes_header, counters_header;
	Elf_Data *notes =
		elf_rawdata(binary_section(module->binary, NOTES_SECTION, &notes_header), nullptr);
	enum notes_result result = NOTES_READ;
	struct counters counters;

	if (!notes || !notes->d_buf || !block ||
	    !binary_section(module->binary, COUNTERS_SECTION, &counters_header))
		return true;
	counters =
		(struct counters){ pile_block_counters(&reading->pile->arena, block),
				   block->counter_bytes / sizeof(uint64_t), counters_header.sh_addr,
				   (int64_t)(counters_header.sh_addr - notes_header.sh_addr) };
	for (size_t at = 0; result == NOTES_READ;) {
		g_autoptr(Graph) graph = nullptr;
		int64_t offset;

		result = notes_read(notes->d_buf, notes->d_size, &at, &graph, &offset);
		if (graph && !add_graph(reading, module, graph, &counters, offset))
			result = NOTES_DAMAGED;
	}
	judge_threads(reading);
	return result == NOTES_END ||
	       fail(error,
		    result == NOTES_NEWER ?
			    "%s was built by a newer `linecost cc`; upgrade linecost" :
			    "the notes inside %s are damaged; build it again",
		    module->binary->path);
}
