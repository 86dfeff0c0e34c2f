/* Reads declarations, to learn what each name means and to find functions' bodies. */
#include "instrument/source/parser.h"

#include <string.h>

struct declaration {
	bool is_typedef, is_static, is_extern, is_inline, is_volatile, has_type;
	bool is_constexpr, is_auto, has_cleanup;
	bool may_be_function; /* by its typedef or typeof */
	bool never_returns, is_pure, is_weak, is_naked, is_kept;
	/* From the declarator: */
	Token name;
	Token parameters; /* their bracket, if it declares a function */
	bool is_variable_array;
};

static bool opens_attribute(Token at)
{
	return keyword_of(at) == KEY_ATTRIBUTE || (at->kind == '[' && at[1].kind == '[');
}

static Token after_attribute(Token at)
{
	return after(at->kind == '[' ? at : at + 1);
}

/* Attributes may be spelled with two underscores on each side. */
static bool is_word(Token at, const char *words)
{
	const char *text = at->kind == TOKEN_NAME ? at->name->text : "";
	size_t length = strlen(text);

	if (length > 4 && g_str_has_prefix(text, "__") && g_str_has_suffix(text, "__")) {
		text += 2;
		length -= 4;
	}
	for (size_t size; (size = strcspn(words, " ")); words += size + (words[size] == ' '))
		if (size == length && memcmp(words, text, length) == 0)
			return true;
	return false;
}

Token skip_attributes(Token at, bool *fallthrough)
{
	for (; opens_attribute(at); at = after_attribute(at))
		for (Token word = at; fallthrough && word < after_attribute(at); word++)
			*fallthrough |= is_word(word, "fallthrough");
	return at;
}

static bool is_in_system_header(const struct parser *parser, Token at)
{
	return ((const struct source_file *)parser->unit->tokens.files->pdata[at->file])->is_system;
}

/* The compiler would make one call serve for a thousand, and counts would depend on -O. */
static void drop_purity(struct parser *parser, Token word)
{
	Token first = word[-1].kind == ':' && word[-2].kind == ':' ? word - 3 : word;

	for (Token at = first; at <= word; at++)
		insert(parser, mark_before(parser, at), "", at->end - at->start);
}

static void keep_function_named(struct parser *parser, Token string)
{
	struct tokens *tokens = &parser->unit->tokens;
	struct callee *callee = parser_callee(parser,
					      tokens_name(tokens, tokens->text + string->start + 1,
							  MAX(string->end - string->start, 2) - 2),
					      false);

	callee->escapes = callee->is_root = true;
}

static Token read_attributes(struct parser *parser, Token at, struct declaration *declaration)
{
	for (; opens_attribute(at); at = after_attribute(at)) {
		Token list = at->kind == '[' ? at + 1 : at + 2;

		parser_pass_over(parser, at, after_attribute(at), false);
		for (Token word = list + 1; is_opener(list) && word < list + list->partner;
		     word = after(word)) {
			bool pure = is_word(word, "pure const __const unsequenced reproducible");

			declaration->never_returns |= is_word(word, "noreturn _Noreturn");
			declaration->has_cleanup |= is_word(word, "cleanup");
			declaration->is_weak |= is_word(word, "weak weakref");
			declaration->is_naked |= is_word(word, "naked interrupt");
			declaration->is_kept |= is_word(
				word, "constructor destructor used section retain target_clones");
			declaration->is_pure |= pure && is_in_system_header(parser, word);
			if (pure && !is_in_system_header(parser, word))
				drop_purity(parser, word);
			if (is_word(word, "alias ifunc weakref") && word[1].kind == '(' &&
			    word[2].kind == TOKEN_STRING)
				keep_function_named(parser, word + 2);
		}
	}
	return at;
}

static bool is_typedef_name(Token at)
{
	return at->name && at->name->binding && at->name->binding->meaning == MEANS_TYPE;
}

