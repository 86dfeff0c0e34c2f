/* The entry point: picks the command, and is the one place that prints errors and exits. */
#include "tools/base/fail.h"
#include "tools/base/progress.h"
#include "tools/command/command.h"

#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

static const struct command *const commands[] = { &command_report, &command_run,    &command_show,
						  &command_cc,	   &command_diff,   &command_merge,
						  &command_trend,  &command_system, &command_info,
						  &command_reset };

char **command_environment;

static void print_help(FILE *to)
{
	fputs("linecost: beside every source line, how often it ran and what it cost.\n"
	      "\n"
	      "  gcc -O2 -g -fprofile-arcs -ftest-coverage *.c -o prog -llinecost\n"
	      "  ./prog\n"
	      "  linecost ./prog\n"
	      "\n"
	      "Usage: linecost [COMMAND] [OPTION...] PROGRAM\n"
	      "\n"
	      "Commands (report, if none is given):\n",
	      to);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(to, "  %-8s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\n"
	      "Examples:\n"
	      "  linecost ./prog --sort per-run     lines that run rarely but cost much\n"
	      "  linecost show ./prog main.c        a whole annotated file\n"
	      "  linecost run ./prog input.txt      any program built with -g, this run alone\n"
	      "\n"
	      "`linecost COMMAND --help` lists a command's options; `linecost --version` the "
	      "version.\n",
	      to);
}

static int dispatch(char **arguments)
{
	const struct command *command = &command_report;
	g_autoptr(GError) error = nullptr;
	struct options options;
	int status;

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (strcmp(*arguments, commands[i]->name) == 0) {
			command = commands[i];
			arguments++;
			break;
		}
	}
	if (options_parse(&options, command, arguments, &error)) {
		status = command->run(&options, &error);
		if (error)
			say("%s", error->message);
	} else {
		status = command->trouble;
		say("%s; see `linecost %s --help`", error->message, command->name);
	}
	progress_end();
	options_clear(&options);
	return status;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		print_help(stderr);
		return EXIT_TROUBLE;
	}
	if (g_strv_contains((const char *[]){ "--help", "-h", "help", nullptr }, argv[1])) {
		print_help(stdout);
		return EXIT_FINE;
	}
	if (strcmp(argv[1], "--version") == 0) {
		puts("linecost " LINECOST_VERSION);
		return EXIT_FINE;
	}
	/* Only the character set, for GLib's help: numbers are written the same everywhere. */
	setlocale(LC_CTYPE, "C.UTF-8");
	/* A short run that only grows: asking the kernel page by page took a fifth of a report. */
	mallopt(M_TOP_PAD, 16 << 20);
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
	/* json-c frees millions of small blocks, which glibc is slow to join again from these. */
	mallopt(M_MXFAST, 0);
	command_environment = g_get_environ();
	/* libdw would send the build IDs of the user's programs to these servers, and wait. */
	g_unsetenv("DEBUGINFOD_URLS");
	return dispatch(argv + 1);
}
