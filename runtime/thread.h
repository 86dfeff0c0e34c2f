/* What the runtime keeps for each of the program's threads. */
#pragma once

#include "sampler.h"
#include "unwind.h"
#include "waits.h"

#include <pthread.h>
#include <signal.h>

struct thread {
	struct thread *next;	   /* among all */
	struct thread *next_ended; /* among those that wait to be reused */
	bool running;
	bool cancelled, cancels_anywhere; /* the latter by PTHREAD_CANCEL_ASYNCHRONOUS */
	int tid;
	pthread_t id;
	void *(*start)(void *);
	void *argument;
	uint64_t main_cpu_at_start_ns;
	intptr_t counter_offset; /* see counters.h */
	stack_t program_stack;	 /* the alternate stack that the program believes it has */
	struct sampler sampler;
	struct last_wait last_wait;
	struct unwinder unwinder;
	/* The runtime's own alternate stack lies below this struct, and its working stack here. */
	alignas(16) char work_stack[16384];
};

/* Every thread that there has been room for. Entries are reused and never freed. */
extern struct thread *threads;

/* Signal-safe. null in a thread that the runtime did not see start. */
struct thread *thread_self(void);

/* Takes in the calling thread, at start-up. */
void thread_adopt_first(void);

/* In the child of a fork, with the lock held: forgets every thread but the caller. */
void thread_after_fork(void);

/* Signal-safe. Flags the recording if the main thread has worked while this one lived. */
void thread_note_overlap(const struct thread *thread);

/* Signal-safe. How many threads this process has started. */
unsigned thread_count_started(void);
