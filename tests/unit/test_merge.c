/* Merges random shards, and checks that neither order nor grouping changes the saved result. */
#include "tests/unit/property.h"
#include "tools/compare/merge.h"
#include "tools/profile/charge.h"
#include "tools/profile/finish.h"
#include "tools/read/json.h"
#include "tools/view/view.h"

enum { MAX_SHARDS = 5, FUNCTIONS = 4, FUNCTION_LINES = 4 };

static const char *const names[FUNCTIONS] = { "main", "parse", "scan", "emit" };

static void add_line(struct profile *profile, struct file *file, uint32_t number)
{
	struct line *line = profile_line(profile, file, number);

	line->figures.runs = pick(1000);
	for (uint32_t i = pick(3); i--;)
		profile_add_count(profile, &line->branches, i, pick(100));
	if (pick(2))
		profile_add_call(profile, line, names[pick(FUNCTIONS)], pick(100));
}

static void add_time(struct profile *profile)
{
	struct tally tally = { .thread = profile_thread(profile,
							&(struct thread){ "prog", names[pick(2)],
									  pick(9), pick(9), 0 }),
			       .kind = pick(2) ? TIME_USER : TIME_KERNEL,
			       .ns = 1 + pick(1000000),
			       .samples = 1 + pick(9) };

	for (unsigned depth = 1 + pick(4); depth--;) {
		struct function *function =
			profile->all_functions->pdata[pick(profile->all_functions->len)];

		tally.stack = profile_stack(
			profile, &(struct stack){ .caller = tally.stack,
						  .function = function,
						  .file = function->file,
						  .line = function->line + pick(FUNCTION_LINES) });
	}
	profile_add_tally(profile, &tally);
}

static char *save(struct profile *profile)
{
	GString *text = g_string_new(nullptr);

	view_json(text, profile, &(struct view_options){});
	return g_string_free(text, false);
}

static struct profile *load(const char *text)
{
	g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
	g_autoptr(GError) error = nullptr;
	struct profile *profile = json_read(bytes, "shard", &(struct read_options){}, &error);

	g_assert_no_error(error);
	return profile;
}

/* Some of one program's functions, as saved in one of two checkouts. */
static char *random_shard(void)
{
	g_autoptr(Profile) profile = profile_new();
	const char *root = pick(2) ? "/absent/one" : "/absent/two";

	profile->program = "prog";
	profile->runs = 1 + pick(3);
	profile->counted_by = COUNTED_BY_SOURCE;
	profile->sampled = true;
	profile->totals.cpu_ns = 0; /* charging raises it to the sum of the times */
	for (uint32_t i = 0; i < FUNCTIONS; i += 1 + pick(2)) {
		g_autofree char *path = g_strdup_printf("%s/%u.c", root, i / 2);
		struct file *file = profile_file(profile, path);
		struct function *function = profile_function(profile, "prog", file, names[i]);

		file->counted = true;
		function->line = 1 + i * FUNCTION_LINES;
		function->end_line = function->line + FUNCTION_LINES - 1;
		function->figures.runs = pick(50);
		for (uint32_t number = function->line; number <= function->end_line; number++)
			add_line(profile, file, number);
	}
	for (unsigned i = 1 + pick(6); i--;)
		add_time(profile);
	if (pick(3) == 0)
		profile_warn(profile, "Warning %u.", pick(3));
	profile_charge(profile, &(struct border){});
	profile_finish(profile, &(struct border){}, root);
	return save(profile);
}

static char *merge(char *const *shards, unsigned count)
{
	g_auto(Merger) merger = {};
	g_autoptr(Profile) sum = nullptr;
	uint64_t runs = 0;

	for (unsigned i = 0; i < count; i++) {
		g_autoptr(Profile) shard = load(shards[i]);

		g_assert_true(
			merger_add(&merger, shard, MERGE_COUNTS | MERGE_TIME, 1, "shard", nullptr));
		runs += shard->runs;
	}
	sum = merger_finish(&merger, runs);
	return save(sum);
}

/* The runs of all lines, and their time. */
static void add_up(const char *text, uint64_t sums[2])
{
	g_autoptr(Profile) profile = load(text);

	EACH(file, file, profile->files)
		EACH(line, line, file->lines) {
			sums[0] += known_or_zero(line->figures.runs);
			sums[1] += known_or_zero(line->figures.cost_ns);
		}
}

static void any_order_and_grouping_give_the_sum(void)
{
	g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *at_once = nullptr;
	uint64_t expected[2] = {}, merged[2] = {};

	for (unsigned i = 0, count = 2 + pick(MAX_SHARDS - 1); i < count; i++) {
		g_ptr_array_add(shards, random_shard());
		add_up(shards->pdata[i], expected);
	}
	at_once = merge((char **)shards->pdata, shards->len);
	add_up(at_once, merged);
	g_assert_cmpuint(merged[0], ==, expected[0]);
	g_assert_cmpuint(merged[1], ==, expected[1]);
	g_assert_cmpuint(merged[1], >, 0);
	while (shards->len > 1) {
		g_autoptr(GPtrArray) group = g_ptr_array_new_with_free_func(g_free);

		for (unsigned i = 2 + pick(shards->len - 1); i--;)
			g_ptr_array_add(group, g_ptr_array_steal_index(shards, pick(shards->len)));
		g_ptr_array_add(shards, merge((char **)group->pdata, group->len));
	}
	g_assert_cmpstr(shards->pdata[0], ==, at_once);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, nullptr);
	property_add("/merge/order-and-grouping", any_order_and_grouping_give_the_sum);
	return g_test_run();
}
