/* Function names, from the linker's spelling to the reader's. */
#include "tools/profile/names.h"

#include <glib.h>
#include <string.h>

/* From libstdc++, whose header is for C++ only. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

/* glibc's debug information names malloc by its alias __GI___libc_malloc. */
static char *without_glibc_prefix(const char *alias)
{
	static const char *const prefixes[] = { "__libc_", "_IO_", "__" };

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(alias, prefixes[i]))
			return g_strdup(alias + strlen(prefixes[i]));
	return g_strdup(alias);
}

char *names_demangle(const char *symbol)
{
	const char *procedure = strstr(symbol, "_MOD_");

	if (g_str_has_prefix(symbol, "_Z"))
		return __cxa_demangle(symbol, nullptr, nullptr, nullptr);
	if (g_str_has_prefix(symbol, "__GI_"))
		return without_glibc_prefix(symbol + strlen("__GI_"));
	if (g_str_has_prefix(symbol, "__") && procedure > symbol + 2) /* gfortran */
		return g_strdup_printf("%.*s::%s", (int)(procedure - symbol - 2), symbol + 2,
				       procedure + strlen("_MOD_"));
	return nullptr;
}

/* The length of "operator<<" or the like at `at`, whose brackets open nothing; else 0. */
static size_t operator_length(const char *at)
{
	size_t length = strlen("operator");

	if (!g_str_has_prefix(at, "operator"))
		return 0;
	if (g_str_has_prefix(at + length, "()") || g_str_has_prefix(at + length, "[]"))
		return length + 2;
	if (at[length] == ' ')
		return length + strcspn(at + length, "(<");
	return length + strspn(at + length, "<>=-+*/%&|^!~,");
}

/* A class and its member say enough, but std:: tells whose they are. */
static void drop_outer_scopes(GString *name)
{
	const char *last = g_strrstr(name->str, "::");
	const char *cut = last ? g_strrstr_len(name->str, last - name->str, "::") : nullptr;
	gssize keep = g_str_has_prefix(name->str, "std::") ? 5 : 0;

	if (cut && cut + 2 - name->str > keep)
		g_string_erase(name, keep, cut + 2 - name->str - keep);
}

char *names_shorten(const char *name)
{
	GString *out;
	int depth = 0;

	if (!strpbrk(name, "(<") || *name == '[')
		return g_strdup(name);
	out = g_string_new(nullptr);
	for (const char *at = name; *at; at++) {
		size_t length = *at == 'o' ? operator_length(at) : 0;

		if (length) {
			g_string_append_len(out, at, depth ? 0 : (gssize)length);
			at += length - 1;
		} else if (strchr("(<[", *at)) {
			depth++;
		} else if (strchr(")>]", *at)) {
			depth -= depth > 0;
		} else if (depth > 0) {
			at += strcspn(at + 1, "(<[)>]o");
		} else if (*at == ' ' && g_str_has_prefix(at, " const")) {
			at += strlen(" const") - 1;
		} else if (*at == ' ') {
			if (at[1] != '<' && at[1] != '&' && at[1] != '[')
				g_string_truncate(out, 0); /* that was the return type */
		} else if (out->len || *at != ':') {
			g_string_append_c(out, *at);
		}
	}
	g_string_replace(out, "::::", "::", 0); /* around "(anonymous namespace)" */
	g_string_replace(out, "__cxx11::", "", 0);
	drop_outer_scopes(out);
	return g_string_free(out->len ? out : g_string_assign(out, name), false);
}

/* Evens out how GCC's debug information and the demangler spell types. */
static GString *respell(const char *name)
{
	static const char *const changes[][2] = {
		{ "long long unsigned int", "unsigned long long" },
		{ "long unsigned int", "unsigned long" },
		{ "short unsigned int", "unsigned short" },
		{ "long int", "long" },
		{ "short int", "short" },
		{ "const", "" },
		{ " ", "" },
	};
	GString *out = g_string_new(name);

	for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
		g_string_replace(out, changes[i][0], changes[i][1], 0);
	return out;
}

bool names_fit(const char *demangled, const char *debug_name)
{
	g_autoptr(GString) whole = respell(demangled), part = respell(debug_name);

	/* The two have no common spelling for a lambda among a template's arguments. */
	if (strstr(part->str, "<lambda"))
		g_string_truncate(part, strcspn(part->str, "<"));
	return strstr(whole->str, part->str) != nullptr;
}

char *names_strip_clone(const char *symbol)
{
	const char *end = symbol;

	/* GCC names the type of a coroutine's state NAME.Frame, inside the symbol of its body. */
	while (*end && (end == symbol || g_str_has_prefix(end, ".Frame")))
		end += 1 + strcspn(end + 1, ".@");
	return g_strndup(symbol, (size_t)(end - symbol));
}
