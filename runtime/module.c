/* Which loaded file an address belongs to, found without the loader's locks. */
#include "module.h"

#include "identity.h"
#include "recording.h"
#include "sys.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Weak, so that toolchains with an older libc of their own can link against the runtime. */
#pragma weak _dl_find_object

enum { PATH_BYTES = 4096 };

static struct module program, vdso;
static char program_path[PATH_BYTES];

/* Returns the contents of the first such note, or null. */
static const uint8_t *find_note(const struct image *image, const char *name, uint32_t type,
				size_t *size_bytes)
{
	size_t name_bytes = bytes_length(name) + 1;

	for (const ElfW(Phdr) *at = image->headers; at < image->headers + image->count; at++) {
		const uint8_t *notes = (const uint8_t *)(image->bias + at->p_vaddr);
		size_t unit = at->p_align == 8 ? 8 : 4, offset = 0;

		while (at->p_type == PT_NOTE && offset + sizeof(ElfW(Nhdr)) <= at->p_memsz) {
			const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + offset);
			size_t contents = ROUND_UP(offset + sizeof(*note) + note->n_namesz, unit);

			offset = ROUND_UP(contents + note->n_descsz, unit);
			if (offset <= at->p_memsz && note->n_type == type &&
			    note->n_namesz == name_bytes &&
			    bytes_equal(note + 1, name, name_bytes)) {
				*size_bytes = note->n_descsz;
				return notes + contents;
			}
		}
	}
	return nullptr;
}

static uintptr_t follow(const int32_t *offset)
{
	return (uintptr_t)offset + (uintptr_t)(intptr_t)*offset;
}

/* Returns null if the file has no note of ours, or one that ends before `wanted_bytes`. */
static const struct linecost_note *find_own_note(const struct image *image, size_t wanted_bytes)
{
	size_t size_bytes = 0;
	const void *note = find_note(image, LINECOST_NOTE_NAME, LINECOST_NOTE_TYPE, &size_bytes);

	return size_bytes >= wanted_bytes ? note : nullptr;
}

bool image_counters(const struct image *image, struct image_counters *counters)
{
	const struct linecost_note *note =
		find_own_note(image, offsetof(struct linecost_note, identity));

	if (!note)
		return false;
	*counters =
		(struct image_counters){ follow(&note->counters_start), follow(&note->counters_end),
					 (bool *)follow(&note->anchor) };
	return true;
}

static void find_path(const struct image *image, char *path)
{
	struct text text = { .data = path, .size_bytes = PATH_BYTES };
	const char *name = image->name;

	if (!*name) {
		if (!*program_path &&
		    sys(readlinkat, AT_FDCWD, "/proc/self/exe", program_path, PATH_BYTES - 1) < 0)
			text_add(&TEXT_IN(program_path), (const char *)getauxval(AT_EXECFN));
		name = program_path;
	}
	if (*name != '/' && *name != '[' && sys(getcwd, path, PATH_BYTES) > 0) {
		text.length = bytes_length(path);
		text_add(&text, "/");
	}
	text_add(&text, name);
}

/* Other libraries have no room for one, and would be read anew by each thread's signal handler. */
static struct linecost_identity *find_identity(const struct image *image)
{
	static struct linecost_identity of_program;
	const struct linecost_note *note = find_own_note(image, sizeof(*note));

	if (!*image->name)
		return &of_program;
	return note ? (struct linecost_identity *)follow(&note->identity) : nullptr;
}

/* From the file, since in memory the loader and a debugger change it. Threads that race here all
 * write the same bytes. */
static void identify_contents(struct linecost_identity *identity, const char *path)
{
	long fd = sys(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), size_bytes, file;

	if (fd < 0)
		return;
	size_bytes = sys(lseek, fd, 0, SEEK_END);
	file = sys(mmap, 0, size_bytes, PROT_READ, MAP_PRIVATE, fd, 0);
	sys(close, fd);
	if (file < 0)
		return;
	identity->id = identity_of_contents((const uint8_t *)file, (size_t)size_bytes);
	store(&identity->is_known, true);
	sys(munmap, file, size_bytes);
}

/* Returns where the file holds its identity, or null. */
static const uint8_t *identify(const struct image *image, char *path, struct recording_id *id)
{
	struct linecost_identity *identity = find_identity(image);
	struct stat status = {};
	size_t size_bytes = 0;
	const uint8_t *build_id = find_note(image, "GNU", NT_GNU_BUILD_ID, &size_bytes);

	find_path(image, path);
	if (build_id) {
		*id = (struct recording_id){};
		bytes_copy(id, build_id, size_bytes < sizeof(*id) ? size_bytes : sizeof(*id));
		return build_id;
	}
	if (identity && !load(&identity->is_known))
		identify_contents(identity, path);
	if (identity && load(&identity->is_known)) {
		*id = identity->id;
		return identity->id.bytes;
	}
	sys(newfstatat, AT_FDCWD, path, &status, 0);
	*id = identity_of_status((uint64_t)status.st_size,
				 (uint64_t)status.st_mtim.tv_sec * NS_PER_S +
					 (uint64_t)status.st_mtim.tv_nsec);
	return nullptr;
}

struct recording_id image_identify(const struct image *image, char path[static PATH_BYTES])
{
	struct recording_id id;

	identify(image, path, &id);
	return id;
}

static const ElfW(Phdr) * find_segment(const struct image *image, uint32_t type, uintptr_t inside)
{
	for (const ElfW(Phdr) *at = image->headers; at < image->headers + image->count; at++)
		if (at->p_type == type &&
		    (!inside || inside - image->bias - at->p_vaddr < at->p_memsz))
			return at;
	return nullptr;
}

