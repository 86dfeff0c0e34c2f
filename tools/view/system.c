/* The system view: the machine's time by process, and on request by thread, function or line. All
 * tables have the same figures, and differ in what makes samples one row. */
#include "tools/profile/system.h"

#include "tools/base/files.h"
#include "tools/base/text.h"
#include "tools/profile/charge.h"
#include "tools/profile/names.h"
#include "tools/profile/source.h"
#include "tools/view/summary.h"
#include "tools/view/table.h"
#include "tools/base/figure.h"

#include <string.h>

/* Shares of the busy time that deserve a sentence, given enough samples to tell. */
static const double HIGH_KERNEL = 0.3, HIGH_OTHER = 0.1;
enum { ENOUGH_SAMPLES = 100 };

/* Of one CPU. On a machine that does next to nothing, any share is harmless. */
static const double LEAST_LOAD = 0.02;

struct row {
	char *key;
	const struct thread *thread; /* the first of those in it */
	const struct stack *frame;
	GHashTable *pids;
	double ns, part_ns[PART_COUNT];
};

struct sheet {
	const struct profile *profile;
	const struct view_options *options;
	struct table *table;
	double whole_ns;
};

static void row_free(void *data)
{
	struct row *row = data;

	g_hash_table_unref(row->pids);
	g_free(row->key);
	g_free(row);
}

static void row_add(struct row *sum, const struct row *row)
{
	sum->ns += row->ns;
	for (int part = 0; part < PART_COUNT; part++)
		sum->part_ns[part] += row->part_ns[part];
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;

	return (a->ns < b->ns) - (a->ns > b->ns) ?: strcmp(a->key, b->key);
}

/* As everywhere, a line takes the kernel time that it caused. */
static const struct stack *frame_of(const struct tally *tally, enum system_detail detail)
{
	const struct stack *charged = detail == DETAIL_LINE ? stack_charged(tally->stack) : nullptr;

	return charged && charged->line ? charged : tally->stack;
}

static char *key_of(const struct thread *thread, const struct stack *frame,
		    enum system_detail detail)
{
	if (detail == DETAIL_PROCESS)
		return g_strdup(thread->process);
	if (detail == DETAIL_THREAD)
		return g_strdup_printf("%s\n%10u %10u %s", thread->process, thread->pid,
				       thread->tid, thread->name);
	if (detail == DETAIL_LINE && frame->line)
		return g_strdup_printf("%s\n%s\n%10u", thread->process, frame->file->name,
				       frame->line);
	return g_strjoin("\n", thread->process, frame->function->module, frame->function->symbol,
			 nullptr);
}

/* The costliest first. */
static GPtrArray *make_rows(const struct profile *profile, enum system_detail detail)
{
	g_autoptr(GHashTable) row_at = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *rows = g_ptr_array_new_with_free_func(row_free);

	EACH(tally, tally, profile->tallies) {
		const struct stack *frame = frame_of(tally, detail);
		g_autofree char *key = key_of(tally->thread, frame, detail);
		struct row *row = g_hash_table_lookup(row_at, key);

		if (!row) {
			row = g_new(struct row, 1);
			*row = (struct row){ .key = g_steal_pointer(&key),
					     .thread = tally->thread,
					     .frame = frame,
					     .pids = g_hash_table_new(nullptr, nullptr) };
			g_hash_table_insert(row_at, row->key, row);
			g_ptr_array_add(rows, row);
		}
		g_hash_table_add(row->pids, GUINT_TO_POINTER(tally->thread->pid));
		row->ns += (double)tally->ns;
		row->part_ns[system_part_of(tally)] += (double)tally->ns;
	}
	g_ptr_array_sort(rows, compare_rows);
	return rows;
}

