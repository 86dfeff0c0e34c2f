/* The border between the user's code and the rest, and the rules that move it. */
#include "tools/profile/border.h"

#include "tools/base/files.h"
#include "tools/profile/names.h"

#include <fnmatch.h>
#include <string.h>

struct rule {
	char *pattern;
	char *path_patterns[4];
	bool include, matched;
};

static void rule_clear(void *data)
{
	struct rule *rule = data;

	g_free(rule->pattern);
	for (size_t i = 0; i < G_N_ELEMENTS(rule->path_patterns); i++)
		g_free(rule->path_patterns[i]);
}

void border_add(struct border *border, const char *pattern, bool include)
{
	char *path =
		*pattern == '.' || *pattern == '/' ? files_canonical(pattern) : g_strdup(pattern);
	struct rule rule = { .pattern = g_strdup(pattern), .include = include };

	if (strlen(path) > 1 && g_str_has_suffix(path, "/"))
		path[strlen(path) - 1] = '\0';
	rule.path_patterns[0] = path;
	rule.path_patterns[1] = g_strconcat(path, "/*", nullptr);
	rule.path_patterns[2] = g_strconcat("*/", path, nullptr);
	rule.path_patterns[3] = g_strconcat("*/", path, "/*", nullptr);
	if (!border->rules) {
		border->rules = g_array_new(false, false, sizeof(rule));
		g_array_set_clear_func(border->rules, rule_clear);
	}
	g_array_append_val(border->rules, rule);
}

void border_clear(struct border *border)
{
	g_clear_pointer(&border->rules, g_array_unref);
}

#define EACH_RULE(rule, border)                                                                    \
	for (struct rule *rule = (border)->rules ? (struct rule *)(border)->rules->data : nullptr; \
	     rule && rule < (struct rule *)(border)->rules->data + (border)->rules->len; rule++)

bool border_widens(const struct border *border)
{
	EACH_RULE(rule, border)
		if (rule->include)
			return true;
	return false;
}

bool border_is_system(const char *path)
{
	/* Unanchored, to take in sysroots and compilers that are installed elsewhere. */
	static const char *const folders[] = { "/usr/include/", "/usr/local/include/", "/lib/gcc/",
					       "/lib/clang/", "/include/c++/" };

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
		if (strstr(path, folders[i]))
			return true;
	return *files_base_name(path) == '<' && g_str_has_suffix(path, ">") &&
	       !g_str_has_suffix(path, "<stdin>"); /* <built-in> and the like */
}

bool border_is_toolchain(const char *directory)
{
	/* GCC builds each in a folder of its name, inside one that is named after the target. */
	return directory && fnmatch("*/x86_64-*/"
				    "@(libgcc|libstdc++-v3|libgfortran|libgomp|libquadmath|"
				    "libatomic|libsanitizer)",
				    directory, FNM_EXTMATCH | FNM_LEADING_DIR) == 0;
}

bool border_is_system_library(const char *path)
{
	return g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/lib");
}

static bool matches_file(const struct rule *rule, const struct file *file)
{
	for (size_t i = 0; file && i < G_N_ELEMENTS(rule->path_patterns); i++)
		if (fnmatch(rule->path_patterns[i], file->path, 0) == 0)
			return true;
	return false;
}

static bool matches_names(const struct rule *rule, const char *name, const char *symbol,
			  const char *module)
{
	g_autofree char *brief = names_shorten(name);

	return strcmp(rule->pattern, name) == 0 || fnmatch(rule->pattern, brief, 0) == 0 ||
	       fnmatch(rule->pattern, symbol, 0) == 0 || fnmatch(rule->pattern, module, 0) == 0;
}

bool border_includes_symbol(const struct border *border, const char *symbol, const char *module)
{
	g_autofree char *name = names_demangle(symbol);

	EACH_RULE(rule, border)
		if (rule->include && matches_names(rule, name ? name : symbol, symbol, module))
			return true;
	return false;
}

static bool decide(const struct border *border, const struct file *file,
		   const struct function *function)
{
	bool is_user = file ? !file->foreign : !function->foreign;

	if (function && function->excluded)
		is_user = false;
	EACH_RULE(rule, border) {
		if (matches_file(rule, file) ||
		    (function &&
		     matches_names(rule, function->name, function->symbol, function->module))) {
			is_user = rule->include;
			rule->matched = true;
		}
	}
	return is_user;
}

bool border_holds_file(const struct border *border, const struct file *file)
{
	return decide(border, file, nullptr);
}

bool border_holds_function(const struct border *border, const struct function *function)
{
	return decide(border, function->file, function);
}

void border_draw(const struct border *border, struct profile *profile)
{
	EACH(function, function, profile->all_functions)
		function->is_user = border_holds_function(border, function);
	EACH(file, file, profile->all_files)
		decide(border, file, nullptr);
	EACH_RULE(rule, border)
		if (!rule->matched)
			profile_hint(profile,
				     "--%s '%s' matches no file, function or library here.",
				     rule->include ? "include" : "exclude", rule->pattern);
}
