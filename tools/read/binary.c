/* An ELF program or library, as a file. */
#include "tools/read/binary.h"

#include "runtime/identity.h"
#include "tools/base/fail.h"
#include "tools/base/files.h"

#include <string.h>
#include <sys/stat.h>

static bool starts_with(GBytes *bytes, const char *magic)
{
	size_t size_bytes;
	const char *data = g_bytes_get_data(bytes, &size_bytes);

	return size_bytes >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

bool binary_is_elf(GBytes *bytes)
{
	return starts_with(bytes, ELFMAG);
}

static bool refuse_other_kind(GBytes *bytes, const char *path, GError **error)
{
	static const char rebuild[] = "build the program for Linux";
	static const char name_program[] = "name the program that was built from it";
	static const struct {
		const char *magic, *kind, *remedy;
	} kinds[] = {
		{ "#!", "a script", "name the program that it starts" },
		{ "\xcf\xfa\xed\xfe", "a Mach-O binary", rebuild },
		{ "\xce\xfa\xed\xfe", "a Mach-O binary", rebuild },
		{ "\xca\xfe\xba\xbe", "a universal Mach-O binary or a Java class", rebuild },
		{ "\xca\xfe\xba\xbf", "a universal Mach-O binary", rebuild },
		{ "MZ", "a Windows program", rebuild },
		{ "!<arch>", "an archive", name_program },
		{ "oncg", "gcov's notes", "name the program that they belong to" },
		{ "adcg", "gcov's counts", "name the program that wrote them" },
		{ RECORDING_MAGIC, "a recording", "name the program that wrote it" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (starts_with(bytes, kinds[i].magic))
			return fail(error, "%s is %s, not an ELF program; %s", path, kinds[i].kind,
				    kinds[i].remedy);
	return fail(error, "%s is %s; name a compiled program or a saved JSON profile", path,
		    g_bytes_get_size(bytes) ? "not an ELF program" : "empty");
}

static const char *machine_name(const GElf_Ehdr *header)
{
	switch (header->e_machine) {
	case EM_386:
	case EM_X86_64:
		return "32-bit x86";
	case EM_ARM:
		return "32-bit Arm";
	case EM_AARCH64:
		return "aarch64";
	case EM_RISCV:
		return "RISC-V";
	case EM_PPC:
	case EM_PPC64:
		return "PowerPC";
	case EM_S390:
		return "s390";
	default:
		return "unknown";
	}
}

static void read_notes(struct binary *binary, const GElf_Phdr *segment)
{
	Elf_Data *data =
		elf_getdata_rawchunk(binary->elf, (int64_t)segment->p_offset, segment->p_filesz,
				     segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
	size_t name_at, contents_at;
	GElf_Nhdr note;

	for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name_at, &contents_at));) {
		const char *name = (const char *)data->d_buf + name_at;

		if (note.n_namesz == sizeof(LINECOST_NOTE_NAME) &&
		    note.n_type == LINECOST_NOTE_TYPE &&
		    memcmp(name, LINECOST_NOTE_NAME, note.n_namesz) == 0) {
			binary->has_runtime = true;
			if (note.n_descsz >= sizeof(struct linecost_note))
				binary->identified = MAX(binary->identified, BY_CONTENTS);
		}
		if (note.n_namesz == sizeof("GNU") && note.n_type == NT_GNU_BUILD_ID &&
		    memcmp(name, "GNU", note.n_namesz) == 0 && binary->identified != BY_BUILD_ID) {
			binary->identified = BY_BUILD_ID;
			memcpy(&binary->id, (const char *)data->d_buf + contents_at,
			       MIN(note.n_descsz, sizeof(binary->id)));
		}
	}
}

/* Returns false if the file lacks some of what its headers promise. */
static bool read_segments(struct binary *binary, const GElf_Ehdr *header)
{
	size_t size_bytes = g_bytes_get_size(binary->bytes);
	GElf_Phdr segment;

	binary->is_static = true;
	for (int i = 0; i < header->e_phnum; i++) {
		if (!gelf_getphdr(binary->elf, i, &segment) ||
		    (segment.p_filesz && (segment.p_offset > size_bytes ||
					  segment.p_filesz > size_bytes - segment.p_offset)))
			return false;
		if (segment.p_type == PT_NOTE)
			read_notes(binary, &segment);
		if (segment.p_type == PT_INTERP)
			binary->is_static = false;
	}
	return header->e_shoff <= size_bytes &&
	       (size_t)header->e_shnum * header->e_shentsize <= size_bytes - header->e_shoff;
}

static bool read_headers(struct binary *binary, const char *path, GError **error)
{
	size_t size_bytes;
	const void *data = g_bytes_get_data(binary->bytes, &size_bytes);
	GElf_Ehdr header;

	if (!binary_is_elf(binary->bytes))
		return refuse_other_kind(binary->bytes, path, error);
	elf_version(EV_CURRENT);
	binary->elf = elf_memory((char *)data, size_bytes);
	if (!gelf_getehdr(binary->elf, &header))
		return fail(error, "%s is cut short or damaged; build or copy it again", path);
	if (header.e_machine != EM_X86_64 || gelf_getclass(binary->elf) != ELFCLASS64)
		return fail(error,
			    "%s is for another architecture (%s), and linecost supports x86-64 "
			    "only; build it for x86-64",
			    path, machine_name(&header));
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return fail(error, "%s is %s; name the linked program", path,
			    header.e_type == ET_CORE ? "a core dump" : "an object file");
	return read_segments(binary, &header) ||
	       fail(error, "%s is cut short or damaged; build or copy it again", path);
}

struct binary *binary_open(const char *path, GError **error)
{
	g_autoptr(Binary) binary = g_new0(struct binary, 1);
	struct stat status = {};

	binary->bytes = files_read(path, error);
	if (!binary->bytes || !read_headers(binary, path, error))
		return nullptr;
	binary->path = files_canonical(path);
	binary->name = files_base_name(binary->path);
	stat(path, &status);
	binary->modified_ns = files_modified_ns(&status);
	if (binary->identified == BY_STATUS && !binary_is_library(binary))
		binary->identified = BY_CONTENTS;
	if (binary->identified == BY_CONTENTS)
		binary->id = identity_of_contents(g_bytes_get_data(binary->bytes, nullptr),
						  g_bytes_get_size(binary->bytes));
	if (binary->identified == BY_STATUS)
		binary->id =
			identity_of_status((uint64_t)status.st_size, (uint64_t)binary->modified_ns);
	return g_steal_pointer(&binary);
}

void binary_free(struct binary *binary)
{
	elf_end(binary->elf);
	g_clear_pointer(&binary->bytes, g_bytes_unref);
	g_free(binary->path);
	g_free(binary);
}

static Elf_Scn *next_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	section = elf_nextscn(elf, section);
	return section && gelf_getshdr(section, header) ? section : nullptr;
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = nullptr;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	while ((section = next_section(elf, section, header)))
		if (g_strcmp0(elf_strptr(elf, names, header->sh_name), name) == 0)
			break;
	return section;
}

