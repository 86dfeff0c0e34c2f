/* Turns what debug information says about an address into frames of the profile. */
#include "tools/read/frames.h"

#include "tools/profile/names.h"
#include "tools/read/code.h"

#include <string.h>

/* Two files may share a key. */
static void *declared_key(const struct file *file, uint32_t line)
{
	return GSIZE_TO_POINTER((uintptr_t)file + line);
}

void frames_init(struct frames *frames, struct reading *reading)
{
	*frames = (struct frames){
		reading, g_hash_table_new(nullptr, nullptr), g_hash_table_new(nullptr, nullptr),
		g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_slist_free)
	};
	EACH(function, function, reading->profile->all_functions) {
		void *key = declared_key(function->file, function->line);
		GSList *list = g_hash_table_lookup(frames->declared, key);

		g_hash_table_steal(frames->declared, key);
		g_hash_table_insert(frames->declared, key, g_slist_prepend(list, function));
	}
}

void frames_clear(struct frames *frames)
{
	g_hash_table_unref(frames->functions);
	g_hash_table_unref(frames->files);
	g_hash_table_unref(frames->declared);
}

const char *module_import(struct module *module, uint64_t slot)
{
	if (slot && !module->imports)
		module->imports = binary_imports(module->binary);
	return slot ? g_hash_table_lookup(module->imports, GSIZE_TO_POINTER(slot)) : nullptr;
}

static struct file *file_of(struct frames *frames, const struct module *module,
			    const struct position *position)
{
	/* Units may share a string for a relative path, and mean different files by it. */
	void *key =
		GSIZE_TO_POINTER((uintptr_t)position->path * 31 + (uintptr_t)position->directory);
	struct reading *reading = frames->reading;
	struct file *file = position->path ? g_hash_table_lookup(frames->files, key) : nullptr;

	if (file || !position->path)
		return file;
	file = locator_source(&reading->locator, reading->profile, position->directory,
			      position->path, nullptr, module->binary->modified_ns);
	/* The second kind is a static library's that came with debug information. */
	if (!file->counted && !file->timed &&
	    (!module->is_user ||
	     (module->has_counts && !module->spans && file->state == SOURCE_MISSING)))
		file->foreign = true;
	file->timed = true;
	g_hash_table_insert(frames->files, key, file);
	return file;
}

/* A bare "operator()" or "size" would make one function of all that a file has. */
static char *with_owner(const struct scope *scope)
{
	return scope->owner ? g_strconcat(scope->owner, "::", scope->name, nullptr) :
			      g_strdup(scope->name);
}

/* DWARF may have no linkage name, or that of another variant of a constructor, where the counts
 * have the true one. The place of the definition and the name then tell, if only one fits. */
static struct function *find_counted(const struct frames *frames, struct file *file, uint32_t line,
				     const struct scope *scope, const char *symbol)
{
	g_autofree char *demangled = names_demangle(symbol);
	g_autofree char *name = symbol == scope->name ? with_owner(scope) : g_strdup(symbol);
	struct function *found = nullptr;

	for (GSList *at = g_hash_table_lookup(frames->declared, declared_key(file, line)); at;
	     at = at->next) {
		struct function *function = at->data;

		if (function->file != file)
			continue;
		if (demangled && strcmp(function->name, demangled) == 0)
			return function;
		if (demangled || !names_fit(function->name, name))
			continue;
		if (found)
			return nullptr;
		found = function;
	}
	return found;
}

/* Lambdas and overloads that have no symbol are told apart by their lines. */
static char *make_up_symbol(struct profile *profile, struct file *file, uint32_t line,
			    const struct scope *scope)
{
	g_autofree char *name = with_owner(scope);
	const struct function *namesake =
		file ? profile_find_function(profile, file, name) : nullptr;

	if (scope->is_lambda)
		return g_strdup_printf("{lambda:%u}", line);
	return namesake && namesake->line != line && scope->declared.path ?
		       g_strdup_printf("%s:%u", name, line) :
		       g_steal_pointer(&name);
}