static bool has_file_name(const char *path, const char *prefix)
{
	const char *name = path;

	for (; *path; path++)
		if (*path == '/')
			name = path + 1;
	return bytes_equal(name, prefix, bytes_length(prefix));
}

static void describe(struct module *module, const struct image *image, char *path)
{
	const ElfW(Phdr) *table = find_segment(image, PT_GNU_EH_FRAME, 0), *around = nullptr;

	*module = (struct module){ .start = UINTPTR_MAX, .image = *image };
	for (const ElfW(Phdr) *at = image->headers; at < image->headers + image->count; at++) {
		if (at->p_type != PT_LOAD)
			continue;
		if (module->start == UINTPTR_MAX)
			module->start = image->bias + at->p_vaddr;
		module->end = image->bias + at->p_vaddr + at->p_memsz;
	}
	if (table)
		around = find_segment(image, PT_LOAD, image->bias + table->p_vaddr);
	if (around)
		eh_frame_from_header(&module->frames, image->bias + table->p_vaddr,
				     image->bias + around->p_vaddr, around->p_memsz);
	module->id_in_memory = identify(image, path, &module->id);
	module->is_openmp = has_file_name(path, "libgomp.") || has_file_name(path, "libomp.");
	module->number = arena_module(&recording, &module->id, path);
}

static bool image_at(struct image *image, uintptr_t start, uintptr_t bias, const char *name)
{
	const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)start;

	if (!sys_readable(start) || !bytes_equal(header->e_ident, ELFMAG, SELFMAG) ||
	    !sys_readable(start + header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr))))
		return false;
	*image = (struct image){ (const ElfW(Phdr) *)(start + header->e_phoff), header->e_phnum,
				 bias, name };
	return true;
}

/* GCC links static programs without a search table, so only the file says where .eh_frame is. */
static void find_frames_in_file(struct module *module, const char *path)
{
	static const char wanted[] = ".eh_frame";
	long fd = sys(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	ElfW(Ehdr) header = {};
	ElfW(Shdr) names = {}, section = {};

	if (fd < 0)
		return;
	sys(pread64, fd, &header, sizeof(header), 0);
	sys(pread64, fd, &names, sizeof(names), header.e_shoff + header.e_shstrndx * sizeof(names));
	for (size_t i = 0; i < header.e_shnum; i++) {
		char name[sizeof(wanted)] = "";

		sys(pread64, fd, &section, sizeof(section), header.e_shoff + i * sizeof(section));
		sys(pread64, fd, name, sizeof(name), names.sh_offset + section.sh_name);
		if (bytes_equal(name, wanted, sizeof(wanted)) && section.sh_flags & SHF_ALLOC) {
			eh_frame_from_section(&module->frames, module->image.bias + section.sh_addr,
					      section.sh_size);
			break;
		}
	}
	sys(close, fd);
}

void module_start(const struct image *image)
{
	static char path[PATH_BYTES];
	uintptr_t vdso_start = getauxval(AT_SYSINFO_EHDR);
	struct image vdso_image;

	describe(&program, image, path);
	if (!program.frames.size_bytes)
		find_frames_in_file(&program, path);
	if (image_at(&vdso_image, vdso_start, vdso_start, "[vdso]"))
		describe(&vdso, &vdso_image, path);
}

static int number_image(struct dl_phdr_info *info, size_t, void *address)
{
	static char path[PATH_BYTES];
	struct image image = image_from_loader(info);
	struct recording_id id;

	if (!find_segment(&image, PT_LOAD, (uintptr_t)address))
		return 0;
	id = image_identify(&image, path);
	return (int)arena_module(&recording, &id, path);
}

uint32_t module_number_at(uintptr_t address)
{
	return (uint32_t)dl_iterate_phdr(number_image, (void *)address);
}

static bool holds(const struct module *module, uintptr_t address)
{
	return address >= module->start && address < module->end;
}

bool module_is_program(uintptr_t address)
{
	return holds(&program, address);
}

static uint64_t hash_layout(const struct image *image)
{
	return bytes_hash(0, image->headers, image->count * sizeof(*image->headers));
}

/* The identity's address can be read only once the layout is known to be the same. */
static bool is_same_file(const struct module *module, uintptr_t bias, uint64_t name_hash)
{
	return module->image.bias == bias && module->name_hash == name_hash &&
	       module->layout_hash == hash_layout(&module->image) &&
	       (!module->id_in_memory || bytes_equal(module->id_in_memory, &module->id, 8));
}

const struct module *module_find(struct module_cache *cache, uintptr_t address)
{
	struct dl_find_object found;
	const struct link_map *map;
	struct module *module;
	struct image image;
	uint64_t name_hash;

	if (holds(&program, address))
		return &program;
	if (holds(&vdso, address))
		return &vdso;
	if (!_dl_find_object || _dl_find_object((void *)address, &found) != 0)
		return nullptr;
	map = found.dlfo_link_map;
	if (!map) /* being unloaded */
		return nullptr;
	name_hash = bytes_hash(0, map->l_name, bytes_length(map->l_name));
	for (module = cache->entries; module < cache->entries + LENGTH(cache->entries); module++)
		if (holds(module, address) && is_same_file(module, map->l_addr, name_hash))
			return module;
	/* For a file with gaps, glibc may give the start of one segment only. */
	if (!image_at(&image, (uintptr_t)found.dlfo_map_start, map->l_addr, map->l_name) &&
	    !image_at(&image, map->l_addr, map->l_addr, map->l_name))
		return nullptr;
	module = &cache->entries[cache->next++ % LENGTH(cache->entries)];
	describe(module, &image, cache->path);
	module->name_hash = name_hash;
	module->layout_hash = hash_layout(&image);
	return module;
}