const uint8_t *binary_bytes_at(const struct binary *binary, uint64_t address, size_t *size_bytes)
{
	const uint8_t *data = g_bytes_get_data(binary->bytes, nullptr);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
			*size_bytes = segment.p_filesz - (address - segment.p_vaddr);
			return data + segment.p_offset + (address - segment.p_vaddr);
		}
	}
	*size_bytes = 0;
	return nullptr;
}

const char *binary_debug_trouble(const struct binary *binary)
{
	enum { ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which glibc has from 2.37 on */
	GElf_Shdr header;
	GElf_Chdr compression;

	if (!gelf_getchdr(binary_section(binary, ".debug_info", &header), &compression) ||
	    compression.ch_type != ZSTD)
		return nullptr;
	return "debug information is compressed with zstd, which this system's libelf cannot read. "
	       "Link with -gz=zlib, or use objcopy --decompress-debug-sections.";
}

/* Strings may follow other constants with no terminator in between. */
static const char *path_start(const char *first, const char *end)
{
	const char *start = end;

	while (start > first && (unsigned char)start[-1] >= ' ')
		start--;
	for (const char *at = start; at < end; at++) {
		g_autofree char *folder = *at == '/' ? g_path_get_dirname(at) : nullptr;

		if (folder && (at == start || g_file_test(folder, G_FILE_TEST_IS_DIR)))
			return at;
	}
	return memchr(start, '/', (size_t)(end - start));
}

GPtrArray *binary_gcda_paths(const struct binary *binary)
{
	static const char suffix[] = ".gcda";
	GPtrArray *paths = g_ptr_array_new();
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(binary_section(binary, ".rodata", &header), nullptr);
	const char *first = data ? data->d_buf : nullptr, *at = first;

	/* Every coverage library reads this variable; a program without one has no counters. */
	if (!first || !memmem(first, data->d_size, "GCOV_PREFIX", strlen("GCOV_PREFIX")))
		return paths;
	while ((at = memmem(at, data->d_size - (size_t)(at - first), suffix, sizeof(suffix)))) {
		const char *path = path_start(first, at);

		if (path && !strchr(path, '%'))
			g_ptr_array_add(paths, (char *)path);
		at += sizeof(suffix);
	}
	return paths;
}

uint64_t binary_dynamic_value(const struct binary *binary, int64_t tag)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(binary_section(binary, ".dynamic", &header), nullptr);
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	return 0;
}

bool binary_is_library(const struct binary *binary)
{
	GElf_Ehdr header;

	return gelf_getehdr(binary->elf, &header) && header.e_type == ET_DYN &&
	       !(binary_dynamic_value(binary, DT_FLAGS_1) & DF_1_PIE) &&
	       (binary->is_static || binary_dynamic_value(binary, DT_SONAME));
}

GPtrArray *binary_libraries(const struct binary *binary)
{
	GPtrArray *names = g_ptr_array_new();
	GElf_Shdr header = {};
	Elf_Data *data = elf_getdata(binary_section(binary, ".dynamic", &header), nullptr);
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
		char *name = entry.d_tag == DT_NEEDED ?
				     elf_strptr(binary->elf, header.sh_link, entry.d_un.d_val) :
				     nullptr;

		if (name)
			g_ptr_array_add(names, name);
	}
	return names;
}

static void add_imports(const struct binary *binary, Elf_Data *relocations, size_t symbol_section,
			GHashTable *imports)
{
	Elf_Scn *table = elf_getscn(binary->elf, symbol_section);
	Elf_Data *symbols = elf_getdata(table, nullptr);
	GElf_Shdr header;
	GElf_Rela relocation;
	GElf_Sym symbol;

	if (!gelf_getshdr(table, &header))
		return;
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		uint64_t type = GELF_R_TYPE(relocation.r_info);

		if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
		    gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
			g_hash_table_insert(
				imports, GSIZE_TO_POINTER(relocation.r_offset),
				elf_strptr(binary->elf, header.sh_link, symbol.st_name));
	}
}

GHashTable *binary_imports(const struct binary *binary)
{
	GHashTable *imports = g_hash_table_new(nullptr, nullptr);
	GElf_Shdr header;

	for (Elf_Scn *section = nullptr; (section = next_section(binary->elf, section, &header));)
		if (header.sh_type == SHT_RELA)
			add_imports(binary, elf_getdata(section, nullptr), header.sh_link, imports);
	return imports;
}
