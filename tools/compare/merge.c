/* Joins profiles. */
#include "tools/compare/merge.h"

#include "tools/base/fail.h"
#include "tools/profile/charge.h"
#include "tools/profile/finish.h"
#include "tools/profile/source.h"

#include <string.h>

/* Shards come from different checkouts, so the sum has its files under a root that none has. */
#define NO_ROOT "/\n"

struct adding {
	struct profile *sum;
	const struct profile *from;
	enum merge_part parts;
	double time_scale;
	struct function **functions;
	const struct file *other_version;
};

static uint64_t scaled(const struct adding *adding, uint64_t ns)
{
	return ns == UNKNOWN || adding->time_scale == 1 ?
		       ns :
		       (uint64_t)MIN((double)ns * adding->time_scale, 0x1p62);
}

static void add_to(uint64_t *sum, uint64_t figure)
{
	*sum = known_sum(*sum, figure);
}

static const char *least(struct profile *sum, const char *ours, const char *theirs)
{
	return theirs && (!ours || !*ours || strcmp(theirs, ours) < 0) ?
		       profile_string(sum, theirs) :
		       ours;
}

static void add_figures(const struct adding *adding, struct figures *sum,
			const struct figures *figures)
{
	if (adding->parts & MERGE_COUNTS) {
		add_to(&sum->runs, figures->runs);
		add_to(&sum->instructions, figures->instructions);
		for (int i = 0; i < 2; i++)
			add_to(&sum->spread[i], figures->spread[i]);
	}
	if (adding->parts & MERGE_TIME) {
		add_to(&sum->cost_ns, scaled(adding, figures->cost_ns));
		add_to(&sum->total_ns, scaled(adding, figures->total_ns));
		add_to(&sum->wait_ns, scaled(adding, figures->wait_ns));
		add_to(&sum->samples, figures->samples);
	}
}

static void add_counts(struct profile *profile, struct counts *sum, const struct counts *counts)
{
	for (uint32_t i = 0; i < counts->length; i++)
		profile_add_count(profile, sum, i, counts->values[i]);
}

static struct file *file_for(const struct adding *adding, const struct file *file)
{
	g_autofree char *path = file ? g_canonicalize_filename(file->name, NO_ROOT) : nullptr;
	unsigned known = adding->sum->all_files->len;
	struct file *sum = file ? profile_file(adding->sum, path) : nullptr;

	if (sum)
		sum->foreign =
			file->foreign && (sum->foreign || adding->sum->all_files->len > known);
	return sum;
}

static void add_line(struct adding *adding, struct file *file, const struct line *line)
{
	struct line *sum = profile_line(adding->sum, file, line->number);

	if (sum->hash && line->hash && sum->hash != line->hash)
		adding->other_version = line->file;
	sum->hash = MAX(sum->hash, line->hash);
	add_figures(adding, &sum->figures, &line->figures);
	if (!(adding->parts & MERGE_COUNTS))
		return;
	add_to(&sum->passes, line->passes);
	add_counts(adding->sum, &sum->blocks, &line->blocks);
	add_counts(adding->sum, &sum->branches, &line->branches);
	EACH_CALL(call, line)
		profile_add_call(adding->sum, sum, call->name, call->count);
}

/* Shards may differ in a generated header. Any one will do, if it is the same in every order. */
static void add_header(const struct adding *adding, const struct file *file)
{
	struct file *sum = file_for(adding, file);

	if (sum->lines->len ||
	    (sum->fingerprints && g_bytes_compare(sum->fingerprints, file->fingerprints) <= 0))
		return;
	g_clear_pointer(&sum->fingerprints, g_bytes_unref);
	sum->fingerprints = g_bytes_ref(file->fingerprints);
}

static void add_file(struct adding *adding, const struct file *file)
{
	struct file *sum = file_for(adding, file);

	if (!sum->lines->len && file->lines->len)
		g_clear_pointer(&sum->fingerprints, g_bytes_unref);
	if (sum->fingerprints && file->fingerprints &&
	    !g_bytes_equal(sum->fingerprints, file->fingerprints))
		adding->other_version = file;
	if (!sum->fingerprints && file->fingerprints)
		sum->fingerprints = g_bytes_ref(file->fingerprints);
	if (!sum->source && file->source && file->state == SOURCE_FINE) {
		sum->source = source_new(g_bytes_ref(file->source->bytes));
		sum->state = SOURCE_FINE;
	}
	sum->counted |= file->counted;
	sum->timed |= file->timed;
	EACH(line, line, file->lines)
		add_line(adding, sum, line);
}

static void add_function(struct adding *adding, const struct function *function)
{
	unsigned known = adding->sum->all_functions->len;
	struct function *sum = profile_function(adding->sum, function->module,
						file_for(adding, function->file), function->symbol);
	bool first = adding->sum->all_functions->len > known;

	adding->functions[function->index] = sum;
	sum->name = first ? profile_string(adding->sum, function->name) :
			    least(adding->sum, sum->name, function->name);
	sum->module = least(adding->sum, sum->module, function->module);
	sum->foreign = sum->excluded = !function->is_user && (first || sum->excluded);
	sum->line = sum->line && function->line ? MIN(sum->line, function->line) :
						  MAX(sum->line, function->line);
	sum->end_line = MAX(sum->end_line, function->end_line);
	sum->hash = MAX(sum->hash, function->hash);
	add_figures(adding, &sum->figures, &function->figures);
	if (adding->parts & MERGE_COUNTS)
		add_to(&sum->false_calls, function->false_calls);
	for (int i = 0; i < 2 && adding->parts & MERGE_COUNTS; i++)
		add_to(&sum->lines_spread[i], function->lines_spread[i]);
}