bool starts_type(Token at)
{
	while (keyword_of(at) == KEY_EXTENSION)
		at++;
	return (keyword_of(at) != KEY_NONE && keyword_of(at) <= KEY_LAST_SPECIFIER) ||
	       is_typedef_name(at);
}

bool starts_declaration(Token at)
{
	at = skip_attributes(at, nullptr);
	return starts_type(at) || keyword_of(at) == KEY_STATIC_ASSERT;
}

/* Where a keyword of a later C can only be the name that is being declared. */
static bool is_declared_name(Token at, const struct declaration *declaration)
{
	if (at->kind != TOKEN_NAME)
		return false;
	if (!at->name->optional || at->name->keyword == KEY_NONE)
		return at->name->keyword == KEY_NONE;
	return declaration->has_type &&
	       (at[1].kind == ';' || at[1].kind == ',' || at[1].kind == TOKEN_ASSIGN ||
		at[1].kind == ')' || (at[1].kind == '[' && at[2].kind != '[') ||
		(at[1].kind == '(' && at->name->keyword == KEY_TYPE)) &&
	       (declaration->is_typedef || *at->name->text != '_');
}

static Token read_tag(struct parser *parser, Token keyword, struct declaration *declaration)
{
	struct declaration ignored = {};
	Token at = read_attributes(parser, keyword + 1, &ignored);

	at += at->kind == TOKEN_NAME;
	if (at->kind == ':' && keyword_of(keyword) == KEY_ENUM && starts_type(at + 1))
		for (at++; starts_type(at);)
			at++;
	if (at->kind == '{') {
		parser_pass_over(parser, keyword, after(at), false);
		at = after(at);
	}
	declaration->has_type = true;
	return at;
}

static Token read_specifier(struct parser *parser, Token at, struct declaration *declaration)
{
	enum keyword keyword = keyword_of(at);

	if (keyword == KEY_STRUCT || keyword == KEY_ENUM)
		return read_tag(parser, at, declaration);
	declaration->has_type |= keyword == KEY_TYPE;
	declaration->is_typedef |= keyword == KEY_TYPEDEF;
	declaration->is_static |= keyword == KEY_STATIC || keyword == KEY_CONSTEXPR;
	declaration->is_constexpr |= keyword == KEY_CONSTEXPR;
	declaration->is_auto |= keyword == KEY_STORAGE;
	declaration->may_be_function |= keyword == KEY_TYPEOF;
	declaration->is_extern |= keyword == KEY_EXTERN;
	declaration->is_inline |= keyword == KEY_INLINE;
	declaration->never_returns |= keyword == KEY_NORETURN;
	declaration->is_volatile |= keyword == KEY_VOLATILE || keyword == KEY_ATOMIC;
	if (at[1].kind != '(' ||
	    (keyword != KEY_TYPEOF && keyword != KEY_ALIGNAS && keyword != KEY_ATOMIC))
		return at + 1;
	declaration->has_type |= keyword != KEY_ALIGNAS;
	parser_pass_over(parser, at + 1, after(at + 1), false);
	return after(at + 1);
}

static Token read_specifiers(struct parser *parser, Token at, struct declaration *declaration)
{
	for (;;) {
		at = read_attributes(parser, at, declaration);
		if (is_typedef_name(at) && !declaration->has_type) {
			declaration->has_type = true;
			declaration->may_be_function = at->name->binding->may_be_function;
			declaration->is_volatile |= at++->name->binding->is_volatile;
		} else if (keyword_of(at) == KEY_EXTENSION ||
			   (keyword_of(at) && keyword_of(at) <= KEY_LAST_SPECIFIER &&
			    !is_declared_name(at, declaration))) {
			at = read_specifier(parser, at, declaration);
		} else {
			return at;
		}
	}
}

