/* Says what lies at addresses of a binary.
 *
 * Looking addresses up one by one would search a unit's tree for each. Instead each table is
 * walked once, and every range in it is looked up among the sorted addresses.
 */
#include "tools/read/debug.h"

#include "tools/profile/border.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <string.h>

enum { MAX_NESTING = 512 };

struct debug {
	Dwfl *session;
	Dwfl_Module *module;
	GPtrArray *scopes;
};

struct debug *debug_open(const char *path)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = dwfl_build_id_find_elf,
						  .find_debuginfo = dwfl_standard_find_debuginfo,
						  .section_address = dwfl_offline_section_address };
	struct debug *debug = g_new0(struct debug, 1);

	debug->scopes = g_ptr_array_new_with_free_func(g_free);
	debug->session = dwfl_begin(&callbacks);
	debug->module = dwfl_report_elf(debug->session, path, path, -1, 0, true);
	dwfl_report_end(debug->session, nullptr, nullptr);
	if (!debug->module)
		g_clear_pointer(&debug, debug_free);
	return debug;
}

void debug_free(struct debug *debug)
{
	dwfl_end(debug->session);
	g_ptr_array_unref(debug->scopes);
	g_free(debug);
}

static Dwarf *get_dwarf(struct debug *debug)
{
	Dwarf_Addr bias;

	return dwfl_module_getdwarf(debug->module, &bias);
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* Starts from a null *unit, and returns false after the last. GCC's own libraries are passed over,
 * so that they are known by their symbols whether or not they came with debug information. */
static bool next_unit(struct debug *debug, Dwarf_CU **unit, Dwarf_Die *die)
{
	Dwarf *dwarf = get_dwarf(debug);

	while (dwarf && dwarf_get_units(dwarf, *unit, unit, nullptr, nullptr, die, nullptr) == 0)
		if (!border_is_toolchain(string_of(die, DW_AT_comp_dir)))
			return true;
	return false;
}

bool debug_has_lines(struct debug *debug)
{
	return next_unit(debug, &(Dwarf_CU *){}, &(Dwarf_Die){});
}

const char *debug_section(struct debug *debug, const char *name, size_t *size_bytes)
{
	GElf_Shdr header;
	Elf_Scn *section = get_dwarf(debug) ?
				   elf_section(dwarf_getelf(get_dwarf(debug)), name, &header) :
				   nullptr;
	Elf_Data *data;

	if (section && header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0)
		return nullptr;
	data = elf_getdata(section, nullptr);
	*size_bytes = data ? data->d_size : 0;
	return data ? data->d_buf : nullptr;
}

int sites_compare(const void *left, const void *right)
{
	uint64_t a = ((const struct site *)left)->address,
		 b = ((const struct site *)right)->address;

	return (a > b) - (a < b);
}

struct site *sites_from(struct site *sites, size_t count, uint64_t address)
{
	while (count) {
		size_t half = count / 2;

		if (sites[half].address < address) {
			sites += half + 1;
			count -= half + 1;
		} else {
			count = half;
		}
	}
	return sites;
}

/* Of a function's aliases, prefer the one that users know: write, not __GI___libc_write. */
static bool is_plainer(const char *name, const char *other)
{
	size_t underscores = strspn(name, "_"), others = strspn(other, "_");

	if (g_str_has_prefix(name, "_Z") && g_str_has_prefix(other, "_Z"))
		return strcmp(name, other) > 0; /* C2 and D2, as gcov has them */
	return underscores != others ? underscores < others : strlen(name) < strlen(other);
}

void debug_find_symbols(struct debug *debug, struct site *sites, size_t count)
{
	int symbols = count ? dwfl_module_getsymtab(debug->module) : 0;

	for (int i = 1; i < symbols; i++) {
		GElf_Addr start;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(debug->module, i, &symbol, &start,
							   nullptr, nullptr, nullptr);

		if (!name || !*name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
			continue;
		for (struct site *site = sites_from(sites, count, start);
		     site < sites + count && site->address - start < symbol.st_size; site++)
			if (!site->symbol || is_plainer(name, site->symbol))
				site->symbol = name;
	}
}

/* One compilation unit, and the sites that lie in it. */
struct unit_walk {
	struct debug *debug;
	Dwarf_Die die;
	const char *directory;
	struct site *sites;
	size_t count;
	size_t unplaced;
	bool everywhere; /* look for functions inside types and other functions too */
};

/* An inherited attribute numbers its files as its own unit does, which differs under LTO. */
static struct position position_of(Dwarf_Die *die, unsigned file_name, unsigned line_name)
{
	struct position position = {};
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	Dwarf_Files *files;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, line_name, &attribute), &number) == 0)
		position.line = (uint32_t)number;
	if (dwarf_formudata(dwarf_attr_integrate(die, file_name, &attribute), &number) == 0 &&
	    dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr,
			 nullptr) &&
	    dwarf_getsrcfiles(&unit, &files, nullptr) == 0) {
		position.path = dwarf_filesrc(files, number, nullptr, nullptr);
		position.directory = string_of(&unit, DW_AT_comp_dir);
	}
	return position;
}

