/* Reads the directives that matter: sections, lines, unwind tables, and data that names labels. */
#include "instrument/assembly/reader.h"

#include "instrument/quoted.h"

#include <stdlib.h>
#include <string.h>

static long number_in(struct reader *reader, struct slice word)
{
	return strtol(reader_string(reader, word), nullptr, 0);
}

static void enter_section(struct reader *reader, struct slice name, struct slice rest)
{
	static const char *const ignored[] = { ".debug",       ".eh_frame",
					       ".note",	       ".llvm",
					       ".stack_sizes", "__patchable_function_entries",
					       "__mcount_loc" };
	/* clang tells sections of one name apart by a number. */
	const char *unique = memmem(rest.at, slice_length(rest), ",unique,", strlen(",unique,"));
	struct slice identity = { name.at, unique ? rest.end : name.end };
	struct section section = { g_string_chunk_insert_const(reader->listing->strings,
							       reader_string(reader, identity)),
				   SECTION_OTHER,
				   memmem(rest.at, slice_length(rest), "comdat", 6) != nullptr };
	const char *bare = section.name + (*section.name == '"');

	for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
		if (g_str_has_prefix(bare, ignored[i]))
			section.kind = SECTION_IGNORED;
	if (g_str_has_prefix(bare, ".gcc_except_table"))
		section.kind = SECTION_EXCEPTIONS;
	/* The linker matches such prologues, and __morestack steps over the ret after its call. */
	if (g_str_has_prefix(bare, ".note.GNU-split-stack"))
		reader->refusal = "was made with -fsplit-stack";
	reader->previous = reader->section;
	reader->section = section;
}

static bool read_section(struct reader *reader, const char *name, struct slice whole,
			 struct slice rest)
{
	struct section before = reader->section;
	GArray *pushed = reader->pushed_sections;

	if (word_is_among(name, ".text .data .bss")) {
		enter_section(reader, whole, rest);
	} else if (word_is_among(name, ".section .pushsection")) {
		struct slice section = { rest.at, rest.at };

		if (name[1] == 'p')
			g_array_append_val(pushed, before);
		while (section.end < rest.end && !strchr(", \t", *section.end))
			section.end++;
		enter_section(reader, section, rest);
	} else if (strcmp(name, ".popsection") == 0 && pushed->len) {
		reader->section = g_array_index(pushed, struct section, --pushed->len);
	} else if (strcmp(name, ".previous") == 0) {
		reader->section = reader->previous;
		reader->previous = before;
	} else {
		return false;
	}
	return true;
}

static char *unquote(struct slice word)
{
	g_autofree char *inner = slice_length(word) >= 2 && *word.at == '"' ?
					 g_strndup(word.at + 1, slice_length(word) - 2) :
					 nullptr;

	return inner ? quoted_unescape(inner) : nullptr;
}

/* .file 1 "a.c", or .file 1 "folder" "a.c" */
static void read_file(struct reader *reader, struct slice rest)
{
	long number = g_ascii_isdigit(*rest.at) ? number_in(reader, slice_word(&rest)) : -1;
	g_autofree char *first = unquote(slice_word(&rest)), *second = unquote(slice_word(&rest));
	g_autofree char *path = first && second && *second != '/' ?
					g_build_filename(first, second, nullptr) :
					g_strdup(second ? second : first);

	if (number >= 0 && path)
		g_hash_table_insert(reader->files, GSIZE_TO_POINTER(number),
				    GUINT_TO_POINTER(graph_file(reader->listing->graph, path) + 1));
}

static void read_location(struct reader *reader, struct slice rest)
{
	uint32_t file = GPOINTER_TO_UINT(g_hash_table_lookup(
		reader->files, GSIZE_TO_POINTER(number_in(reader, slice_word(&rest)))));

	reader->next.file = file ? file - 1 : 0;
	reader->next.line = file ? (uint32_t)number_in(reader, slice_word(&rest)) : 0;
	reader->next.new_line = true;
}