static void add_columns(struct table *table, enum system_detail detail)
{
	static const char *const figures[] = { "Total", "Kernel", "User", "Shared", "Other" };

	table_column(table, "process", COLUMN_LEFT | COLUMN_SHRINKS);
	table_column(table, "time", COLUMN_OPTIONAL);
	for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
		table_column(table, figures[i], 0);
	if (detail <= DETAIL_THREAD) {
		table_column(table, "pid", 0);
		table_column(table, "tid", 0);
		table_column(table, "thread", COLUMN_LEFT | COLUMN_SHRINKS);
	} else {
		table_column(table, system_detail_name(detail), COLUMN_LEFT);
		table_column(table, "", COLUMN_LEFT | COLUMN_SHRINKS | COLUMN_OPTIONAL);
	}
}

static void add_figures(const struct sheet *sheet, const char *name, const struct row *row)
{
	const struct system *system = &sheet->profile->system;

	table_text(sheet->table, STYLE_PLAIN, name);
	table_text(sheet->table, STYLE_PLAIN, figure_time(row->ns).text);
	table_text(sheet->table, STYLE_BOLD, figure_share(row->ns, sheet->whole_ns).text);
	for (int part = 0; part < PART_COUNT; part++) {
		if ((part == PART_KERNEL && !system->has_kernel) ||
		    (part == PART_OTHER && !system->has_interrupts))
			table_text(sheet->table, STYLE_FAINT, "?");
		else if (row->part_ns[part] > 0)
			table_text(sheet->table, STYLE_PLAIN,
				   figure_share(row->part_ns[part], sheet->whole_ns).text);
		else
			table_text(sheet->table, STYLE_FAINT, "-");
	}
}

static void add_number(struct table *table, uint32_t pid)
{
	if (pid && pid != UINT32_MAX)
		table_cell(table, STYLE_PLAIN, "%u", pid);
	else
		table_text(table, STYLE_PLAIN, "");
}

static void add_place(const struct sheet *sheet, const struct row *row, enum system_detail detail)
{
	struct table *table = sheet->table;
	int width = sheet->options->width;
	const struct stack *frame = row->frame;
	g_autofree char *text = nullptr;

	if (detail == DETAIL_THREAD) {
		add_number(table, row->thread->pid);
		add_number(table, row->thread->tid);
		table_text(table, STYLE_PLACE, row->thread->name);
	} else if (detail == DETAIL_PROCESS) {
		if (g_hash_table_size(row->pids) > 1)
			table_cell(table, STYLE_FAINT, "(%u)", g_hash_table_size(row->pids));
		else
			add_number(table, row->thread->pid);
		table_end_row(table);
	} else if (detail == DETAIL_LINE && frame->line) {
		text = source_text(frame->file, frame->line);
		table_cell(table, STYLE_PLACE, "%s:%u",
			   width ? files_base_name(frame->file->name) : frame->file->name,
			   frame->line);
		table_text(table, STYLE_PLAIN, text ? g_strstrip(text) : frame->function->name);
	} else {
		g_autofree char *name = names_shorten(frame->function->name);
		g_autoptr(GString) cut = g_string_new(nullptr);

		text = text_printable(name, -1);
		text_append_cut(cut, text, width ? width / 3 : G_MAXINT);
		table_text(table, STYLE_PLACE, cut->str);
		table_text(table, STYLE_FAINT, frame->function->module);
	}
}

/* An idle CPU's interrupts are in its row, as they are in that of any process. */
static void add_idle(const struct sheet *sheet, struct row idle)
{
	if (sheet->profile->system.idle_ns != UNKNOWN) {
		idle.ns += (double)sheet->profile->system.idle_ns;
		add_figures(sheet, IDLE_PROCESS, &idle);
	} else {
		table_text(sheet->table, STYLE_PLAIN, IDLE_PROCESS);
		table_text(sheet->table, STYLE_FAINT, "?");
		table_text(sheet->table, STYLE_FAINT, "?");
	}
	table_end_row(sheet->table);
}

static void print_table(GString *out, struct sheet sheet, const GPtrArray *rows,
			enum system_detail detail)
{
	g_autoptr(Table) table = sheet.table = table_new(sheet.options);
	bool with_idle = detail == DETAIL_PROCESS && !sheet.profile->system.narrowed;
	struct row rest = {}, idle = {};
	unsigned shown = 0, left_out = 0;