static bool follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target) != nullptr;
}

/* GCC gives members of local classes no symbol, and lambdas no position; `this` leads to both. */
static void describe_member(struct scope *scope, Dwarf_Die *die)
{
	Dwarf_Die type;

	if (!follow(die, DW_AT_object_pointer, &type) || !follow(&type, DW_AT_type, &type) ||
	    dwarf_peel_type(&type, &type) != 0 || !follow(&type, DW_AT_type, &type) ||
	    dwarf_peel_type(&type, &type) != 0)
		return;
	scope->owner = string_of(&type, DW_AT_name);
	scope->is_lambda =
		!scope->owner && scope->name && g_str_has_prefix(scope->name, "operator()");
	if (!scope->declared.path)
		scope->declared = position_of(&type, DW_AT_decl_file, DW_AT_decl_line);
}

static bool is_fortran_program(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Word convention = 0;

	dwarf_formudata(dwarf_attr_integrate(die, DW_AT_calling_convention, &attribute),
			&convention);
	return convention == DW_CC_program;
}

static struct scope *new_scope(struct unit_walk *walk, Dwarf_Die *die, const struct scope *outer)
{
	struct scope *scope = g_new0(struct scope, 1);

	g_ptr_array_add(walk->debug->scopes, scope);
	scope->outer = outer;
	scope->name = string_of(die, DW_AT_name);
	scope->symbol = string_of(die, DW_AT_linkage_name);
	if (!scope->symbol)
		scope->symbol = string_of(die, DW_AT_MIPS_linkage_name);
	if (!scope->symbol && is_fortran_program(die))
		scope->symbol = "MAIN__";
	scope->declared = position_of(die, DW_AT_decl_file, DW_AT_decl_line);
	if (!scope->symbol || !scope->declared.path)
		describe_member(scope, die);
	if (outer)
		scope->called = position_of(die, DW_AT_call_file, DW_AT_call_line);
	return scope;
}

/* Moves the sites that lie in the function from `outer` into a new scope, and returns that. */
static struct scope *claim_sites(struct unit_walk *walk, Dwarf_Die *die, const struct scope *outer)
{
	struct scope *scope = nullptr;
	Dwarf_Addr base, low, high;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;) {
		/* Linkers move the functions that they discard to address 0 or 1. */
		for (struct site *site = sites_from(walk->sites, walk->count, low);
		     low > 1 && site < walk->sites + walk->count && site->address < high; site++) {
			if (site->scope != outer)
				continue;
			if (!scope)
				scope = new_scope(walk, die, outer);
			site->scope = scope;
			walk->unplaced -= !outer && walk->unplaced;
		}
	}
	return scope;
}

static void walk_children(struct unit_walk *walk, Dwarf_Die *parent, const struct scope *outer,
			  int depth)
{
	Dwarf_Die die;

	if (depth > MAX_NESTING || dwarf_child(parent, &die) != 0)
		return;
	do {
		int tag = dwarf_tag(&die);
		const struct scope *inner = nullptr;

		if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && outer))
			inner = claim_sites(walk, &die, tag == DW_TAG_subprogram ? nullptr : outer);
		if (inner)
			walk_children(walk, &die, inner, depth + 1);
		else if (tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
			 tag == DW_TAG_module)
			walk_children(walk, &die, outer, depth + 1);
		else if (walk->everywhere && tag != DW_TAG_inlined_subroutine)
			walk_children(walk, &die, nullptr, depth + 1);
	} while ((outer || walk->unplaced) && dwarf_siblingof(&die, &die) == 0);
}

