/* Reads a compiler's assembly into functions of instructions. */
#include "instrument/assembly/reader.h"

#include <string.h>

static bool is_name_part(char character)
{
	return g_ascii_isalnum(character) || character == '_' || character == '.' ||
	       character == '$' || (unsigned char)character >= 0x80;
}

static const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && (*at == ' ' || *at == '\t' || *at == '\r'))
		at++;
	return at;
}

static const char *skip_string(const char *at, const char *end)
{
	for (at++; at < end && *at != '"' && *at != '\n'; at++)
		at += *at == '\\' && at + 1 < end;
	return at + (at < end && *at == '"');
}

static struct slice take_name(const char *at, const char *end)
{
	struct slice name = { at, at };

	if (at < end && *at == '"')
		name.end = skip_string(at, end);
	else
		while (name.end < end && is_name_part(*name.end))
			name.end++;
	return name;
}

struct slice slice_word(struct slice *rest)
{
	struct slice word = take_name(rest->at, rest->end);

	rest->at = skip_blanks(word.end, rest->end);
	if (rest->at < rest->end && *rest->at == ',')
		rest->at = skip_blanks(rest->at + 1, rest->end);
	return word;
}

const char *reader_string(struct reader *reader, struct slice slice)
{
	return g_string_append_len(g_string_truncate(reader->scratch, 0), slice.at,
				   (gssize)slice_length(slice))
		->str;
}

/* 1: may be defined again and again; 1b is the latest and 1f the next. */
static void number_label(struct reader *reader)
{
	GString *name = reader->scratch;
	char direction = name->str[name->len - 1];
	void *key = GSIZE_TO_POINTER(g_ascii_strtoull(name->str, nullptr, 10));
	unsigned defined = GPOINTER_TO_UINT(g_hash_table_lookup(reader->numbered, key));

	if (g_ascii_isdigit(direction))
		g_hash_table_insert(reader->numbered, key, GUINT_TO_POINTER(++defined));
	g_string_printf(name, "%zu#%u", GPOINTER_TO_SIZE(key), defined + (direction == 'f'));
}

struct symbol *reader_symbol(struct reader *reader, struct slice name)
{
	struct symbol *symbol;

	if (g_ascii_isdigit(*reader_string(reader, name)))
		number_label(reader);
	symbol = g_hash_table_lookup(reader->listing->symbols, reader->scratch->str);
	if (!symbol) {
		symbol = g_new0(struct symbol, 1);
		symbol->name =
			g_string_chunk_insert(reader->listing->strings, reader->scratch->str);
		g_hash_table_insert(reader->listing->symbols, (char *)symbol->name, symbol);
	}
	return symbol;
}

static bool is_numbered_label(struct slice word)
{
	size_t digits = strspn(word.at, "0123456789");

	return digits + 1 == slice_length(word) &&
	       (word.at[digits] == 'b' || word.at[digits] == 'f');
}

struct symbol *reader_next_symbol(struct reader *reader, struct slice *rest)
{
	while (rest->at < rest->end) {
		bool is_other =
			*rest->at == '%' || *rest->at == '@'; /* a register or a relocation */
		struct slice word = take_name(rest->at + (is_other || *rest->at == '$'), rest->end);

		rest->at = MAX(word.end, rest->at + 1);
		if (!is_other && slice_length(word) &&
		    (!g_ascii_isdigit(*word.at) || is_numbered_label(word)))
			return reader_symbol(reader, word);
	}
	return nullptr;
}

/* Takes the next statement off the text, without its comment. */
static struct slice take_statement(struct slice *text)
{
	struct slice statement = { skip_blanks(text->at, text->end), nullptr };
	const char *at = statement.at;

	while ((at += strcspn(at, "\n;#\"")) < text->end && *at == '"')
		at = skip_string(at, text->end);
	statement.end = at = MIN(at, text->end);
	if (at < text->end && *at == '#')
		at += strcspn(at, "\n");
	text->at = MIN(at + 1, text->end);
	return statement;
}

static void routine_free(void *data)
{
	struct routine *routine = data;

	g_slist_free(routine->called.callers);
	g_array_unref(routine->instructions);
	g_ptr_array_unref(routine->labels);
	g_free(routine);
}

/* A function's label inside another function starts that one's cold part, unless it is global:
 * GCC does not close its thunks with .size. */
static void define_label(struct reader *reader, struct symbol *symbol)
{
	struct routine *routine = reader->routine;

	if (symbol->is_function && (!routine || symbol->is_global) && !symbol->routine) {
		routine = reader->routine = symbol->routine = g_new0(struct routine, 1);
		routine->symbol = symbol;
		routine->instructions = g_array_new(false, false, sizeof(struct instruction));
		routine->labels = g_ptr_array_new();
		routine->is_shared_copy = reader->section.in_group;
		g_ptr_array_add(reader->listing->routines, routine);
		reader->first_section = reader->code_section = reader->section.name;
		reader->next = (struct instruction){ .new_part = true };
	} else if (routine && !symbol->owner &&
		   (symbol->is_function || g_str_has_prefix(reader->section.name, ".text") ||
		    reader->section.name == reader->code_section)) {
		symbol->owner = routine;
		symbol->instruction = routine->instructions->len;
		g_ptr_array_add(routine->labels, symbol);
		reader->next.labelled = true;
	}
}

