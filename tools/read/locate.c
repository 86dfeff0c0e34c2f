/* Finds the files that a build names. */
#include "tools/read/locate.h"

#include "tools/base/files.h"
#include "tools/profile/border.h"

#include <string.h>

static void add_with_parents(GPtrArray *bases, const char *folder)
{
	for (char *base = g_strdup(folder);; base = g_path_get_dirname(base)) {
		g_ptr_array_add(bases, base);
		if (strlen(base) <= 1)
			return;
	}
}

void locator_init(struct locator *locator, const char *program_path, const char *root)
{
	locator->program_folder = g_path_get_dirname(program_path);
	locator->root = g_strdup(root);
	locator->bases = g_ptr_array_new_with_free_func(g_free);
	locator->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
	if (root)
		g_ptr_array_add(locator->bases, g_strdup(root));
	add_with_parents(locator->bases, locator->program_folder);
	g_ptr_array_add(locator->bases, g_get_current_dir());
}

void locator_clear(struct locator *locator)
{
	g_free(locator->program_folder);
	g_free(locator->root);
	g_ptr_array_unref(locator->bases);
	g_hash_table_unref(locator->files);
}

static char *existing(const char *folder, const char *path)
{
	g_autofree char *joined = g_build_filename(folder, path, nullptr);

	return g_file_test(joined, G_FILE_TEST_IS_REGULAR) ? files_canonical(joined) : nullptr;
}

static char *in_any(const GPtrArray *bases, const char *path)
{
	char *found = nullptr;

	for (unsigned i = 0; i < bases->len && !found; i++)
		found = existing(bases->pdata[i], path);
	return found;
}

/* For a source that was below the program's folder. Only the user's word says that it has moved,
 * and only folders that have gone are dropped from its path. */
static char *below_root(const struct locator *locator, const char *path)
{
	const char *start = path + strlen(locator->program_folder);
	char *found = nullptr;

	for (const char *at = start; locator->root && at && !found; at = strchr(at + 1, '/')) {
		g_autofree char *dropped = g_strndup(path, (size_t)(at - path));

		if (at == start || !g_file_test(dropped, G_FILE_TEST_IS_DIR))
			found = existing(locator->root, at);
	}
	return found;
}

/* Tries ever shorter ends of the path. Only the part of it that does not exist here can have been
 * moved or mapped: otherwise a deleted left/util.c would be taken for another util.c. */
static char *by_suffix(const struct locator *locator, const char *path)
{
	char *found = nullptr;

	if (strcmp(locator->program_folder, "/") != 0 && files_below(locator->program_folder, path))
		return below_root(locator, path);
	for (const char *at = path; !found && (at = strchr(at + 1, '/'));) {
		g_autofree char *dropped = g_strndup(path, (size_t)(at - path));

		if (*path != '/' || !g_file_test(dropped, G_FILE_TEST_IS_DIR))
			found = in_any(locator->bases, at);
	}
	/* The old folder may still be there, emptied. Then insist on a folder's name as well. */
	for (const char *at = path; !found && (at = strchr(at + 1, '/')) && strchr(at + 1, '/');)
		found = in_any(locator->bases, at);
	return found;
}

static char *join(const char *directory, const char *path)
{
	return *path == '/' || !directory ? g_strdup(path) :
					    g_build_filename(directory, path, nullptr);
}

/* Without ".." and ".", but as relative as it was. */
static char *tidy(const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, "/");

	return g_strdup(absolute + (*path != '/'));
}

char *locator_find(const struct locator *locator, const char *directory, const char *path,
		   const char *near)
{
	g_autofree char *joined = join(directory, path), *tidied = tidy(joined);
	g_autoptr(GPtrArray) bases = g_ptr_array_new_with_free_func(g_free);
	char *found = nullptr;

	if (*joined == '/')
		found = existing("/", joined);
	if (!found && *path != '/') {
		if (near)
			add_with_parents(bases, near);
		g_ptr_array_extend(bases, locator->bases, (GCopyFunc)(void (*)(void))g_strdup,
				   nullptr);
		if (*joined != '/')
			found = in_any(bases, joined);
		/* A prefix map can turn an absolute path into one that does not start from
		 * `directory`. A bare name is too likely to be another file's. */
		if (!found && strchr(path, '/'))
			found = in_any(bases, path);
	}
	return found || !*tidied ? found : by_suffix(locator, tidied);
}

static struct file *add_source(const struct locator *locator, struct profile *profile,
			       const char *directory, const char *path, const char *near,
			       int64_t *built_ns)
{
	g_autofree char *joined = join(directory, path), *tidied = tidy(joined), *found = nullptr;
	bool foreign = border_is_system(tidied);
	struct file *file;

	if (!foreign)
		found = locator_find(locator, directory, path, near);
	file = profile_file(profile, found ? found : tidied);
	file->foreign = foreign;
	if (!found && !foreign)
		file->state = SOURCE_MISSING;
	/* Copying a tree renews its files' times in no particular order. */
	if (found && *joined == '/' &&
	    !g_file_test(*path == '/' ? path : directory, G_FILE_TEST_EXISTS))
		*built_ns = BUILT_ELSEWHERE;
	return file;
}

struct file *locator_source(struct locator *locator, struct profile *profile, const char *directory,
			    const char *path, const char *near, int64_t built_ns)
{
	const char *start = *path == '/'		   ? nullptr :
			    directory && *directory == '/' ? directory :
							     near;
	char *key = g_strconcat(path, "\n", directory && *path != '/' ? directory : "", "\n", start,
				nullptr);
	struct file *file = g_hash_table_lookup(locator->files, key);

	if (file) {
		g_free(key);
		return file;
	}
	file = add_source(locator, profile, directory, path, near, &built_ns);
	if (!file->built_ns)
		file->built_ns = built_ns;
	g_hash_table_insert(locator->files, key, file);
	return file;
}