/* Threads lose their IDs, or each shard would add its own. */
static void add_stacks(const struct adding *adding)
{
	g_autofree struct stack **stacks = g_new(struct stack *, adding->from->stacks->len + 1);

	EACH(stack, stack, adding->from->stacks) {
		struct function *function = adding->functions[stack->function->index];
		struct stack like = { .caller = stack->caller ? stacks[stack->caller->index] :
								nullptr,
				      .function = function,
				      .file = stack->file == stack->function->file ?
						      function->file :
						      file_for(adding, stack->file),
				      .line = stack->line,
				      .inlined = stack->inlined };

		stacks[stack->index] = profile_stack(adding->sum, &like);
	}
	EACH(tally, tally, adding->from->tallies) {
		struct tally like = *tally;

		like.stack = stacks[tally->stack->index];
		like.thread = profile_thread(adding->sum,
					     &(struct thread){ .process = tally->thread->process,
							       .name = tally->thread->name });
		like.ns = scaled(adding, tally->ns);
		profile_add_tally(adding->sum, &like);
	}
}

static void add_summary(const struct adding *adding, bool is_first)
{
	struct profile *sum = adding->sum;
	const struct profile *from = adding->from;

	for (unsigned i = 0; i < from->warnings->len; i++)
		profile_warn(sum, "%s", (char *)from->warnings->pdata[i]);
	if (adding->parts & MERGE_TIME) {
#define ADD(field) add_to(&sum->totals.field, scaled(adding, from->totals.field))
		ADD(cpu_ns), ADD(user_ns), ADD(library_ns), ADD(kernel_ns), ADD(unattributed_ns),
			ADD(wait_ns);
#undef ADD
		add_to(&sum->totals.samples, from->totals.samples);
		sum->time_is_plain = from->time_is_plain && (sum->time_is_plain || is_first);
		if (!is_first && adding->parts & MERGE_COUNTS && sum->sampled != from->sampled)
			profile_warn(sum, "Some shards were not sampled, so the lines' costs leave "
					  "their time out.");
		sum->sampled |= from->sampled;
		sum->waits_sampled |= from->waits_sampled;
	}
	if (!(adding->parts & MERGE_COUNTS)) {
		sum->time_is_plain = true;
		add_counts(sum, &sum->run_cpu_ns, &from->run_cpu_ns);
		return;
	}
	sum->program = least(sum, sum->program, from->program);
	sum->root = least(sum, sum->root, from->root);
	sum->approximate |= from->approximate;
	sum->counts_apart |= from->counts_apart && adding->parts & MERGE_TIME;
	sum->counted_by |= from->counted_by;
	add_to(&sum->totals.instructions, from->totals.instructions);
	for (int i = 0; i < 2; i++)
		add_to(&sum->spread[i], from->spread[i]);
}

/* A sum of figures that only some shards have would pass for the whole. */
static bool counts_alike(const struct profile *sum, const struct profile *profile)
{
	return (sum->totals.instructions == UNKNOWN) == (profile->totals.instructions == UNKNOWN) &&
	       !sum->counted_by == !profile->counted_by;
}

bool merger_add(struct merger *merger, const struct profile *profile, enum merge_part parts,
		double time_scale, const char *path, GError **error)
{
	g_autofree struct function **functions =
		g_new(struct function *, profile->all_functions->len + 1);
	struct adding adding = {
		merger->sum ?: profile_new(), profile, parts, time_scale, functions, nullptr
	};
	bool is_first = !merger->sum;

	merger->sum = adding.sum;
	if (parts & MERGE_COUNTS && merger->counted++ && !counts_alike(merger->sum, profile))
		return fail(error,
			    "%s was counted in another way than the profiles before it; build all "
			    "shards alike",
			    path);
	add_summary(&adding, is_first);
	EACH(file, file, profile->files)
		add_file(&adding, file);
	EACH(file, file, profile->headers)
		add_header(&adding, file);
	EACH(function, function, profile->all_functions)
		add_function(&adding, function);
	if (parts & MERGE_TIME) {
		add_stacks(&adding);
		merger->lacks_stacks |=
			!profile->tallies->len && known_or_zero(profile->totals.samples);
	}
	return !adding.other_version ||
	       fail(error,
		    "%s has another version of %s than the profiles before it; merge profiles of "
		    "one version, or compare these with `linecost diff`",
		    path, adding.other_version->name);
}

static int compare_strings(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

struct profile *merger_finish(struct merger *merger, uint64_t runs)
{
	struct profile *sum = g_steal_pointer(&merger->sum);
	const struct border border = {};
	const char *root = sum->root;

	sum->runs = runs;
	g_ptr_array_sort(sum->warnings, compare_strings);
	if (sum->tallies->len && !merger->lacks_stacks)
		profile_charge(sum, &border);
	else
		border_draw(&border, sum);
	profile_finish(sum, &border, NO_ROOT);
	sum->root = root;
	EACH(file, file, sum->all_files) {
		g_autofree char *path = g_canonicalize_filename(file->name, root);

		file->path = profile_string(sum, path);
	}
	return sum;
}

void merger_clear(struct merger *merger)
{
	g_clear_pointer(&merger->sum, profile_free);
}
