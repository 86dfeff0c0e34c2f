/* Numbers as text. */
#pragma once

#include <glib.h>
#include <stdint.h>

void figure_append(GString *out, uint64_t number);

/* A figure as text, by value so that it can be used within a call. */
struct figure {
	char text[32];
};

struct figure figure_plain(uint64_t count);	     /* 1234567 */
struct figure figure_exact(uint64_t count);	     /* 1,234,567 */
struct figure figure_short(uint64_t count);	     /* 1.23 M */
struct figure figure_time(double ns);		     /* 1.23 ms */
struct figure figure_share(double part, double all); /* 12.3% */
