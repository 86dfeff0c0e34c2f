/* Splits preprocessed C into tokens. */
#include "instrument/source/lex.h"

#include "instrument/quoted.h"

#include <string.h>

static const struct spellings {
	enum keyword keyword;
	const char *spellings;
} keywords[] = {
	{ KEY_TYPE,
	  "void char short int long float double signed __signed __signed__ unsigned _Bool "
	  "_Complex __complex __complex__ _Imaginary __int128 __auto_type _Float16 __fp16 "
	  "__bf16 _Decimal32 _Decimal64 _Decimal128" },
	{ KEY_QUALIFIER,
	  "const __const __const__ __restrict __restrict__ __seg_fs __seg_gs _Nonnull "
	  "_Nullable _Null_unspecified" },
	{ KEY_VOLATILE, "volatile __volatile __volatile__" },
	{ KEY_ATOMIC, "_Atomic" },
	{ KEY_TYPEOF, "__typeof __typeof__ __typeof_unqual __typeof_unqual__ _BitInt _ExtInt" },
	{ KEY_STRUCT, "struct union" },
	{ KEY_ENUM, "enum" },
	{ KEY_ATTRIBUTE, "__attribute __attribute__ __declspec" },
	{ KEY_ALIGNAS, "_Alignas" },
	{ KEY_TYPEDEF, "typedef" },
	{ KEY_STATIC, "static __thread _Thread_local" },
	{ KEY_EXTERN, "extern" },
	{ KEY_INLINE, "__inline __inline__" },
	{ KEY_NORETURN, "_Noreturn" },
	{ KEY_STORAGE, "auto register" },
	{ KEY_ASM, "__asm __asm__" },
	{ KEY_BREAK, "break" },
	{ KEY_CASE, "case" },
	{ KEY_CONTINUE, "continue" },
	{ KEY_DEFAULT, "default" },
	{ KEY_DEFER, "_Defer" },
	{ KEY_DO, "do" },
	{ KEY_ELSE, "else" },
	{ KEY_FOR, "for" },
	{ KEY_GOTO, "goto" },
	{ KEY_IF, "if" },
	{ KEY_LABEL, "__label__" },
	{ KEY_RETURN, "return" },
	{ KEY_STATIC_ASSERT, "_Static_assert" },
	{ KEY_SWITCH, "switch" },
	{ KEY_WHILE, "while" },
	{ KEY_EXTENSION, "__extension__ __real __real__ __imag __imag__" },
	{ KEY_SIZEOF, "sizeof _Alignof __alignof __alignof__ _Countof _Maxof _Minof" },
	{ KEY_UNEVALUATED, "__builtin_constant_p __builtin_types_compatible_p __builtin_offsetof "
			   "__builtin_object_size __builtin_dynamic_object_size "
			   "__builtin_classify_type __builtin_has_attribute" },
	{ KEY_CHOICE, "_Generic __builtin_choose_expr __builtin_tgmath __builtin_assume" },
	{ KEY_EXPECT, "__builtin_expect __builtin_expect_with_probability" },
};

/* Keywords for some compilers or versions of C only. */
static const struct spellings optional_keywords[] = {
	{ KEY_TYPE,
	  "bool _Float32 _Float64 _Float128 _Float32x _Float64x __float80 __float128 "
	  "__int128_t __uint128_t __builtin_va_list __builtin_ms_va_list __builtin_sysv_va_list" },
	{ KEY_TYPEOF, "typeof_unqual" },
	{ KEY_ALIGNAS, "alignas" },
	{ KEY_STATIC, "thread_local" },
	{ KEY_CONSTEXPR, "constexpr" },
	{ KEY_STATIC_ASSERT, "static_assert" },
	{ KEY_SIZEOF, "alignof" },
};

static unsigned name_hash(const void *key)
{
	const struct name *name = key;
	unsigned hash = 5381;

	for (uint32_t i = 0; i < name->length; i++)
		hash = hash * 33 + (unsigned char)name->text[i];
	return hash;
}