static struct function *function_of(struct frames *frames, const struct module *module,
				    const struct site *site, const struct scope *scope,
				    const struct position *position)
{
	struct function *function = g_hash_table_lookup(frames->functions, scope);
	struct profile *profile = frames->reading->profile;
	const struct position *declared = scope->declared.path ? &scope->declared : position;
	g_autofree char *own_symbol = nullptr;
	const char *symbol = scope->symbol ? scope->symbol : scope->name;
	struct file *file;

	if (function)
		return function;
	if (!scope->outer && site->symbol && (!symbol || g_str_has_prefix(site->symbol, "_Z")))
		symbol = own_symbol = names_strip_clone(site->symbol);
	if (!symbol)
		symbol = "[unknown]";
	file = file_of(frames, module, declared);
	function = file ? profile_find_function(profile, file, symbol) : nullptr;
	if (!function || function->figures.runs == UNKNOWN)
		function = find_counted(frames, file, declared->line, scope, symbol);
	if (!function) {
		if (symbol == scope->name)
			symbol = own_symbol = make_up_symbol(profile, file, declared->line, scope);
		function = profile_function(profile, module->name, file, symbol);
		if (!function->line)
			function->line = function->end_line = declared->line;
		function->foreign = true;
	}
	g_hash_table_insert(frames->functions, (void *)scope, function);
	return function;
}

struct stack frames_describe(struct frames *frames, const struct module *module,
			     const struct site *site, const struct scope *scope,
			     const struct position *position)
{
	struct stack frame = { .inlined = scope->outer != nullptr };

	frame.function = function_of(frames, module, site, scope, position);
	frame.file = file_of(frames, module, position);
	frame.line = frame.file ? position->line : 0;
	/* GCC can leave an instruction of a header's function outside that function's scope. */
	if (frame.file && frame.function->file &&
	    frame.file->foreign != frame.function->file->foreign) {
		frame.file = frame.function->file;
		frame.line = frame.function->line;
	}
	if (frame.file == frame.function->file && frame.function->figures.runs == UNKNOWN)
		frame.function->end_line = MAX(frame.function->end_line, frame.line);
	return frame;
}

static struct stack *push_scope(struct frames *frames, struct stack *caller,
				const struct module *module, const struct site *site,
				const struct scope *scope, const struct position *position)
{
	struct stack frame;

	if (scope->outer)
		caller = push_scope(frames, caller, module, site, scope->outer, &scope->called);
	frame = frames_describe(frames, module, site, scope, position);
	frame.caller = caller;
	return profile_stack(frames->reading->profile, &frame);
}

/* Without -g the counts still know a function's file, if its name is its own. */
static struct function *counted_by_symbol(struct frames *frames, const char *symbol)
{
	struct profile *profile = frames->reading->profile;
	struct function *found =
		g_hash_table_lookup(frames->functions, profile_string(profile, symbol));

	if (found)
		return found;
	EACH(file, file, profile->all_files) {
		struct function *function = profile_find_function(profile, file, symbol);

		if (function && found)
			return nullptr;
		found = function ? function : found;
	}
	g_hash_table_insert(frames->functions, (char *)profile_string(profile, symbol), found);
	return found;
}

/* The compilers add these to start and save gcov's counters, and give them a line of the user's. */
static bool serves_gcov(const char *symbol)
{
	return symbol &&
	       (g_str_has_prefix(symbol, "_sub_I_") || g_str_has_prefix(symbol, "_sub_D_") ||
		g_str_has_prefix(symbol, "__llvm_gcov_"));
}

struct function *frames_function_by_symbol(struct frames *frames, struct module *module,
					   const struct site *site, const char *called_as)
{
	bool only_symbols = module->is_user && !module->has_lines && site->symbol;
	struct function *function = nullptr;
	g_autofree char *name = nullptr;

	if (!site->symbol && module->binary && !called_as)
		called_as = module_import(module, code_stub_slot(module->binary, site->address));
	if (called_as && !only_symbols)
		name = g_strdup(called_as);
	else
		name = site->symbol ?
			       names_strip_clone(site->symbol) :
			       g_strdup_printf(*module->name == '[' ? "%s" : "[%s]", module->name);
	if (only_symbols && module->has_counts)
		function = counted_by_symbol(frames, name);
	if (!function) {
		function = profile_function(frames->reading->profile, module->name, nullptr, name);
		function->foreign =
			!only_symbols || strcmp(name, "_start") == 0 || serves_gcov(name);
	}
	return function;
}

struct stack *frames_push(struct frames *frames, struct stack *caller, struct module *module,
			  const struct site *site, const char *called_as)
{
	struct profile *profile = frames->reading->profile;
	struct stack frame = { .caller = caller };

	if (module && site->scope && !serves_gcov(site->symbol))
		return push_scope(frames, caller, module, site, site->scope, &site->position);
	if (module) {
		frame.function = frames_function_by_symbol(frames, module, site, called_as);
	} else {
		frame.function = profile_function(profile, "[unknown]", nullptr, "[unknown]");
		frame.function->foreign = true;
	}
	return profile_stack(profile, &frame);
}
