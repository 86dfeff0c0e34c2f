/* The recording file, as the runtime writes it and the tools read it (docs/recording-format.md).
 *
 * A recording is an arena: a header, then records and stack nodes that name each other by
 * reference. Writers only append and add, and publish a thing after filling it in, so the file
 * is whole at every instant and a kill can leave nothing half-written.
 */
#pragma once

#include <stdint.h>

#define RECORDING_MAGIC "linecost"
#define RECORDING_VERSION 1
#define RECORDING_SUFFIX ".rec"
#define RECORDING_FOLDER_SUFFIX ".linecost"
#define RECORDING_LAST_RESORT "/var/tmp/linecost-"

enum {
	/* A reference is a file offset divided by this; 0 refers to nothing. */
	RECORDING_REF_UNIT = 8,
	RECORDING_ID_BYTES = 20,
	RECORDING_PAGE = 4096,
	/* So many runs of a build get a file each; later ones add to a finished file. */
	RECORDING_SEPARATE_RUNS = 10,
};

/* What happened that a report must mention. */
enum recording_flag {
	RECORDING_INTERRUPTED = 1 << 0,	   /* a signal ended the program outside a system call */
	RECORDING_KILLED = 1 << 1,	   /* an earlier run in this file never reached its end */
	RECORDING_HANDLER_LEFT = 1 << 2,   /* a signal handler jumped out, or exited */
	RECORDING_BUSY_AT_EXIT = 1 << 3,   /* another thread was running at the end */
	RECORDING_THREADS_MET = 1 << 4,	   /* two threads ran at the same time */
	RECORDING_UNSEEN_THREADS = 1 << 5, /* threads started behind the runtime's back */
	RECORDING_SHARED_BLOCK = 1 << 6,   /* a thread could not get counters of its own */
	RECORDING_FULL = 1 << 7,	   /* the disk or the file ran out of room */
	RECORDING_SHORT_STACKS = 1 << 8,   /* callers were left out to save room */
	RECORDING_SAMPLED = 1 << 9,	   /* sampling was on */
	RECORDING_WALL = 1 << 10,	   /* blocked threads were sampled too */
	RECORDING_UNSEEN_CHILD = 1 << 11,  /* a child of _Fork or clone could not save its counts */
};

/* A GNU build ID, cut or padded with zeros; see identity.h for files without one. */
struct recording_id {
	uint8_t bytes[RECORDING_ID_BYTES];
};

struct recording_node {
	uint32_t child;
	uint32_t sibling;
	uint64_t key; /* a frame, or a tally's key */
};

struct recording_header {
	[[gnu::nonstring]] char magic[8];
	uint32_t version;
	uint32_t flags;
	struct recording_id program;
	uint32_t records; /* the newest record */
	uint64_t extent;  /* used references in the low half, capacity in the high half */
	uint64_t committed_bytes;
	uint32_t runs;		 /* starts of the program, other than by itself */
	uint32_t starts;	 /* all starts */
	uint32_t open_processes; /* begun and not ended: running, or killed */
	uint32_t pending_forks;	 /* announced, and not yet begun */
	uint32_t modules;
	uint32_t threads;
	uint64_t cpu_ns;     /* of whole processes */
	uint64_t covered_ns; /* of threads while they were sampled */
	struct recording_node root;
	char program_path[1024];
};

enum recording_record_type {
	RECORD_MODULE = 1,
	RECORD_THREAD,
	RECORD_GCOV,
	RECORD_BLOCK,
};

struct recording_record {
	uint32_t next;
	uint32_t type;
	uint64_t size_bytes; /* with this header */
};

struct recording_module {
	struct recording_record record;
	struct recording_id id;
	uint32_t number; /* from 1, as frames name it */
	char path[];
};

struct recording_thread {
	struct recording_record record;
	uint32_t number; /* from 1, as tallies name it */
	uint32_t pid, tid;
	char name[20];
};

/* gcov's arc counters for one object file. After the header come `functions` of
 * struct recording_gcov_function, `counters` 64-bit counts, and the path of the .gcda file. */
struct recording_gcov {
	struct recording_record record;
	uint32_t module;
	uint32_t stamp;
	uint32_t functions;
	uint32_t counters;
};

struct recording_gcov_function {
	uint32_t ident;
	uint32_t counters;
};

/* One copy of a module's own counters. One thread at a time adds to it; readers sum the copies. */
struct recording_block {
	struct recording_record record;
	uint32_t module;
	uint32_t owner; /* a process ID, or 0 */
	uint32_t counters;
	uint32_t counter_bytes;
};

/* A stack is a path from the root, outermost frame first, and ends in a tally. */
struct recording_tally {
	struct recording_node node;
	uint64_t ns;
	uint64_t samples;
};

enum tally_kind { TALLY_USER, TALLY_KERNEL, TALLY_WAIT };

/* In place of a system call's number, for a thread that is blocked in a page fault. */
enum { TALLY_NO_CALL = 0xffff };

enum { FRAME_MODULE_SHIFT = 48, FRAME_MODULE_TALLY = 0xffff };
/* Marks an address that lies in a call instruction: the return address less one. */
constexpr uint64_t FRAME_IN_CALL = UINT64_C(1) << 47;
constexpr uint64_t FRAME_ADDRESS_MASK = FRAME_IN_CALL - 1;

/* Module 0 is code that belongs to no file. Addresses are as the module's file has them. */
static inline uint64_t frame_key(uint32_t module, uint64_t address)
{
	return (uint64_t)module << FRAME_MODULE_SHIFT | (address & FRAME_ADDRESS_MASK);
}

static inline uint32_t frame_module(uint64_t key)
{
	return (uint32_t)(key >> FRAME_MODULE_SHIFT);
}

/* `detail` is the system call that a waiting thread was blocked in. */
static inline uint64_t tally_key(enum tally_kind kind, uint16_t thread, uint16_t detail)
{
	return frame_key(FRAME_MODULE_TALLY,
			 (uint64_t)kind << 32 | (uint64_t)detail << 16 | thread);
}

/* Every module linked with the runtime has an ELF note of this name and type. */
#define LINECOST_NOTE_NAME "linecost"
#define LINECOST_NOTE_TYPE 1

/* What that note holds: offsets, each from its own address. It may lack the last. */
struct linecost_note {
	int32_t counters_start, counters_end;
	int32_t anchor;
	int32_t identity;
};

/* Room in a module for its identity, which is worked out once. */
struct linecost_identity {
	struct recording_id id;
	bool is_known;
};