static struct operation operation_of(struct reader *reader, struct slice mnemonic)
{
	struct operation *operation =
		g_hash_table_lookup(reader->operations, reader_string(reader, mnemonic));

	if (!operation) {
		g_autofree char *lower = g_ascii_strdown(reader->scratch->str, -1);
		struct operation found = cpu_operation(lower);

		operation = g_memdup2(&found, sizeof(found));
		g_hash_table_insert(reader->operations, g_strdup(reader->scratch->str), operation);
	}
	return *operation;
}

/* Takes the prefixes and the mnemonic off the front. */
static struct operation take_operation(struct reader *reader, struct slice *rest)
{
	struct operation operation;

	do {
		struct slice word = { rest->at, rest->at };

		while (word.end < rest->end && !g_ascii_isspace(*word.end))
			word.end++;
		operation = operation_of(reader, word);
		rest->at = skip_blanks(word.end, rest->end);
	} while (operation.is_prefix && rest->at < rest->end);
	return operation;
}

static void add_instruction(struct reader *reader, struct slice whole)
{
	struct instruction *next = &reader->next;

	next->start = (uint32_t)(whole.at - reader->listing->text);
	next->end = (uint32_t)(whole.end - reader->listing->text);
	next->new_part |= reader->section.name != reader->code_section;
	next->is_cold = reader->section.name != reader->first_section;
	next->frame_state = reader->frame.state;
	next->frame_on_stack = reader->frame.on_stack;
	next->frame_is_bare =
		!reader->frame.described ||
		(reader->frame.on_stack && reader->frame.offset == CPU_ENTRY_FRAME_BYTES);
	reader->code_section = reader->section.name;
	g_array_append_vals(reader->routine->instructions, next, 1);
	*next = (struct instruction){ .file = next->file,
				      .line = next->line,
				      .glued = next->operation.is_prefix };
}

static void read_instruction(struct reader *reader, struct slice whole)
{
	struct instruction *next = &reader->next;
	struct slice operands = whole;
	bool binds;

	next->operation = take_operation(reader, &operands);
	binds = cpu_binds_next(operands.at, slice_length(operands));
	if (next->operation.flow >= FLOW_BRANCH && next->operation.flow <= FLOW_CALL &&
	    !cpu_is_indirect(operands.at, slice_length(operands))) {
		next->through_table = memchr(operands.at, '@', slice_length(operands)) != nullptr;
		next->operand = (uint32_t)(operands.at - reader->listing->text);
		next->target = reader_next_symbol(reader, &operands);
		if (next->target && next->operation.flow == FLOW_CALL)
			next->target->is_entered = true;
		else if (next->target)
			next->target->jumped_to = true;
	}
	for (struct symbol *symbol; (symbol = reader_next_symbol(reader, &operands));)
		symbol->in_code = true;
	if (reader->routine)
		add_instruction(reader, whole);
	next->glued |= binds;
}

/* Takes the labels off the front, and defines them if `define` is set. Returns the next word. */
static struct slice take_labels(struct reader *reader, struct slice *statement, bool define)
{
	struct slice word;

	while ((word = take_name(statement->at, statement->end)).end < statement->end &&
	       *word.end == ':') {
		if (define && reader->section.kind == SECTION_OTHER)
			define_label(reader, reader_symbol(reader, word));
		statement->at = skip_blanks(word.end + 1, statement->end);
	}
	return word;
}

static void read_statement(struct reader *reader, struct slice statement)
{
	static const char set[] = ".set";
	struct slice word = take_labels(reader, &statement, true);
	struct slice rest = { skip_blanks(word.end, statement.end), statement.end };

	if (statement.at == statement.end)
		return;
	if (rest.at < rest.end && *rest.at == '=')
		reader_directive(reader, (struct slice){ set, set + strlen(set) }, statement);
	else if (*word.at == '.')
		reader_directive(reader, word, rest);
	else
		read_instruction(reader, statement);
}

enum inline_kind { INLINE_EMPTY, INLINE_PLAIN, INLINE_OPAQUE };

/* Plain inline assembly is instructions, labels and jumps to them, like the compiler's own. */
static enum inline_kind judge_inline(struct reader *reader, struct slice text, bool *has_code)
{
	enum inline_kind kind = INLINE_EMPTY;

