/* The commands, and what they share: options, reading a profile and writing the result. */
#pragma once

#include "tools/read/program.h"
#include "tools/view/view.h"

enum { EXIT_FINE, EXIT_GATE_FAILED, EXIT_TROUBLE };

struct options {
	struct read_options read;
	struct view_options view;
	char *format, *output;
	GPtrArray *arguments; /* what is left besides options */
};

enum option_group {
	OPTIONS_NONE = 0,
	OPTIONS_OUTPUT = 1 << 0,	/* -o and --format */
	OPTIONS_READ = 1 << 1,		/* the border and the root */
	OPTIONS_VIEW = 1 << 2,		/* what a report shows */
	OPTIONS_TOP = 1 << 3,		/* --top alone */
	OPTIONS_STOP_AT_FIRST = 1 << 4, /* all from the first argument on is another command */
};

struct command {
	const char *name, *usage, *summary, *help;
	enum option_group groups;
	const GOptionEntry *entries; /* its own, or null */
	unsigned least_arguments, most_arguments;
	int trouble; /* the exit status when it fails */
	/* Returns the exit status; with *error set, the caller prints that. */
	int (*run)(struct options *options, GError **error);
};

extern const struct command command_report, command_run, command_show, command_cc, command_diff,
	command_merge, command_trend, command_system, command_info, command_reset;

/* As it was when linecost started, for the programs that it runs. */
extern char **command_environment;

/* `arguments` follow the command's name. Prints the help and exits if that is asked for. */
bool options_parse(struct options *options, const struct command *command, char **arguments,
		   GError **error);
void options_clear(struct options *options);

static inline const char *options_argument(const struct options *options, unsigned index)
{
	return options->arguments->pdata[index];
}

/* The file of that name, or else the program that PATH has for it. Free with g_free. */
char *command_find_program(const char *name);

/* Reads a program's runs, or a saved profile. */
struct profile *command_read(const char *path, const struct options *options, GError **error);

/* Sets colour and width for output that goes to -o or else to `fd`. */
void output_prepare(struct options *options, int fd);
bool output_write(const struct options *options, int fd, const GString *text, GError **error);

/* Refuses an -o that names one of the profile's sources. */
bool output_spares_sources(const struct options *options, const struct profile *profile,
			   GError **error);

/* Refuses an unknown --format, or an -o that cannot be written, before any work is done. */
bool output_check_format(const struct options *options, GError **error);

/* Writes the profile in the chosen format. */
bool output_report(struct options *options, int fd, struct profile *profile, GError **error);