	add_columns(table, detail);
	EACH(row, row, rows) {
		if (with_idle && !row->thread->pid && g_str_equal(row->key, IDLE_PROCESS)) {
			idle = *row;
		} else if (sheet.options->top && shown == (unsigned)sheet.options->top) {
			row_add(&rest, row);
			left_out++;
		} else {
			add_figures(&sheet, row->thread->process, row);
			add_place(&sheet, row, detail);
			shown++;
		}
	}
	if (left_out) {
		g_autofree char *name = g_strdup_printf("[%u more]", left_out);

		add_figures(&sheet, name, &rest);
		table_end_row(table);
	}
	if (with_idle)
		add_idle(&sheet, idle);
	g_string_append_c(out, '\n');
	table_print(table, out, true);
}

static void print_heading(GString *out, const struct sheet *sheet, const struct row *busy)
{
	const struct profile *profile = sheet->profile;
	const struct system *system = &profile->system;
	uint64_t samples = known_or_zero(profile->totals.samples);
	double capacity_ns = system_capacity_ns(system);

	paragraph(out, sheet->options, STYLE_BOLD,
		  "%s: %s on %s CPU%s, %s %s (%s of the machine), %s sample%s, %s lost",
		  system->narrowed ? "chosen processes" : "system",
		  figure_time((double)system->window_ns).text, figure_exact(system->cpus).text,
		  text_plural(system->cpus), figure_time(busy->ns).text,
		  system->has_kernel ? "busy" : "in user mode",
		  figure_share(MIN(busy->ns, capacity_ns), capacity_ns).text,
		  figure_exact(samples).text, text_plural(samples),
		  system->lost_samples ? figure_exact(system->lost_samples).text : "none");
	for (unsigned i = 0; i < profile->warnings->len; i++)
		paragraph(out, sheet->options, STYLE_NOTE, "%s",
			  (char *)profile->warnings->pdata[i]);
}

static void advise(GString *out, const struct sheet *sheet, const GPtrArray *processes,
		   const struct row *busy, enum system_part part)
{
	bool is_kernel = part == PART_KERNEL;
	const struct row *most = nullptr;

	EACH(row, row, processes)
		if (!most || row->part_ns[part] > most->part_ns[part])
			most = row;
	if (!most || known_or_zero(sheet->profile->totals.samples) < ENOUGH_SAMPLES ||
	    busy->part_ns[part] < LEAST_LOAD * (double)sheet->profile->system.window_ns ||
	    busy->part_ns[part] < (is_kernel ? HIGH_KERNEL : HIGH_OTHER) * busy->ns)
		return;
	g_string_append_c(out, '\n');
	paragraph(out, sheet->options, STYLE_PLAIN,
		  "%s %s of the busy time, most of all in %s: that suggests %s%s.",
		  is_kernel ? "The kernel took" : "Interrupts took",
		  figure_share(busy->part_ns[part], busy->ns).text, most->thread->process,
		  is_kernel ? "many small system calls, page faults or short-lived processes" :
			      "heavy network or disk traffic, or very frequent timers",
		  sheet->profile->system.detail == DETAIL_FUNCTION ? "" :
								     "; --by function shows which");
}

void view_system(GString *out, struct profile *profile, const struct view_options *options)
{
	const struct system *system = &profile->system;
	g_autoptr(GPtrArray) processes = make_rows(profile, DETAIL_PROCESS);
	struct sheet sheet = { profile, options, nullptr, 0 };
	struct row busy = {};

	EACH(row, row, processes)
		row_add(&busy, row);
	sheet.whole_ns = system->narrowed ? busy.ns : MAX(busy.ns, system_capacity_ns(system));
	print_heading(out, &sheet, &busy);
	if (processes->len || !system->narrowed)
		print_table(out, sheet, processes, DETAIL_PROCESS);
	if (processes->len && system->detail != DETAIL_PROCESS) {
		g_autoptr(GPtrArray) rows = make_rows(profile, system->detail);

		print_table(out, sheet, rows, system->detail);
	}
	advise(out, &sheet, processes, &busy, PART_KERNEL);
	advise(out, &sheet, processes, &busy, PART_OTHER);
	summary_print_hints(out, profile, options);
}
