/* What the commands that work on several profiles share. */
#include "tools/command/saved.h"

#include "tools/base/fail.h"
#include "tools/base/files.h"
#include "tools/profile/source.h"
#include "tools/read/json.h"

#include <malloc.h>
#include <string.h>

struct profile *saved_read(const char *path, const struct options *options, GError **error)
{
	g_autoptr(GBytes) bytes = files_read(path, error);
	struct read_options read = options->read;
	struct profile *profile;

	if (!bytes || json_is_likely(bytes))
		return bytes ? json_read(bytes, path, &read, error) : NULL;
	read.with_variation = true;
	profile = program_read(path, &read, NULL, error);
	if (profile)
		source_hash_all(profile);
	return profile;
}

struct task {
	const char *path;
	struct profile *profile;
	GError *error;
};

static void read_task(void *data, void *options)
{
	struct task *task = data;

	task->profile = saved_read(task->path, options, &task->error);
}

GPtrArray *saved_read_all(const struct options *options, GError **error)
{
	g_autoptr(GPtrArray) profiles =
		g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
	g_autofree struct task *tasks = g_new0(struct task, options->arguments->len);
	/* Border rules note what they match, so threads cannot share them. */
	GThreadPool *pool = g_thread_pool_new(read_task, (void *)options,
					      options->read.border.rules ? 1 : 2, false, NULL);
	bool failed = false;

	/* json-c frees millions of small blocks, which glibc is slow to join again from its fast
	 * bins. */
	mallopt(M_MXFAST, 0);
	for (unsigned i = 0; i < options->arguments->len; i++) {
		tasks[i].path = options_argument(options, i);
		g_thread_pool_push(pool, &tasks[i], NULL);
	}
	g_thread_pool_free(pool, false, true);
	for (unsigned i = 0; i < options->arguments->len; i++) {
		if (tasks[i].profile)
			g_ptr_array_add(profiles, tasks[i].profile);
		else
			g_propagate_error(failed ? NULL : error, tasks[i].error);
		failed |= !tasks[i].profile;
	}
	return failed ? NULL : g_steal_pointer(&profiles);
}

bool saved_metric(const char *name, enum metric *metric, GError **error)
{
	for (*metric = METRIC_DEFAULT; metric_names[*metric]; ++*metric)
		if (strcmp(name ? name : "", metric_names[*metric]) == 0)
			return true;
	return fail(error, "--metric takes instructions, runs or time, not '%s'", name);
}

int saved_format(const struct options *options, const char *const *names, GError **error)
{
	g_autofree char *known = g_strjoinv(", ", (char **)names);
	struct options plain = *options;
	int index = 0;

	while (names[index] && options->format && strcmp(options->format, names[index]) != 0)
		index++;
	if (!names[index])
		return fail(error, "there is no format '%s' here; choose one of %s",
			    options->format, known) -
		       1;
	for (unsigned i = 0; options->output && i < options->arguments->len; i++) {
		g_autofree char *input = files_canonical(options_argument(options, i));
		g_autofree char *output = files_canonical(options->output);

		if (strcmp(input, output) == 0)
			return fail(error, "-o would overwrite the profile %s; choose another name",
				    options->output) -
			       1;
	}
	plain.format = NULL;
	return output_check_format(&plain, error) ? index : -1;
}