/* Also reads an abstract declarator, and then leaves the name null. */
static Token read_declarator(struct parser *parser, Token at, struct declaration *declaration)
{
	int open = 0, innermost_pointer = -1;
	bool first_suffix = true;

	for (;; at++) {
		at = read_attributes(parser, at, declaration);
		if (at->kind == '*' || at->kind == '^')
			innermost_pointer = open;
		else if (at->kind == '(')
			open++;
		else if (keyword_of(at) < KEY_QUALIFIER || keyword_of(at) > KEY_ATOMIC)
			break;
	}
	if (at->kind == TOKEN_NAME && (!keyword_of(at) || at->name->optional))
		declaration->name = at++;
	for (;; at = after(at)) {
		at = read_attributes(parser, at, declaration);
		if (keyword_of(at) == KEY_ASM) {
			declaration->is_kept = true;
			at++;
		} else if (at->kind == '(' && first_suffix) {
			declaration->parameters = at;
			first_suffix = false;
		} else if (at->kind == '[') {
			declaration->is_variable_array |= !is_constant(at + 1, at + at->partner);
			parser_pass_over(parser, at, after(at), false);
			first_suffix = false;
		} else if (at->kind == ')' && open > 0) {
			first_suffix &= innermost_pointer < open--;
		} else if (at->kind != '(') {
			return at;
		}
	}
}

static struct callee *declare(struct parser *parser, const struct declaration *declaration,
			      bool defined)
{
	struct name *name = declaration->name->name;
	bool is_function = declaration->parameters && !declaration->is_typedef;
	/* A function may be declared through a typedef, and then looks like an object. */
	bool may_be_function = declaration->parameters || declaration->may_be_function;
	bool nested = parser->function && (defined || declaration->is_auto);
	struct callee *callee = may_be_function && !declaration->is_typedef ?
					parser_callee(parser, name, nested) :
					nullptr;
	struct binding *binding = parser_bind(parser, name,
					      declaration->is_typedef	? MEANS_TYPE :
					      is_function		? MEANS_FUNCTION :
					      declaration->is_constexpr ? MEANS_CONSTANT :
									  MEANS_OBJECT);

	binding->is_volatile = declaration->is_volatile;
	binding->may_be_function = may_be_function;
	binding->has_cleanup = declaration->has_cleanup && parser->function;
	if (binding->has_cleanup)
		parser->function->cleanups++;
	binding->callee = callee;
	if (!callee)
		return nullptr;
	callee->is_static |= declaration->is_static && !parser->function;
	callee->is_inline |= declaration->is_inline;
	callee->from_system |= is_in_system_header(parser, declaration->name);
	callee->never_returns |= declaration->never_returns && is_function;
	callee->is_pure |= declaration->is_pure && is_function;
	callee->is_weak |= declaration->is_weak;
	callee->is_naked |= declaration->is_naked;
	callee->escapes |= declaration->is_kept;
	callee->is_root |= declaration->is_kept;
	callee->defined |= defined;
	return callee;
}

static void bind_parameters(struct parser *parser, Token open)
{
	for (Token at = open; at < open + open->partner; at = find_at_depth(at + 1, ',')) {
		struct declaration parameter = {};

		read_declarator(parser, read_specifiers(parser, at + 1, &parameter), &parameter);
		if (parameter.name)
			parser_bind(parser, parameter.name->name, MEANS_OBJECT)->is_volatile =
				parameter.is_volatile;
	}
}

/* A system header's function gets no counters, but one that calls only builtins is like them. */
static void pass_over_body(struct parser *parser, struct callee *callee, Token open)
{
	bool computes = callee->from_system && !callee->never_returns;

	parser_pass_over(parser, open, after(open), false);
	for (Token at = open; at < after(open) && computes; at++) {
		const struct binding *binding = at->name ? at->name->binding : nullptr;

		if (at->kind == TOKEN_NAME && !keyword_of(at) && at[1].kind == '(' &&
		    !is_typedef_name(at))
			computes = callee_only_computes(
				binding && binding->callee ?
					binding->callee :
					parser_callee(parser, at->name, false));
	}
	callee->is_pure |= computes;
}

