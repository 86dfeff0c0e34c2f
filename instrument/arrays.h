/* Going through GLib's arrays. */
#pragma once

#include <glib.h>

/* Loops over a GPtrArray of struct `type`. */
#define EACH(type, item, array)                                                           \
	for (struct type **item##_at = (struct type **)(array)->pdata, *item = nullptr;   \
	     (array)->len && item##_at < (struct type **)(array)->pdata + (array)->len && \
	     (item = *item##_at);                                                         \
	     item##_at++)

/* Loops over a GArray of struct `type`. */
#define EACH_VALUE(type, item, array)                          \
	for (struct type *item = (struct type *)(array)->data; \
	     (array)->len && item < (struct type *)(array)->data + (array)->len; item++)

/* Takes the last item off, or returns null. */
static inline void *array_pop(GPtrArray *array)
{
	return array->len ? g_ptr_array_steal_index_fast(array, array->len - 1) : nullptr;
}