static gboolean name_equal(const void *left, const void *right)
{
	const struct name *a = left, *b = right;

	return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

struct name *tokens_name(struct tokens *tokens, const char *text, size_t length)
{
	struct name like = { .text = text, .length = (uint32_t)length };
	struct name *name = g_hash_table_lookup(tokens->names, &like);

	if (!name) {
		like.text = g_string_chunk_insert_len(tokens->strings, text, (gssize)length);
		name = g_memdup2(&like, sizeof(like));
		g_hash_table_add(tokens->names, name);
	}
	return name;
}

static void add_keywords(struct tokens *tokens, enum keyword keyword, const char *spellings,
			 bool optional)
{
	for (size_t length; (length = strcspn(spellings, " "));
	     spellings += strspn(spellings, " ")) {
		struct name *name = tokens_name(tokens, spellings, length);

		name->keyword = keyword;
		name->optional = optional;
		spellings += length;
	}
}

static void add_dialect(struct tokens *tokens, const char *dialect)
{
	bool gnu = !dialect || g_str_has_prefix(dialect, "gnu");
	bool c89 = dialect && (g_str_has_suffix(dialect, "89") || g_str_has_suffix(dialect, "90") ||
			       g_str_has_suffix(dialect, "199409"));
	bool c23 = dialect &&
		   (strstr(dialect, "c2") || strstr(dialect, "gnu2") || strstr(dialect, ":2024"));

	for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
		add_keywords(tokens, keywords[i].keyword, keywords[i].spellings, false);
	for (size_t i = 0; i < G_N_ELEMENTS(optional_keywords); i++)
		add_keywords(tokens, optional_keywords[i].keyword, optional_keywords[i].spellings,
			     true);
	add_keywords(tokens, KEY_ASM, gnu ? "asm" : "", false);
	add_keywords(tokens, KEY_TYPEOF, gnu || c23 ? "typeof" : "", false);
	add_keywords(tokens, KEY_INLINE, gnu || !c89 ? "inline" : "", false);
	add_keywords(tokens, KEY_QUALIFIER, c89 ? "" : "restrict", false);
}

struct lexer {
	struct tokens *tokens;
	const char *at, *end;
	uint32_t file, line;
	GHashTable *file_numbers;
	GArray *open; /* brackets, by index */
};

static bool is_name_part(char character)
{
	return g_ascii_isalnum(character) || character == '_' || character == '$' ||
	       character == '\\' || (unsigned char)character >= 0x80;
}

static const char *skip_quoted(const char *at, const char *end)
{
	char quote = *at++;

	while (at < end && *at != quote && *at != '\n')
		at += *at == '\\' && at + 1 < end ? 2 : 1;
	return at + (at < end && *at == quote);
}

/* R"x(...)x", from its first quote. */
static const char *skip_raw(const char *at, const char *end)
{
	enum { MAX_DELIMITER = 16 };
	const char *open = memchr(at, '(', (size_t)MIN(end - at, MAX_DELIMITER + 2)), *close;
	g_autofree char *ending =
		open ? g_strdup_printf(")%.*s\"", (int)(open - at - 1), at + 1) : nullptr;

	if (!open)
		return skip_quoted(at, end);
	close = memmem(open, (size_t)(end - open), ending, strlen(ending));
	return close ? close + strlen(ending) : end;
}

static void advance_over_lines(struct lexer *lexer, const char *to)
{
	for (; lexer->at < to; lexer->at++)
		lexer->line += *lexer->at == '\n';
}

static const char *skip_number(const char *at, const char *end)
{
	for (at++; at < end; at++)
		if (!is_name_part(*at) && *at != '.' &&
		    !((*at == '+' || *at == '-') && strchr("eEpP", at[-1])) &&
		    !(*at == '\'' && at + 1 < end && g_ascii_isalnum(at[1])))
			break;
	return at;
}

static void source_file_free(void *data)
{
	g_free(((struct source_file *)data)->path);
	g_free(data);
}

/* `# 12 "a.c" 1 3`. A macro from a system header sets flag 3 in the user's file too, so only the
 * marker that first names a file says what kind it is. */
static void read_marker(struct lexer *lexer, const char *at, const char *end)
{
	const char *quote = memchr(at, '"', (size_t)(end - at)), *flags;
	g_autofree char *spelling = nullptr;
	void *number;

	lexer->line = (uint32_t)g_ascii_strtoull(at, nullptr, 10) - 1;
	if (!quote)
		return;
	flags = skip_quoted(quote, end);
	spelling = g_strndup(quote + 1, (size_t)MAX(flags - quote - 2, 0));
	if (!g_hash_table_lookup_extended(lexer->file_numbers, spelling, nullptr, &number)) {
		struct source_file file = { quoted_unescape(spelling),
					    memchr(flags, '3', (size_t)(end - flags)) };

		number = GUINT_TO_POINTER(lexer->tokens->files->len);
		g_ptr_array_add(lexer->tokens->files, g_memdup2(&file, sizeof(file)));
		g_hash_table_insert(lexer->file_numbers, g_steal_pointer(&spelling), number);
	}
	lexer->file = GPOINTER_TO_UINT(number);
}

static const char *const naming[] = { "omp", "acc", "weak", nullptr };
static const char *const bound_to_statement[] = { "omp",	"acc",		"GCC ivdep",
						  "GCC unroll", "GCC novector", "clang loop",
						  "unroll",	"nounroll",	nullptr };

static bool is_pragma(const char *at, const char *end, const char *const *kinds)
{
	g_autofree char *line =
		at < end && *at == 'p' ? g_strndup(at, (size_t)MIN(end - at, 64)) : nullptr;

	if (!line || !g_str_has_prefix(line, "pragma"))
		return false;
	while (*kinds && !g_str_has_prefix(g_strchug(line + strlen("pragma")), *kinds))
		kinds++;
	return *kinds;
}

static void note_pragma_names(struct lexer *lexer, const char *at, const char *end)
{
	for (const char *start = at; at <= end; at++) {
		if (at < end && is_name_part(*at))
			continue;
		if (at > start)
			tokens_name(lexer->tokens, start, (size_t)(at - start))->in_pragma = true;
		start = at + 1;
	}
}

/* Returns TOKEN_END for a line that the parser need not see. */
static enum token_kind read_directive(struct lexer *lexer)
{
	const char *end = memchr(lexer->at, '\n', (size_t)(lexer->end - lexer->at)),
		   *at = lexer->at + 1;

	/* GCC writes #embed's data over continued lines. */
	while (end && end[-1] == '\\')
		end = memchr(end + 1, '\n', (size_t)(lexer->end - end - 1));
	end = end ? end : lexer->end;
	advance_over_lines(lexer, end);
	while (at < end && *at == ' ')
		at++;
	if (end - at > 5 && memcmp(at, "line ", 5) == 0)
		at += 5;
	if (at < end && g_ascii_isdigit(*at) && end < lexer->end)
		read_marker(lexer, at, end);
	if (is_pragma(at, end, naming))
		note_pragma_names(lexer, at, end);
	return is_pragma(at, end, bound_to_statement) ? TOKEN_PRAGMA : TOKEN_END;
}

static enum token_kind read_punctuator(struct lexer *lexer)
{
	static const struct {
		char text[4];
		enum token_kind kind;
	} longer[] = {
		{ "->", TOKEN_MEMBER }, { "==", TOKEN_EQUAL },	 { "!=", TOKEN_UNEQUAL },
		{ "&&", TOKEN_AND },	{ "||", TOKEN_OR },	 { "++", TOKEN_STEP },
		{ "--", TOKEN_STEP },	{ "<<=", TOKEN_ASSIGN }, { ">>=", TOKEN_ASSIGN },
		{ "<=", TOKEN_OTHER },	{ ">=", TOKEN_OTHER },	 { "<<", TOKEN_OTHER },
		{ ">>", TOKEN_OTHER },	{ "...", TOKEN_OTHER },	 { "<%", '{' },
		{ "%>", '}' },		{ "<:", '[' },		 { ":>", ']' },
	};
	char first = *lexer->at++;
	size_t left = (size_t)(lexer->end - lexer->at);

	if (strchr("(),;[]{}?~", first))
		return first ? (enum token_kind)first : TOKEN_OTHER;
	for (size_t i = 0; i < G_N_ELEMENTS(longer); i++) {
		size_t more = longer[i].text[2] ? 2 : 1;

		if (longer[i].text[0] == first && more <= left &&
		    memcmp(lexer->at, longer[i].text + 1, more) == 0) {
			lexer->at += more;
			return longer[i].kind;
		}
	}
	if (left && *lexer->at == '=' && strchr("+-*/%&|^", first)) {
		lexer->at++;
		return TOKEN_ASSIGN;
	}
	return first == '=' ? TOKEN_ASSIGN : first == '.' ? TOKEN_MEMBER : (enum token_kind)first;
}

/* -C keeps comments. */
static bool skip_comment(struct lexer *lexer)
{
	const char *at = lexer->at, *close = at[1] == '*' ? "*/" : "\n", *end;

	if (at[1] != '*' && at[1] != '/')
		return false;
	end = memmem(at + 2, (size_t)(lexer->end - at - 2), close, strlen(close));
	advance_over_lines(lexer, !end ? lexer->end : at[1] == '*' ? end + 2 : end);
	return true;
}

static bool is_raw_prefix(const char *start, const char *end)
{
	return end > start && end[-1] == 'R' &&
	       (end - start == 1 || (end - start <= 3 && strchr("LuU", *start)));
}

static void read_token(struct lexer *lexer, struct token *token)
{
	const char *start = lexer->at;
	bool more = start + 1 < lexer->end;

	if (g_ascii_isdigit(*start) || (*start == '.' && more && g_ascii_isdigit(start[1]))) {
		lexer->at = skip_number(start, lexer->end);
		token->kind = TOKEN_NUMBER;
		return;
	}
	while (lexer->at < lexer->end && is_name_part(*lexer->at))
		lexer->at++;
	if (lexer->at < lexer->end && *lexer->at == '"' && is_raw_prefix(start, lexer->at)) {
		token->kind = TOKEN_STRING;
		advance_over_lines(lexer, skip_raw(lexer->at, lexer->end));
	} else if (lexer->at < lexer->end && (*lexer->at == '"' || *lexer->at == '\'') &&
		   (lexer->at == start || (lexer->at - start <= 2 && strchr("LuU", *start)))) {
		token->kind = *lexer->at == '"' ? TOKEN_STRING : TOKEN_NUMBER;
		lexer->at = skip_quoted(lexer->at, lexer->end);
	} else if (lexer->at > start) {
		token->kind = TOKEN_NAME;
		token->name = tokens_name(lexer->tokens, start, (size_t)(lexer->at - start));
	} else if (*start == '#') {
		token->kind = read_directive(lexer);
	} else if (*start != '/' || !more || !skip_comment(lexer)) {
		token->kind = read_punctuator(lexer);
	}
}

static bool match_bracket(struct lexer *lexer, const struct token *token)
{
	GArray *list = lexer->tokens->list;
	struct token *opener;
	uint32_t index;

	if (is_opener(token))
		g_array_append_val(lexer->open, list->len);
	if (token->kind != ')' && token->kind != ']' && token->kind != '}')
		return true;
	if (lexer->open->len == 0)
		return false;
	index = g_array_index(lexer->open, uint32_t, --lexer->open->len);
	opener = &g_array_index(list, struct token, index);
	opener->partner = list->len - index;
	return token->kind == opener->kind + (opener->kind == '(' ? 1 : 2);
}

bool tokens_fail(const struct tokens *tokens, const struct token *at, const char *what,
		 GError **error)
{
	const struct source_file *file = tokens->files->pdata[at->file];

	g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s:%u: %s", file->path, at->line,
		    what);
	return false;
}

