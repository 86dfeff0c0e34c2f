/* What the commands that work on several profiles share. */
#include "tools/command/saved.h"

#include "tools/base/fail.h"
#include "tools/base/files.h"
#include "tools/base/parallel.h"
#include "tools/profile/source.h"
#include "tools/read/json.h"

#include <string.h>

struct profile *saved_read(const char *path, const struct options *options, GError **error)
{
	g_autoptr(GBytes) bytes = files_read(path, error);
	struct read_options read = options->read;
	struct profile *profile;

	if (!bytes || json_is_likely(bytes))
		return bytes ? json_read(bytes, path, &read, error) : nullptr;
	read.with_variation = true;
	profile = program_read(path, &read, nullptr, error);
	if (profile)
		source_hash_all(profile, nullptr, nullptr);
	return profile;
}

struct task {
	const char *path;
	const struct options *options;
	struct profile *profile;
	GError *error;
};

static void read_task(void *tasks, unsigned index)
{
	struct task *task = (struct task *)tasks + index;

	task->profile = saved_read(task->path, task->options, &task->error);
}

GPtrArray *saved_read_some(const struct options *options, unsigned first, unsigned count,
			   GError **error)
{
	g_autoptr(GPtrArray) profiles =
		g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
	g_autofree struct task *tasks = g_new0(struct task, count);
	bool failed = false;

	for (unsigned i = 0; i < count; i++)
		tasks[i] = (struct task){ options_argument(options, first + i), options, nullptr,
					  nullptr };
	/* Border rules note what they match, so threads cannot share them. */
	for (unsigned i = 0; i < count && options->read.border.rules; i++)
		read_task(tasks, i);
	if (!options->read.border.rules)
		parallel_for(count, read_task, tasks);
	for (unsigned i = 0; i < count; i++) {
		if (tasks[i].profile)
			g_ptr_array_add(profiles, tasks[i].profile);
		else
			g_propagate_error(failed ? nullptr : error, tasks[i].error);
		failed |= !tasks[i].profile;
	}
	return failed ? nullptr : g_steal_pointer(&profiles);
}

GPtrArray *saved_read_all(const struct options *options, GError **error)
{
	return saved_read_some(options, 0, options->arguments->len, error);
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
	plain.format = nullptr;
	return output_check_format(&plain, error) ? index : -1;
}
