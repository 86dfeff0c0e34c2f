/* The last step before a view. */
#include "tools/profile/finish.h"

#include "tools/base/files.h"
#include "tools/profile/source.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAMED_SOURCES = 5 };

static int compare_lines(const void *left, const void *right)
{
	uint32_t a = (*(struct line *const *)left)->number;
	uint32_t b = (*(struct line *const *)right)->number;

	return (a > b) - (a < b);
}

/* Counts add their lines in order, and samples then a few more: so sort those, and merge. */
static void sort_lines(GPtrArray *array)
{
	struct line **lines = (struct line **)array->pdata;
	unsigned sorted = MIN(array->len, 1), rest;
	g_autofree struct line **tail = nullptr;

	while (sorted < array->len && lines[sorted - 1]->number < lines[sorted]->number)
		sorted++;
	rest = array->len - sorted;
	if (!rest)
		return;
	tail = g_memdup2(lines + sorted, rest * sizeof(void *));
	qsort(tail, rest, sizeof(void *), compare_lines);
	for (unsigned to = array->len; rest;)
		lines[--to] = sorted && lines[sorted - 1]->number > tail[rest - 1]->number ?
				      lines[--sorted] :
				      tail[--rest];
}

static int compare_files(const void *left, const void *right)
{
	return strcmp((*(struct file *const *)left)->name, (*(struct file *const *)right)->name);
}

int compare_functions(const void *left, const void *right)
{
	const struct function *a = *(struct function *const *)left;
	const struct function *b = *(struct function *const *)right;
	int order = a->file == b->file ? 0 :
					 g_strcmp0(a->file ? a->file->name : nullptr,
						   b->file ? b->file->name : nullptr);

	if (!order)
		order = (a->line > b->line) - (a->line < b->line);
	if (!order)
		order = strcmp(a->symbol, b->symbol);
	return order ? order : strcmp(a->module, b->module);
}

/* Gives each line the innermost function around it. Both are sorted. */
static void place_lines(struct file *file)
{
	g_autoptr(GPtrArray) open = g_ptr_array_new();
	uint32_t next = 0;

	EACH(line, line, file->lines) {
		struct function *around = nullptr;

		for (; next < file->functions->len; next++) {
			struct function *function = file->functions->pdata[next];

			if (function->line > line->number)
				break;
			g_ptr_array_add(open, function);
		}
		while (open->len && (around = open->pdata[open->len - 1])->end_line < line->number)
			g_ptr_array_set_size(open, (int)open->len - 1);
		if (!line->function && open->len)
			line->function = around;
	}
}

static void keep_users_part(struct file *file, const struct border *border)
{
	bool holds_file = border_holds_file(border, file);
	uint32_t kept = 0;

	EACH(line, line, file->lines) {
		if ((line->function ? line->function->is_user : holds_file) ||
		    known_or_zero(line->figures.total_ns))
			file->lines->pdata[kept++] = line;
		else
			file_forget_line(file, line);
	}
	g_ptr_array_set_size(file->lines, (int)kept);
	kept = 0;
	EACH(function, function, file->functions)
		if (function->is_user)
			file->functions->pdata[kept++] = function;
	g_ptr_array_set_size(file->functions, (int)kept);
}

static char *git_top(const char *folder)
{
	char *top = g_strdup(folder);

	for (char *slash; (slash = strrchr(top, '/')); *slash = '\0') {
		g_autofree char *marker = g_build_filename(top, ".git", nullptr);

		if (g_file_test(marker, G_FILE_TEST_EXISTS))
			return top;
	}
	g_free(top);
	return nullptr;
}

static char *find_root(const struct profile *profile)
{
	g_autofree char *common = nullptr;
	const struct file *largest = nullptr;
	char *top;

	EACH(file, file, profile->files) {
		if (file->foreign || *file->path != '/')
			continue;
		if (!largest || file->lines->len > largest->lines->len)
			largest = file;
		if (!common)
			common = g_strdup(file->path);
		while (!files_below(common, file->path)) {
			g_autofree char *longer = common;

			common = g_path_get_dirname(longer);
		}
	}
	if (!common)
		return g_get_current_dir();
	top = git_top(common);
	if (!top) /* some sources may have been generated outside the checkout */
		top = git_top(largest->path);
	return top ? top : g_steal_pointer(&common);
}

void profile_finish(struct profile *profile, const struct border *border, const char *root)
{
	g_autofree char *found = nullptr;

	g_ptr_array_set_size(profile->files, 0);
	g_ptr_array_set_size(profile->headers, 0);
	g_ptr_array_set_size(profile->functions, 0);
	EACH(file, file, profile->all_files) {
		sort_lines(file->lines);
		g_ptr_array_sort(file->functions, compare_functions);
		place_lines(file);
		keep_users_part(file, border);
		if (file->lines->len || file->functions->len)
			g_ptr_array_add(profile->files, file);
		else if (file->fingerprints && border_holds_file(border, file))
			g_ptr_array_add(profile->headers, file);
	}
	if (!root)
		root = found = find_root(profile);
	profile->root = profile_string(profile, root);
	EACH(file, file, profile->all_files) {
		const char *name = file->foreign && strcmp(root, "/") == 0 ?
					   nullptr :
					   files_below(root, file->path);

		file->name = name ? name : file->path;
	}
	g_ptr_array_sort(profile->files, compare_files);
	g_ptr_array_sort(profile->headers, compare_files);
	EACH(function, function, profile->all_functions)
		if (function->is_user)
			g_ptr_array_add(profile->functions, function);
	g_ptr_array_sort(profile->functions, compare_functions);
}

/* Returns "a.c, b.c and 3 more", or null if no file is in that state. */
static char *list_sources(struct profile *profile, enum source_state state, bool only_moved)
{
	GString *list = g_string_new(nullptr);
	unsigned count = 0;

	EACH(file, file, profile->files) {
		source_check(file);
		if (file->state == state && (!only_moved || file->built_ns == BUILT_ELSEWHERE) &&
		    ++count <= MAX_NAMED_SOURCES)
			g_string_append_printf(list, "%s%s", count > 1 ? ", " : "", file->name);
	}
	if (count > MAX_NAMED_SOURCES)
		g_string_append_printf(list, " and %u more", count - MAX_NAMED_SOURCES);
	return g_string_free(list, count == 0);
}

void profile_check_sources(struct profile *profile)
{
	g_autofree char *changed = list_sources(profile, SOURCE_CHANGED, false);
	g_autofree char *missing = list_sources(profile, SOURCE_MISSING, false);
	g_autofree char *moved = list_sources(profile, SOURCE_FINE, true);

	if (changed)
		profile_warn(profile,
			     "Source changed since the build, so its text is not shown: %s. "
			     "Rebuild and run again.",
			     changed);
	if (missing)
		profile_warn(profile,
			     "Source not found: %s. Say where the sources are with --root.",
			     missing);
	if (moved)
		profile_warn(
			profile,
			"Source built under another path, so an edit since then may go unseen: "
			"%s. Rebuild here to be sure.",
			moved);
}