/* Returns the number of rows that start at or before `address`. */
static size_t rows_up_to(Dwarf_Lines *rows, size_t count, uint64_t address)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;
		Dwarf_Addr start = 0;

		dwarf_lineaddr(dwarf_onesrcline(rows, middle), &start);
		if (start <= address)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* clang gives line 0 to code of several lines at once; the line before it is the best guess. */
static void find_line(struct unit_walk *walk, Dwarf_Lines *rows, size_t count, struct site *site)
{
	enum { MAX_ROWS_BACK = 16 };
	size_t after = rows_up_to(rows, count, site->address);

	site->position = site->scope->declared;
	for (size_t back = 1; back <= MIN(after, MAX_ROWS_BACK); back++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, after - back);
		const char *path = dwarf_linesrc(row, nullptr, nullptr);
		bool ends = false;
		int line = 0;

		dwarf_lineendsequence(row, &ends);
		dwarf_lineno(row, &line);
		if (!ends && line > 0 && (back == 1 || g_strcmp0(path, site->position.path) == 0)) {
			site->position = (struct position){ walk->directory, path, (uint32_t)line };
			return;
		}
	}
}

/* Narrows the walk to the unit's own sites, and returns false if it has none. */
static bool find_unit_sites(struct unit_walk *walk)
{
	struct site *first = nullptr, *last = nullptr, *end = walk->sites + walk->count;
	Dwarf_Addr base, low, high;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(&walk->die, at, &base, &low, &high)) > 0;) {
		for (struct site *site = sites_from(walk->sites, walk->count, low);
		     low > 1 && site < end && site->address < high; site++) {
			if (site->scope)
				continue;
			first = first ? MIN(first, site) : site;
			last = last ? MAX(last, site) : site;
			walk->unplaced++;
		}
	}
	walk->sites = first;
	walk->count = first ? (size_t)(last - first) + 1 : 0;
	return first != nullptr;
}

static void walk_unit(struct unit_walk *walk, Dwarf_CU *unit)
{
	Dwarf_Die split = {}, *top = &walk->die;
	Dwarf_Lines *rows = nullptr;
	size_t row_count = 0;
	uint8_t type = 0;

	dwarf_cu_info(unit, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
	if (type == DW_UT_skeleton && split.cu)
		top = &split;
	walk->directory = string_of(&walk->die, DW_AT_comp_dir);
	walk_children(walk, top, nullptr, 0);
	walk->everywhere = true;
	if (walk->unplaced)
		walk_children(walk, top, nullptr, 0);
	dwarf_getsrclines(&walk->die, &rows, &row_count);
	for (struct site *site = walk->sites; site < walk->sites + walk->count; site++) {
		/* Assembly, or split DWARF whose other half is gone: lines but no functions. */
		if (!site->scope && dwarf_haspc(&walk->die, site->address) == 1) {
			site->scope = g_new0(struct scope, 1);
			g_ptr_array_add(walk->debug->scopes, (void *)site->scope);
		}
		if (site->scope && !site->position.path)
			find_line(walk, rows, row_count, site);
	}
}

void debug_find_lines(struct debug *debug, struct site *sites, size_t count)
{
	Dwarf_CU *unit = nullptr;
	Dwarf_Die die;

	while (count && next_unit(debug, &unit, &die)) {
		struct unit_walk walk = {
			.debug = debug, .die = die, .sites = sites, .count = count
		};

		if (find_unit_sites(&walk))
			walk_unit(&walk, unit);
	}
}

GArray *debug_list_files(struct debug *debug)
{
	GArray *list = g_array_new(false, false, sizeof(struct position));
	Dwarf_CU *unit = nullptr;
	Dwarf_Die die;

	while (next_unit(debug, &unit, &die)) {
		Dwarf_Files *files;
		size_t count;

		if (dwarf_getsrcfiles(&die, &files, &count) != 0)
			continue;
		for (size_t i = 0; i < count; i++) {
			struct position file = { string_of(&die, DW_AT_comp_dir),
						 dwarf_filesrc(files, i, nullptr, nullptr), 0 };

			if (file.path)
				g_array_append_val(list, file);
		}
	}
	return list;
}
