/* Splits preprocessed C into tokens, each with the file and line that it came from. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Punctuators of one character are their own kind, if the pass tells them apart. */
enum token_kind {
	TOKEN_END = 0,
	TOKEN_NAME = 128,
	TOKEN_NUMBER, /* and character constants */
	TOKEN_STRING,
	TOKEN_PRAGMA, /* a whole line, for those that belong to the next statement */
	TOKEN_AND,
	TOKEN_OR,
	TOKEN_ASSIGN, /* = += and the rest */
	TOKEN_MEMBER, /* . and -> */
	TOKEN_EQUAL,
	TOKEN_UNEQUAL,
	TOKEN_STEP, /* ++ and -- */
	TOKEN_OTHER,
};

enum keyword {
	KEY_NONE,
	/* These begin a type name... */
	KEY_TYPE,
	KEY_QUALIFIER,
	KEY_VOLATILE,
	KEY_ATOMIC,
	KEY_TYPEOF, /* and the like: a specifier with brackets */
	KEY_STRUCT,
	KEY_ENUM,
	KEY_ATTRIBUTE,
	/* ...and these a declaration too. */
	KEY_ALIGNAS,
	KEY_TYPEDEF,
	KEY_STATIC,
	KEY_CONSTEXPR,
	KEY_EXTERN,
	KEY_INLINE,
	KEY_NORETURN,
	KEY_STORAGE,
	KEY_LAST_SPECIFIER = KEY_STORAGE,

	KEY_ASM,
	KEY_BREAK,
	KEY_CASE,
	KEY_CONTINUE,
	KEY_DEFAULT,
	KEY_DEFER,
	KEY_DO,
	KEY_ELSE,
	KEY_FOR,
	KEY_GOTO,
	KEY_IF,
	KEY_LABEL,
	KEY_RETURN,
	KEY_STATIC_ASSERT,
	KEY_SWITCH,
	KEY_WHILE,

	KEY_EXTENSION, /* and other prefixes that change nothing here */
	KEY_SIZEOF,
	KEY_UNEVALUATED, /* a constant, whatever is in its brackets */
	KEY_CHOICE,	 /* only the compiler knows which operand is evaluated */
	KEY_EXPECT,
};

/* There is one for each spelling. */
struct name {
	const char *text;
	uint32_t length;
	enum keyword keyword;
	bool optional;		 /* a keyword only until something of that name is declared */
	bool in_pragma;		 /* one that may call a function of this name, or give it another */
	struct binding *binding; /* what it means in the present scope */
	struct callee *callee;	 /* the function of that name at file scope */
	struct label *label;
};

struct token {
	struct name *name;
	uint32_t start, end; /* in the text */
	uint32_t line;
	uint32_t file : 24;
	uint32_t kind : 8;
	uint32_t partner; /* how far it is from an opening bracket to its closing one */
};

struct source_file {
	char *path;
	bool is_system;
};

struct tokens {
	const char *text;
	GArray *list; /* with TOKEN_END at both ends, so that the parser may look around freely */
	GPtrArray *files;
	GHashTable *names;
	GStringChunk *strings;
};

enum { LEX_MAX_BYTES = 1 << 30, LEX_PADDING = 4 };

/* Fails, and says where, if brackets do not match. `dialect` is the value of -std, or null. */
bool tokens_init(struct tokens *tokens, const char *text, size_t size_bytes, const char *dialect,
		 GError **error);
void tokens_clear(struct tokens *tokens);

struct name *tokens_name(struct tokens *tokens, const char *text, size_t length);

/* Sets *error to "FILE:LINE: what", and returns false. */
bool tokens_fail(const struct tokens *tokens, const struct token *at, const char *what,
		 GError **error);

static inline enum keyword keyword_of(const struct token *token)
{
	return token->name ? token->name->keyword : KEY_NONE;
}

static inline bool is_opener(const struct token *token)
{
	return token->kind == '(' || token->kind == '[' || token->kind == '{';
}

/* The next token at the same depth of brackets. */
static inline const struct token *after(const struct token *token)
{
	return token + 1 + (is_opener(token) ? token->partner : 0);
}