static void read_frame(struct reader *reader, const char *name, struct slice rest)
{
	struct frame *frame = &reader->frame;
	GArray *saved = reader->saved_frames;

	if (strcmp(name, "startproc") == 0 || strcmp(name, "endproc") == 0) {
		*frame = (struct frame){ *name == 's', *name == 's', CPU_ENTRY_FRAME_BYTES, 0 };
	} else if (strcmp(name, "def_cfa") == 0 || strcmp(name, "def_cfa_register") == 0) {
		frame->on_stack = cpu_is_stack_pointer(rest.at);
		rest.at += *rest.at == '%';
		slice_word(&rest);
		if (rest.at < rest.end)
			frame->offset = number_in(reader, rest);
	} else if (strcmp(name, "def_cfa_offset") == 0) {
		frame->offset = number_in(reader, rest);
	} else if (strcmp(name, "adjust_cfa_offset") == 0) {
		frame->offset = (long)((unsigned long)frame->offset +
				       (unsigned long)number_in(reader, rest));
	} else if (strcmp(name, "remember_state") == 0) {
		g_array_append_vals(saved, frame, 1);
	} else if (strcmp(name, "restore_state") == 0 && saved->len) {
		*frame = g_array_index(saved, struct frame, --saved->len);
	} else if (strcmp(name, "escape") == 0 && number_in(reader, rest) == 0x0f) {
		frame->on_stack = false; /* DW_CFA_def_cfa_expression */
	}
	if (!g_str_has_suffix(name, "_state"))
		frame->state = ++reader->frame_states;
}

/* A call site's entry is its start, its length and its landing pad: START-BASE, END-START,
 * PAD-BASE. */
static void read_exception_entry(struct reader *reader, struct slice rest)
{
	struct symbol *left = reader_next_symbol(reader, &rest),
		      *right = reader_next_symbol(reader, &rest);

	if (right && reader->range_end) {
		left->is_entered = true;
		left = nullptr;
	}
	reader->range_end = right && right == reader->range_start ? left : nullptr;
	reader->range_start = right ? left : nullptr;
}

static void read_data(struct reader *reader, struct slice rest)
{
	if (reader->section.kind == SECTION_EXCEPTIONS) {
		read_exception_entry(reader, rest);
		return;
	}
	for (struct symbol *symbol; (symbol = reader_next_symbol(reader, &rest));)
		symbol->in_data = true;
	/* Among instructions, it is a prefix. */
	reader->next.glued |= reader->section.name == reader->code_section;
}

void reader_directive(struct reader *reader, struct slice whole, struct slice rest)
{
	char name[32] = "";

	/* Most of a file is debug information, in which only a change of section matters. */
	if (reader->section.kind == SECTION_IGNORED && !strchr("stdpbw", whole.at[1]) &&
	    whole.at[1] != 'g')
		return;
	memcpy(name, whole.at, MIN(slice_length(whole), sizeof(name) - 1));
	if (strcmp(name, ".loc") == 0) {
		read_location(reader, rest);
	} else if (g_str_has_prefix(name, ".cfi_")) {
		read_frame(reader, name + strlen(".cfi_"), rest);
	} else if (word_is_among(name, ".byte .long .quad .uleb128 .sleb128 .value .short .word "
				       ".int .4byte .8byte")) {
		if (reader->section.kind != SECTION_IGNORED)
			read_data(reader, rest);
	} else if (read_section(reader, name, whole, rest)) {
		return;
	} else if (strcmp(name, ".file") == 0) {
		read_file(reader, rest);
	} else if (strcmp(name, ".type") == 0) {
		reader_symbol(reader, slice_word(&rest))->is_function =
			memmem(rest.at, slice_length(rest), "function", strlen("function")) !=
			nullptr;
	} else if (strcmp(name, ".size") == 0) {
		if (reader->routine &&
		    reader_symbol(reader, slice_word(&rest)) == reader->routine->symbol)
			reader->routine = nullptr;
	} else if (word_is_among(name, ".globl .global .weak .set .equ .weakref .symver")) {
		for (struct symbol *symbol; (symbol = reader_next_symbol(reader, &rest));) {
			symbol->is_global = true;
			symbol->is_weak |= name[1] == 'w';
		}
	}
	if (strcmp(name, ".intel_syntax") == 0)
		reader->refusal = "is in Intel's syntax";
}
