/* Brings the pile's stacks of addresses into the profile. */
#include "tools/read/samples.h"

#include "tools/read/code.h"
#include "tools/read/frames.h"

#include <math.h>

static struct module *module_of(const struct reading *reading, uint64_t key)
{
	return g_hash_table_lookup(reading->module_at, GUINT_TO_POINTER(frame_module(key)));
}

static void *list_site(void *data, void *caller, const struct recording_node *node)
{
	struct module *module = module_of(data, node->key);
	struct site site = { .address = node->key & FRAME_ADDRESS_MASK };

	if (module && g_hash_table_add(caller, GSIZE_TO_POINTER(node->key & ~FRAME_IN_CALL)))
		g_array_append_val(module->sites, site);
	return caller;
}

void samples_list_sites(struct reading *reading)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(nullptr, nullptr);

	pile_walk(&reading->pile->arena, seen, list_site, reading);
	EACH(module, module, reading->modules)
		g_array_sort(module->sites, sites_compare);
}

void samples_resolve_sites(struct reading *reading)
{
	EACH(module, module, reading->modules)
		if (module->binary && (module->sites->len || module->is_user))
			module_resolve_sites(module, module->binary->path, reading->border, true);
}

/* What a node of the pile became. */
struct step {
	struct stack *stack;
	const char *callee;    /* the imported function that it calls, if it is such a call */
	const char *in_kernel; /* what a sample of kernel time here was spent on */
	bool in_counter;       /* a sample here has just waited for one of our counters */
};

struct converting {
	struct reading *reading;
	struct frames frames;
	GPtrArray *steps;
	GHashTable *threads;
	uint64_t sampled_ns, samples;
};

/* It has no caller, so that no line is charged with it. */
static struct stack *counters_stack(struct profile *profile)
{
	struct function *function =
		profile_function(profile, "linecost", nullptr, COUNTERS_FUNCTION);

	function->foreign = true;
	return profile_stack(profile, &(struct stack){ .function = function });
}

#define PAGE_FAULTS "[page faults]"

static const char *name_wait(uint16_t call)
{
	return call == TALLY_NO_CALL ? PAGE_FAULTS : code_syscall_name(call) ?: "[unknown call]";
}

/* Where the code does not tell the call's number, the function that made it will do. */
static const char *name_kernel_time(const struct module *module, uint64_t address,
				    const struct stack *stack)
{
	int call = module && module->binary ? code_syscall_before(module->binary, address) :
					      CODE_SOME_SYSCALL;

	while (stack->caller && stack->caller->function->module == stack->function->module &&
	       !stack->caller->file)
		stack = stack->caller;
	return call == CODE_NO_SYSCALL ? PAGE_FAULTS :
	       code_syscall_name(call) ?:
					 stack->function->name;
}

static void add_tally(struct converting *converting, const struct step *step,
		      const struct recording_tally *from)
{
	enum tally_kind kind = (uint8_t)(from->node.key >> 32);
	struct stack *stack = step->in_counter && kind == TALLY_USER ?
				      counters_stack(converting->reading->profile) :
				      step->stack;
	struct tally tally = {
		.stack = stack,
		.thread = g_hash_table_lookup(converting->threads,
					      GUINT_TO_POINTER((uint16_t)from->node.key)),
		.kind = kind == TALLY_USER ? TIME_USER :
			kind == TALLY_WAIT ? TIME_WAIT :
					     TIME_KERNEL,
		.cause = kind == TALLY_USER ? nullptr :
			 kind == TALLY_WAIT ? name_wait((uint16_t)(from->node.key >> 16)) :
					      step->in_kernel,
		.ns = MIN(from->ns, INT64_MAX),
		.samples = MIN(from->samples, INT64_MAX),
	};

	if (!stack)
		return;
	if (!tally.thread)
		tally.thread = profile_thread(
			converting->reading->profile,
			&(struct thread){ .process = converting->reading->profile->program,
					  .name = "[other threads]" });
	profile_add_tally(converting->reading->profile, &tally);
	if (tally.kind == TIME_WAIT)
		return;
	converting->sampled_ns = known_sum(converting->sampled_ns, tally.ns);
	converting->samples = known_sum(converting->samples, tally.samples);
}