bool tokens_init(struct tokens *tokens, const char *text, size_t size_bytes, const char *dialect,
		 GError **error)
{
	g_autoptr(GHashTable) file_numbers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
	g_autoptr(GArray) open = g_array_new(false, false, sizeof(uint32_t));
	struct lexer lexer = { tokens, text, text + size_bytes, 0, 1, file_numbers, open };
	struct source_file unnamed = { g_strdup("<stdin>"), false };
	struct token token = {};

	*tokens = (struct tokens){ text, g_array_new(false, false, sizeof(token)),
				   g_ptr_array_new_with_free_func(source_file_free),
				   g_hash_table_new_full(name_hash, name_equal, g_free, nullptr),
				   g_string_chunk_new(1 << 16) };
	g_ptr_array_add(tokens->files, g_memdup2(&unnamed, sizeof(unnamed)));
	if (size_bytes > LEX_MAX_BYTES)
		return tokens_fail(tokens, &token, "it is larger than 1 GiB once preprocessed",
				   error);
	add_dialect(tokens, dialect);
	for (int i = 0; i < LEX_PADDING; i++)
		g_array_append_val(tokens->list, token);
	while (lexer.at < lexer.end) {
		if ((unsigned char)*lexer.at <= ' ') {
			lexer.line += *lexer.at++ == '\n';
			continue;
		}
		token = (struct token){ .start = (uint32_t)(lexer.at - text),
					.line = lexer.line,
					.file = lexer.file };
		read_token(&lexer, &token);
		token.end = (uint32_t)(lexer.at - text);
		if (!match_bracket(&lexer, &token))
			return tokens_fail(tokens, &token, "a bracket closes nothing", error);
		if (token.kind != TOKEN_END)
			g_array_append_val(tokens->list, token);
	}
	token = (struct token){ nullptr,    (uint32_t)size_bytes, (uint32_t)size_bytes,
				lexer.line, lexer.file,		  TOKEN_END,
				0 };
	for (int i = 0; i < LEX_PADDING; i++)
		g_array_append_val(tokens->list, token);
	return open->len == 0 || tokens_fail(tokens, &token, "a bracket is never closed", error);
}

void tokens_clear(struct tokens *tokens)
{
	g_array_unref(tokens->list);
	g_ptr_array_unref(tokens->files);
	g_hash_table_unref(tokens->names);
	g_string_chunk_free(tokens->strings);
}
