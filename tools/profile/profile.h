/* The profile: everything known about a set of runs. Readers fill it, and views print it.
 *
 * A profile owns its files, lines, functions, stacks and strings, and frees them together.
 * Readers add counts and stacks; profile_charge (charge.h) then derives every cost from the stacks.
 */
#pragma once

#include "instrument/arrays.h"

#include <glib.h>
#include <stdint.h>

/* A figure that was not measured. Never shown as zero. */
constexpr uint64_t UNKNOWN = UINT64_MAX;

/* The name under which the time of linecost's own counters stands. */
#define COUNTERS_FUNCTION "[counters]"

/* The name under which a line counts its calls through pointers. */
#define INDIRECT_FUNCTION "[indirect]"

/* Adds two figures of which either may be unknown, and never wraps. */
static inline uint64_t known_sum(uint64_t left, uint64_t right)
{
	if (left == UNKNOWN || right == UNKNOWN)
		return MIN(left, right);
	return MIN(left, INT64_MAX - MIN(right, INT64_MAX)) + MIN(right, INT64_MAX);
}

static inline uint64_t known_or_zero(uint64_t figure)
{
	return figure == UNKNOWN ? 0 : figure;
}

/* For tables whose keys are 64-bit numbers: g_direct_hash sees only the lower half. */
static inline unsigned wide_hash(const void *key)
{
	return (unsigned)(GPOINTER_TO_SIZE(key) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* A longer function gets no hash. */
enum { MAX_HASHED_LINES = 10000 };

/* What lines and functions both have. */
struct figures {
	uint64_t runs; /* a function's calls */
	uint64_t instructions;
	uint64_t cost_ns, total_ns, wait_ns;
	uint64_t samples;   /* behind cost_ns */
	uint64_t spread[2]; /* how far single runs differ in runs and in instructions */
};

/* Counts by position; the same position in each copy of a line is summed. */
struct counts {
	uint64_t *values;
	uint32_t length;
};

/* How often a line called one function. */
struct line_call {
	const char *name;
	uint64_t count;
};

struct line {
	struct file *file;
	struct function *function; /* may be null */
	uint32_t number;
	uint32_t hash; /* of the text without blanks; 0 if unknown */
	struct figures figures;
	uint64_t passes; /* the count of its most executed instruction, or 0 */
	struct counts blocks, branches;
	GTree *calls;	    /* see EACH_CALL; null if there are none, or they are not known */
	const char *callee; /* where most of the cost outside the line itself went, or null */
	uint64_t callee_ns;
};

enum source_state { SOURCE_UNREAD, SOURCE_FINE, SOURCE_MISSING, SOURCE_CHANGED };

/* The built_ns of a file in a tree that was moved or copied, whose times prove nothing. */
constexpr int64_t BUILT_ELSEWHERE = INT64_MAX;

struct file {
	const char *path; /* absolute, where it could be found */
	const char *name; /* relative to the root if it lies there */
	bool foreign;	  /* not the user's by default */
	bool counted, timed;
	int64_t built_ns; /* a later change to the file is an edit; 0 to go by hashes instead */
	GPtrArray *lines; /* sorted by profile_finish */
	GPtrArray *functions;
	GHashTable *pages; /* of neighbouring lines, by number */
	enum source_state state;
	struct source *source;
	GBytes *fingerprints; /* see fingerprint.h; may be null */
};

struct function {
	const char *symbol;
	const char *name;   /* demangled */
	const char *module; /* the name of its binary */
	struct file *file;  /* null without debug information */
	uint32_t line, end_line;
	uint32_t hash;		  /* of its code, however it is laid out; 0 if unknown */
	uint64_t lines_spread[2]; /* as in figures, for the sum of its lines */
	uint64_t false_calls;	  /* jumps inside it that gcov counts among its calls */
	bool foreign;		  /* decides by default, if there is no file */
	bool excluded;		  /* in a saved profile, though its file was the user's */
	bool is_user;		  /* once the border is drawn */
	uint32_t index;
	struct figures figures;
};

/* How often it was really called. */
static inline uint64_t function_calls(const struct function *function)
{
	uint64_t calls = function->figures.runs;

	return calls == UNKNOWN ? calls : calls - MIN(function->false_calls, calls);
}

/* A node in the tree of call stacks. An inlined function is a frame like any other. */
struct stack {
	struct stack *caller;
	struct function *function;
	struct file *file;
	uint32_t line; /* 0 if unknown */
	bool inlined;
	uint32_t depth; /* 0 without a caller */
	uint32_t index;
};

struct thread {
	const char *process, *name;
	uint32_t pid, tid;
	uint32_t index;
};

enum time_kind { TIME_USER, TIME_KERNEL, TIME_WAIT };

struct tally {
	struct stack *stack;
	struct thread *thread;
	enum time_kind kind;
	const char *cause; /* the system call, or null */
	uint64_t ns, samples;
};

/* cpu_ns is the sum of the next four. */
struct totals {
	uint64_t cpu_ns, user_ns, library_ns, kernel_ns, unattributed_ns;
	uint64_t samples, instructions, wait_ns;
};

enum counted_by {
	COUNTED_BY_GCOV = 1 << 0,
	COUNTED_BY_SOURCE = 1 << 1,
	COUNTED_BY_ASSEMBLY = 1 << 2
};

enum system_detail { DETAIL_PROCESS, DETAIL_THREAD, DETAIL_FUNCTION, DETAIL_LINE };

/* What `linecost system` adds; see system.h. In any other profile window_ns is 0. */
struct system {
	uint64_t window_ns, cpus, idle_ns, lost_samples;
	enum system_detail detail;
	bool narrowed; /* to chosen processes */
	bool has_kernel, has_interrupts;
};

struct profile {
	const char *program, *root;
	uint64_t runs;
	struct counts run_cpu_ns; /* of the first few runs, each alone */
	uint64_t spread[2];	  /* as in figures, for the sum of all lines */
	unsigned counted_by;
	bool approximate;
	bool time_is_plain; /* it comes from a build without counters */
	bool counts_apart;  /* counts and time come from different sets of runs */
	bool sampled, waits_sampled;
	GPtrArray *warnings; /* about the figures */
	GPtrArray *hints;    /* about how to get more */
	struct totals totals;
	struct system system;

	/* After profile_finish: the user's only, sorted by name. */
	GPtrArray *files, *functions;
	GPtrArray *headers; /* files that have fingerprints and no code */

	GPtrArray *all_files, *all_functions;
	GPtrArray *stacks; /* callers first */
	GPtrArray *threads, *tallies;

	GStringChunk *strings;
	GPtrArray *slabs, *trees;
	char *slab;
	size_t slab_left;
	GHashTable *file_at, *function_at, *stack_at, *thread_at, *tally_at;
};

/* Loops over a line's calls, in the order of their names. */
#define EACH_CALL(item, line)                                                                     \
	for (GTreeNode *item##_at = (line)->calls ? g_tree_node_first((line)->calls) : nullptr;   \
	     item##_at; item##_at = nullptr)                                                      \
		for (struct line_call * item; item##_at && (item = g_tree_node_value(item##_at)); \
		     item##_at = g_tree_node_next(item##_at))

struct profile *profile_new(void);
void profile_free(struct profile *profile);
typedef struct profile Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Equal strings give the same pointer; null gives null. */
const char *profile_string(struct profile *profile, const char *string);

/* Each of these finds its thing, or adds it with every figure unknown. */
struct file *profile_file(struct profile *profile, const char *path);
struct line *profile_line(struct profile *profile, struct file *file, uint32_t number);
struct function *profile_function(struct profile *profile, const char *module, struct file *file,
				  const char *symbol);
struct stack *profile_stack(struct profile *profile, const struct stack *like);
struct thread *profile_thread(struct profile *profile, const struct thread *like);

/* These return null instead of adding. */
struct line *file_find_line(const struct file *file, uint32_t number);
struct function *profile_find_function(struct profile *profile, struct file *file,
				       const char *symbol);

/* After this it cannot be found; the caller takes it off file->lines. */
void file_forget_line(struct file *file, const struct line *line);

/* Adds the time to that of the same stack, thread, kind and cause. */
void profile_add_tally(struct profile *profile, const struct tally *tally);

void profile_add_count(struct profile *profile, struct counts *counts, uint32_t position,
		       uint64_t count);

void profile_add_call(struct profile *profile, struct line *line, const char *name, uint64_t count);

/* Each drops a message that is already there. */
void profile_warn(struct profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);
void profile_hint(struct profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Marks the counts as approximate, and says why. */
void profile_doubt(struct profile *profile, const char *why);

/* The compiler gave this line's name to code that it shares with a line that did run. */
static inline bool line_is_merged(const struct line *line)
{
	return line->figures.runs == 0 && known_or_zero(line->figures.cost_ns) > 0;
}