static void *add_node(void *data, void *caller, const struct recording_node *node)
{
	struct converting *converting = data;
	const struct step *before = caller;
	struct module *module = module_of(converting->reading, node->key);
	uint64_t address = node->key & FRAME_ADDRESS_MASK;
	const struct site *site = nullptr;
	struct step *step;

	if (frame_module(node->key) == FRAME_MODULE_TALLY) {
		add_tally(converting, before, (const struct recording_tally *)node);
		return nullptr;
	}
	if (module)
		site = sites_from((struct site *)module->sites->data, module->sites->len, address);
	step = g_new0(struct step, 1);
	g_ptr_array_add(converting->steps, step);
	step->stack = frames_push(&converting->frames, before->stack, module, site, before->callee);
	/* libc's string functions have no symbols of their own, but the call names them. */
	if (module && module->binary && node->key & FRAME_IN_CALL)
		step->callee = module_import(module, code_call_slot(module->binary, address + 1));
	else if (module && module->spans)
		step->in_counter = code_follows_counter(module->binary, address);
	if (!(node->key & FRAME_IN_CALL))
		step->in_kernel = name_kernel_time(module, address, step->stack);
	return step;
}

static void add_threads(struct converting *converting)
{
	g_autoptr(GPtrArray) threads =
		pile_records(&converting->reading->pile->arena, RECORD_THREAD);
	g_autoptr(GHashTable) processes = g_hash_table_new(nullptr, nullptr);
	struct profile *profile = converting->reading->profile;

	EACH(recording_thread, thread, threads)
		if (thread->pid == thread->tid)
			g_hash_table_insert(processes, GUINT_TO_POINTER(thread->pid), thread->name);
	EACH(recording_thread, thread, threads) {
		const char *process = g_hash_table_lookup(processes, GUINT_TO_POINTER(thread->pid));
		struct thread like = { thread->pid == thread->tid ? thread->name :
				       process			  ? process :
								    profile->program,
				       thread->name, thread->pid, thread->tid, 0 };

		g_hash_table_insert(converting->threads, GUINT_TO_POINTER(thread->number),
				    profile_thread(profile, &like));
	}
}

/* Samples say where time went, and the kernel's clocks how much there was. A shortfall beyond
 * what chance explains is time that was never sampled, and stays unattributed. */
static void scale_to_clock(const struct converting *converting, uint64_t covered_ns)
{
	double most = 1.1 + 3 / sqrt((double)MAX(converting->samples, 1));
	double scale = MIN((double)covered_ns / (double)MAX(converting->sampled_ns, 1), most);

	EACH(tally, tally, converting->reading->profile->tallies)
		if (tally->kind != TIME_WAIT)
			tally->ns = (uint64_t)MIN((double)tally->ns * scale, 0x1p62);
}

void samples_add_stacks(struct reading *reading)
{
	g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) threads = g_hash_table_new(nullptr, nullptr);
	struct converting converting = { .reading = reading, .steps = steps, .threads = threads };
	const struct recording_header *header = reading->pile->arena.header;

	if (!header)
		return;
	frames_init(&converting.frames, reading);
	add_threads(&converting);
	pile_walk(&reading->pile->arena, &(struct step){}, add_node, &converting);
	scale_to_clock(&converting, header->covered_ns);
	frames_clear(&converting.frames);
	reading->profile->totals.cpu_ns = MIN(header->cpu_ns, INT64_MAX);
	reading->profile->waits_sampled = header->flags & RECORDING_WALL;
	reading->profile->sampled = header->flags & RECORDING_SAMPLED;
}
