/* Finds the counters of GCC 9 to 16, and sees every time that libgcov writes or clears them. */
#include "stub.h"

#include <stddef.h>

/* The layouts that GCC emits for each object file, and that libgcov keeps for each module. */
struct gcc_function {
	const void *unit; /* the one whose copy of the function the linker kept */
	uint32_t ident, line_checksum, graph_checksum;
	struct {
		uint32_t count;
		uint64_t *values;
	} kinds[]; /* one for each merge function that is set; arcs come first */
};

struct gcc_unit {
	uint32_t version;
	const struct gcc_unit *next;
	uint32_t stamp;
	const char *gcda_path;
	void *merge[]; /* followed by a struct gcc_functions */
};

struct gcc_functions {
	uint32_t count;
	const struct gcc_function *const *list;
};

struct gcc_root {
	const struct gcc_unit *units;
	unsigned dumped : 1, run_counted : 1;
	struct gcc_root *next, *previous;
};

struct gcc_master {
	uint32_t version;
	struct gcc_root *roots;
};

/* Weak definitions, which libgcov's replace: a weak hidden reference crashes clang with gold. */
HIDDEN [[gnu::weak]] struct gcc_root __gcov_root;
HIDDEN [[gnu::weak]] void __gcov_dump_one(struct gcc_root *root);
void __gcov_dump_one(struct gcc_root *)
{
}
[[gnu::weak, gnu::visibility("default")]] extern struct gcc_master __gcov_master;

/* Returns 0 for a compiler whose layout is not known; its .gcda files then give the counts. */
static int counter_kinds(const struct gcc_unit *unit)
{
	int major =
		((int)(unit->version >> 24) - 'A') * 10 + (int)(unit->version >> 16 & 0xff) - '0';

	if (major < 9 || major > 16)
		return 0;
	return major >= 15 ? 10 : major == 9 || major == 14 ? 9 : 8;
}

static void visit_functions(const struct gcc_unit *unit,
			    void (*visit)(const struct gcc_unit *, const struct gcc_function *))
{
	const struct gcc_functions *functions = (const void *)&unit->merge[counter_kinds(unit)];

	for (uint32_t i = 0; i < functions->count; i++)
		if (functions->list[i] && functions->list[i]->unit == unit)
			visit(unit, functions->list[i]);
}

static void attach_function(const struct gcc_unit *unit, const struct gcc_function *function)
{
	if (unit->merge[0])
		linecost_gcov_function(&linecost_anchor, function->ident, function->kinds[0].values,
				       function->kinds[0].count);
}

void linecost_attach_gcc(void)
{
	for (const struct gcc_unit *unit = __gcov_root.units; unit; unit = unit->next) {
		if (!counter_kinds(unit))
			continue;
		visit_functions(unit, attach_function);
		linecost_gcov_unit(&linecost_anchor, unit->gcda_path, unit->stamp);
	}
}

static void clear_function(const struct gcc_unit *unit, const struct gcc_function *function)
{
	for (int slot = 0, kind = 0; slot < counter_kinds(unit); slot++) {
		if (!unit->merge[slot])
			continue;
		for (uint32_t i = 0; i < function->kinds[kind].count; i++)
			function->kinds[kind].values[i] = 0;
		kind++;
	}
}

static void clear_root(struct gcc_root *root)
{
	for (const struct gcc_unit *unit = root->units; unit; unit = unit->next)
		if (counter_kinds(unit))
			visit_functions(unit, clear_function);
	root->dumped = false;
}

/* libgcov chains the modules of one compiler version, and acts on all of them. */
static void change_counters(void (*change)(struct gcc_root *))
{
	bool chained = &__gcov_master && __gcov_root.units &&
		       __gcov_master.version == __gcov_root.units->version;

	linecost_gcov_pause();
	for (struct gcc_root *root = chained ? __gcov_master.roots : &__gcov_root; root;
	     root = root->next)
		change(root);
	linecost_gcov_resume();
}

static void dump(void)
{
	change_counters(__gcov_dump_one);
}

static void reset(void)
{
	change_counters(clear_root);
}

/* Defined here, these keep libgcov's own out of the link. Its wrappers of fork and exec call
 * them too. They are weak because clang's library brings its own in any case. */
HIDDEN [[gnu::weak, gnu::alias("dump")]] void __gcov_dump(void);
HIDDEN [[gnu::weak, gnu::alias("dump")]] void __gcov_dump_int(void);
HIDDEN [[gnu::weak, gnu::alias("reset")]] void __gcov_reset(void);
HIDDEN [[gnu::weak, gnu::alias("reset")]] void __gcov_reset_int(void);