	while (text.at < text.end) {
		struct slice statement = take_statement(&text),
			     word = take_labels(reader, &statement, false);
		struct operation operation;

		if (statement.at == statement.end)
			continue;
		reader->has_macros |= word_is_among(reader_string(reader, word), ".macro .include");
		if (*word.at == '.' &&
		    word_is_among(reader->scratch->str, ".p2align .balign .align .loc"))
			continue;
		*has_code |= *word.at != '.' || reader->routine;
		operation = take_operation(reader, &statement);
		if (*word.at == '.' || operation.is_near || operation.flow == FLOW_CALL ||
		    reader->has_macros ||
		    (operation.flow == FLOW_JUMP &&
		     cpu_is_indirect(statement.at, slice_length(statement))) ||
		    memchr(word.at, '/', (size_t)(statement.end - word.at)) ||
		    (operation.flow != FLOW_ON && statement.at[0] == '.' &&
		     !is_name_part(statement.at[1])))
			kind = INLINE_OPAQUE;
		kind = MAX(kind, INLINE_PLAIN);
	}
	return kind;
}

static void name_uncounted(struct reader *reader)
{
	struct graph *graph = reader->listing->graph;
	g_autofree char *what =
		!reader->routine ?
			g_strdup("assembly outside any function") :
		reader->next.line ?
			g_strdup_printf("inline assembly at %s:%u",
					(char *)graph->files->pdata[reader->next.file],
					reader->next.line) :
			g_strdup_printf("inline assembly in %s", reader->routine->symbol->name);
	char *kept = g_string_chunk_insert_const(graph->strings, what);

	if (!graph->uncounted->len || graph->uncounted->pdata[graph->uncounted->len - 1] != kept)
		g_ptr_array_add(graph->uncounted, kept);
}

/* Returns false if the text can be read like any other. */
static bool pass_over_inline(struct reader *reader, struct slice text)
{
	bool has_code = false;
	struct slice whole = text;

	if (judge_inline(reader, text, &has_code) != INLINE_OPAQUE && reader->routine)
		return false;
	if (has_code)
		name_uncounted(reader);
	/* Whatever it names, it may jump to. */
	while (text.at < text.end) {
		struct slice statement = take_statement(&text);

		take_labels(reader, &statement, false);
		for (struct symbol *symbol; (symbol = reader_next_symbol(reader, &statement));)
			symbol->is_entered = symbol->in_code = true;
	}
	if (reader->routine) {
		reader->next.operation =
			(struct operation){ .flow = FLOW_UNKNOWN, .is_padding = true };
		add_instruction(reader, whole);
	}
	return true;
}

/* If the line at `at` starts inline assembly, returns where that ends; else null. */
static const char *inline_end(const char *at, const char *end)
{
	const char *close, *found;

	at = skip_blanks(at, end);
	if (*at != '#')
		return nullptr;
	close = text_starts(at, "#APP") ? "#NO_APP" :
		text_starts(at, "# Start of file scope inline asse") ?
					  "# End of file scope inline" :
					  nullptr;
	found = close ? strstr(at, close) : nullptr;
	return found ? found : close ? end : nullptr;
}

bool listing_read(struct listing *listing, const char *text, size_t size_bytes, struct graph *graph,
		  GError **error)
{
	g_autoptr(GString) scratch = g_string_new(nullptr);
	g_autoptr(GHashTable) operations =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GHashTable) files = g_hash_table_new(nullptr, nullptr),
			      numbered = g_hash_table_new(nullptr, nullptr);
	g_autoptr(GArray) sections = g_array_new(false, false, sizeof(struct section));
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
	struct reader reader = { listing,
				 scratch,
				 operations,
				 files,
				 numbered,
				 .pushed_sections = sections,
				 .saved_frames = frames };
	struct slice rest = { text, text + strnlen(text, size_bytes) };

	*listing =
		(struct listing){ text, graph, g_ptr_array_new_with_free_func(routine_free),
				  g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, g_free),
				  g_string_chunk_new(1 << 16) };
	reader.section.name = reader.previous.name =
		g_string_chunk_insert_const(listing->strings, ".text");
	while (rest.at < rest.end && size_bytes <= LISTING_MAX_BYTES && !reader.refusal) {
		const char *end = inline_end(rest.at, rest.end);

		if (end && pass_over_inline(&reader, (struct slice){ rest.at, end }))
			rest.at = end;
		else
			read_statement(&reader, take_statement(&rest));
	}
	if (reader.refusal || rest.at != text + size_bytes)
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "its assembly %s",
			    reader.refusal		   ? reader.refusal :
			    size_bytes > LISTING_MAX_BYTES ? "is larger than 1 GiB" :
							     "is not text");
	return !reader.refusal && rest.at == text + size_bytes;
}

void listing_clear(struct listing *listing)
{
	g_ptr_array_unref(listing->routines);
	g_hash_table_unref(listing->symbols);
	g_string_chunk_free(listing->strings);
}
