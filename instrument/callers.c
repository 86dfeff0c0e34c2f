/* What the calls among one object file's functions allow. */
#include "instrument/callers.h"

#include "instrument/arrays.h"

#include <string.h>

void callers_spread_leaks(GPtrArray *functions)
{
	g_autoptr(GPtrArray) stack = g_ptr_array_new();

	for (unsigned i = 0; i < functions->len; i++)
		if (((struct called *)functions->pdata[i])->may_leak)
			g_ptr_array_add(stack, functions->pdata[i]);
	for (struct called *callee; (callee = array_pop(stack));) {
		for (GSList *at = callee->callers; at; at = at->next) {
			struct called *caller = at->data;

			if (!caller->may_leak)
				g_ptr_array_add(stack, caller);
			caller->may_leak = true;
		}
	}
}

static void enter(GPtrArray *path, struct called *function)
{
	if (function->visited)
		return;
	function->on_path = function->visited = true;
	g_ptr_array_add(path, function);
}

void callers_cut_recursion(GPtrArray *functions)
{
	g_autoptr(GPtrArray) path = g_ptr_array_new();

	for (unsigned i = 0; i < functions->len; i++) {
		enter(path, functions->pdata[i]);
		while (path->len) {
			struct called *callee = path->pdata[path->len - 1], *caller;

			if (!callee->callers || !callee->summed) {
				g_clear_slist(&callee->callers, nullptr);
				callee->on_path = false;
				array_pop(path);
				continue;
			}
			caller = callee->callers->data;
			callee->callers = g_slist_delete_link(callee->callers, callee->callers);
			if (caller->on_path && caller->summed)
				callee->summed = false;
			else
				enter(path, caller);
		}
	}
}

bool word_is_among(const char *word, const char *list)
{
	size_t length = strlen(word);

	for (const char *at = list; length && (at = strstr(at, word)); at++)
		if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
			return true;
	return false;
}

bool libc_only_computes(const char *name)
{
	static const char others[] =
		"memcpy memmove memset mempcpy memcmp bcmp memchr strlen strnlen strcmp strncmp "
		"strchr "
		"strrchr strstr strspn strcspn strpbrk strcoll strcpy strncpy stpcpy strcat "
		"strncat strdup "
		"strndup strtol strtoul strtoll strtoull strtod strtof strtold sprintf snprintf "
		"vsprintf "
		"vsnprintf malloc calloc realloc free alloca tolower toupper __errno_location "
		"__ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __tls_get_addr";
	static const char mathematics[] = "sqrt cbrt pow exp exp2 expm1 log log2 log10 log1p sin "
					  "cos tan asin acos atan atan2 sinh "
					  "cosh tanh hypot fmod modf frexp ldexp fma floor ceil "
					  "round trunc rint lrint llrint lround "
					  "llround";
	g_autofree char *stem = g_str_has_suffix(name, "f") || g_str_has_suffix(name, "l") ?
					g_strndup(name, strlen(name) - 1) :
					nullptr;

	return word_is_among(name, others) || word_is_among(name, mathematics) ||
	       (stem && word_is_among(stem, mathematics));
}
