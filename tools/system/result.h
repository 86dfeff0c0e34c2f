/* Turns a closed window into a profile. */
#pragma once

#include "tools/read/program.h"
#include "tools/system/window.h"

/* Reads symbols and lines only as far as the window's detail needs them. */
struct profile *result_read(const struct window *window, const struct read_options *options);
