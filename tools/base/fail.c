/* Errors for users. */
#include "tools/base/fail.h"

#include "tools/base/progress.h"
#include "tools/base/text.h"

#include <stdio.h>

bool fail(GError **error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(g_quark_from_static_string("linecost"), 0,
						    format, arguments));
	va_end(arguments);
	return false;
}

void say(const char *format, ...)
{
	g_autofree char *message = nullptr, *shown = nullptr;
	va_list arguments;

	va_start(arguments, format);
	message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	shown = text_printable(message, -1);
	progress_end();
	fprintf(stderr, "linecost: %s\n", shown);
}
