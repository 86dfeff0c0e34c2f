/* Every source, annotated, as a file in a folder. */
#include "tools/base/fail.h"
#include "tools/base/files.h"
#include "tools/base/parallel.h"
#include "tools/view/annotate.h"
#include "tools/view/summary.h"

#include <errno.h>

struct listing {
	const char *folder;
	struct profile *profile;
	const struct view_options *options;
	const GString *summary;
	GError *error; /* the first */
};

static bool write_file(const struct listing *listing, struct file *file, GError **error)
{
	/* Tidied as if absolute, so that no name leads out of the folder. */
	g_autofree char *name = g_canonicalize_filename(file->name, "/");
	g_autofree char *path = g_strconcat(listing->folder, name, ".txt", nullptr);
	g_autofree char *parent = g_path_get_dirname(path);
	g_autoptr(GString) out = g_string_new(listing->summary->str);

	annotate_file(out, listing->profile, listing->options, file, 0);
	annotate_footnote(out, listing->options);
	if (g_mkdir_with_parents(parent, 0777) != 0)
		return fail(error, "cannot make %s: %s; choose another folder with -o", parent,
			    g_strerror(errno));
	return files_write(path, out->str, out->len, error);
}

static void write_job(void *data, unsigned index)
{
	struct listing *listing = data;
	GError *error = nullptr;

	if (!g_atomic_pointer_get(&listing->error) &&
	    !write_file(listing, listing->profile->files->pdata[index], &error) &&
	    !g_atomic_pointer_compare_and_exchange(&listing->error, nullptr, error))
		g_error_free(error);
}

bool view_listing(const char *folder, struct profile *profile, const struct view_options *options,
		  GError **error)
{
	g_autoptr(GString) summary = g_string_new(nullptr);
	struct listing listing = { folder, profile, options, summary, nullptr };

	summary_print(summary, profile, options);
	parallel_for(profile->files->len, write_job, &listing);
	if (listing.error)
		g_propagate_error(error, listing.error);
	return !listing.error;
}
