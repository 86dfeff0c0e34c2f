/* A temporary folder that goes with the wrapper, even if a signal ends it. */
#include "instrument/cc/scratch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static char *folder;
static volatile sig_atomic_t ending_signal;

static void note_signal(int number)
{
	ending_signal = number;
}

/* The compiler gets these from the terminal or make too. */
static void defer_signals(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGTERM };

	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		if (signal(numbers[i], note_signal) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
}

const char *scratch_folder(GError **error)
{
	if (!folder) {
		defer_signals();
		/* As GCC does, so that a build that works without us still does. */
		folder = g_build_filename(
			access(g_get_tmp_dir(), W_OK | X_OK) == 0 ? g_get_tmp_dir() : P_tmpdir,
			"linecost.XXXXXX", nullptr);
		if (!g_mkdtemp(folder)) {
			g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
				    "cannot make %s: %s; set TMPDIR to a folder with room", folder,
				    g_strerror(errno));
			g_clear_pointer(&folder, g_free);
		}
	}
	return folder;
}

bool scratch_is_ending(void)
{
	return ending_signal != 0;
}

void scratch_remove(void)
{
	g_autoptr(GDir) entries = folder ? g_dir_open(folder, 0, nullptr) : nullptr;

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, nullptr);

		unlink(path);
	}
	if (folder)
		rmdir(folder);
	g_clear_pointer(&folder, g_free);
	if (ending_signal) {
		signal(ending_signal, SIG_DFL);
		raise(ending_signal);
	}
}