static Token read_definition(struct parser *parser, const struct declaration *declaration, Token at)
{
	struct callee *callee = declare(parser, declaration, true);
	unsigned scope = parser->bindings->len;
	Token open = find_at_depth(at, '{'); /* past any old-style declarations of parameters */

	while (open->kind == '{' && open > at && open[-1].kind != ';')
		open = find_at_depth(after(open), '{');
	if (open->kind != '{')
		return parser_fail(parser, at, "the syntax here is unknown");
	if (is_in_system_header(parser, declaration->name) || callee->is_naked) {
		pass_over_body(parser, callee, open);
		at = after(open);
	} else {
		bind_parameters(parser, declaration->parameters);
		callee->from_system = callee->is_pure = false;
		at = parse_function(parser, callee, declaration->name, open);
	}
	parser_unbind_to(parser, scope);
	return at;
}

/* The end of an initialiser: the next comma that is not inside ?:, or the semicolon. */
static Token end_of_initialiser(Token at)
{
	for (int open = 0;
	     at->kind != TOKEN_END && at->kind != ';' && at->kind != ')' && at->kind != '}';
	     at = after(at)) {
		open += (at->kind == '?') - (at->kind == ':');
		if (at->kind == ',' && open <= 0)
			break;
	}
	return at;
}

/* `start` is where a statement can go before the declaration; it is cleared once that is used. */
static void begin_to_run(struct parser *parser, Token *start, Token name)
{
	if (*start)
		begin_statement(parser, *start);
	*start = nullptr;
	add_place(parser, name);
}

static Token read_init_declarator(struct parser *parser, struct declaration *declaration,
				  Token first, Token at, Token *start)
{
	bool runs = parser->function && !declaration->is_static && !declaration->is_extern;
	Token end;

	declare(parser, declaration, false);
	if (runs && declaration->is_variable_array) {
		begin_to_run(parser, start, declaration->name);
		parser_pass_over(parser, MAX(first, declaration->name + 1), at, true);
	}
	if (at->kind != TOKEN_ASSIGN)
		return at;
	end = end_of_initialiser(at + 1);
	if (runs && !*start && at[-1].kind != ']' && at[1].kind != '{' &&
	    !is_constant(at + 1, end)) {
		parse_in_sequence(parser, declaration->name, at + 1, end);
	} else if (runs) {
		begin_to_run(parser, start, declaration->name);
		parse_expression(parser, at + 1, end);
	} else {
		parser_pass_over(parser, at + 1, end, false);
	}
	return end;
}

Token parse_declaration(struct parser *parser, Token at, bool in_for)
{
	struct declaration shared = {};
	Token start = in_for ? nullptr : at;

	while (keyword_of(at) == KEY_EXTENSION)
		at++;
	if (keyword_of(at) == KEY_STATIC_ASSERT || keyword_of(at) == KEY_ASM)
		return parser_expect(parser, find_at_depth(at, ';'), ';');
	at = read_specifiers(parser, at, &shared);
	while (at->kind != ';' && !parser->failed) {
		struct declaration declaration = shared;
		Token first = at;

		at = read_declarator(parser, at, &declaration);
		if (!declaration.name)
			break;
		if (declaration.parameters && !declaration.is_typedef &&
		    (at->kind == '{' || starts_type(at)))
			return read_definition(parser, &declaration, at);
		at = read_init_declarator(parser, &declaration, first, at, &start);
		if (at->kind != ',')
			break;
		at++;
	}
	return parser_expect(parser, at, ';');
}

bool unit_parse(struct unit *unit, GError **error)
{
	g_autoptr(GPtrArray) bindings = g_ptr_array_new();
	GArray *list = unit->tokens.list;
	struct parser parser = { .unit = unit, .error = error, .bindings = bindings };
	Token at = &g_array_index(list, struct token, LEX_PADDING);

	parser.end = &g_array_index(list, struct token, list->len - LEX_PADDING);
	while (at < parser.end && !parser.failed)
		at = at->kind == TOKEN_PRAGMA ? at + 1 : parse_declaration(&parser, at, false);
	parser_unbind_to(&parser, 0);
	return !parser.failed;
}
