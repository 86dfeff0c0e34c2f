/* Follows the program's threads from start to end, and gives each an alternate signal stack. */
#include "thread.h"

#include "counters.h"
#include "lock.h"
#include "process.h"
#include "real.h"
#include "recording.h"
#include "sys.h"

#include <errno.h>
#include <sys/mman.h>
#include <threads.h>

#pragma weak pthread_key_create
#pragma weak pthread_setspecific

enum {
	/* Roomy, as the program's SA_ONSTACK handlers run here if it has no such stack itself. */
	SIGNAL_STACK_BYTES = 256 << 10,
	/* A signal frame with AVX-512 state does not fit in less. */
	USABLE_STACK_BYTES = 4608,
	/* More than the main thread spends on starting a thread and joining it. */
	OVERLAP_NS = 200000,
};

struct thread *threads;

[[gnu::tls_model("initial-exec")]] static thread_local struct thread *self;
static struct thread *first_ended, *last_ended;
static pthread_key_t exit_key;
static int main_tid;
static unsigned started_count, running_count;

struct thread *thread_self(void)
{
	return self;
}

unsigned thread_count_started(void)
{
	return load(&started_count);
}

static void queue_ended(struct thread *thread)
{
	store(&thread->running, false);
	thread->next_ended = nullptr;
	*(first_ended ? &last_ended->next_ended : &first_ended) = thread;
	last_ended = thread;
}

/* With the lock held. A thread runs destructors after its end, so wait until it is truly gone. */
static struct thread *take_thread(void)
{
	struct thread *thread = first_ended;
	char *memory;

	if (thread && (!thread->tid || sys(tgkill, sys(getpid), thread->tid, 0) == -ESRCH)) {
		first_ended = thread->next_ended;
		thread->tid = 0;
		return thread;
	}
	memory = sys_alloc(PAGE_BYTES + SIGNAL_STACK_BYTES + sizeof(*thread));
	if (!memory)
		return nullptr;
	sys(mprotect, memory, PAGE_BYTES, PROT_NONE);
	thread = (struct thread *)(memory + PAGE_BYTES + SIGNAL_STACK_BYTES);
	thread->next = threads;
	store(&threads, thread);
	return thread;
}

static long use_own_stack(struct thread *thread)
{
	stack_t own = { (char *)thread - SIGNAL_STACK_BYTES, 0, SIGNAL_STACK_BYTES };

	return sys(sigaltstack, &own, 0);
}

static uint64_t main_cpu_ns(void)
{
	return sys_clock_ns(sys_thread_clock(main_tid, CLOCK_EXACT));
}

static void enter(struct thread *thread)
{
	thread->tid = (int)sys(gettid);
	thread->id = pthread_self();
	thread->cancelled = thread->cancels_anywhere = false;
	sys(sigaltstack, 0, &thread->program_stack);
	if (thread->program_stack.ss_flags & SS_DISABLE)
		use_own_stack(thread);
	thread->last_wait.node = nullptr;
	self = thread;
	pthread_setspecific(exit_key, thread);
	sampler_start(&thread->sampler);
	store(&thread->running, true);
}

void thread_note_overlap(const struct thread *thread)
{
	if (thread->tid != main_tid && main_cpu_ns() > thread->main_cpu_at_start_ns + OVERLAP_NS)
		arena_flag(&recording, RECORDING_THREADS_MET);
}

static void leave(void *value)
{
	struct thread *thread = value;

	if (!process_is_recorded())
		return;
	sampler_stop(&thread->sampler);
	sampler_leave_debt(thread);
	thread_note_overlap(thread);
	/* Deferred cancellation acts inside a call, which the counters allow for. */
	if (load(&thread->cancelled) && thread->cancels_anywhere) {
		arena_flag(&recording, RECORDING_HANDLER_LEFT);
		sampler_install_handler(); /* if it cancelled itself, that call never returned */
	}
	if (thread->tid == main_tid) { /* it lingers as a zombie, and would block the queue */
		store(&thread->running, false);
		return;
	}
	add(&running_count, -1U);
	lock_take();
	queue_ended(thread);
	lock_release();
}

void thread_adopt_first(void)
{
	struct thread *thread = take_thread();

	main_tid = (int)sys(gettid);
	if (thread && pthread_key_create(&exit_key, leave) == 0)
		enter(thread);
}

void thread_after_fork(void)
{
	main_tid = (int)sys(gettid);
	started_count = running_count = 0;
	first_ended = nullptr;
	sampler_forget_debts();
	for (struct thread *thread = threads; thread; thread = thread->next) {
		/* Neither timers nor perf's mappings are inherited. */
		thread->sampler = (struct sampler){};
		thread->tid = 0;
		if (thread != self)
			queue_ended(thread);
	}
	if (self) {
		self->tid = main_tid;
		sampler_start(&self->sampler);
	}
}

/* Ends in a tail call, so the thread's stack is as it would have been. */
static void *run_thread(void *value)
{
	struct thread *thread = value;

	if (add(&running_count, 1) > 1)
		arena_flag(&recording, RECORDING_THREADS_MET);
	thread->main_cpu_at_start_ns = main_cpu_ns();
	enter(thread);
	cpu_set_counter_offset(load(&thread->counter_offset));
	return thread->start(thread->argument);
}

static struct thread *prepare(void *(*start)(void *), void *argument)
{
	struct thread *thread;

	if (!process_is_recorded())
		return nullptr;
	lock_take();
	thread = take_thread();
	if (thread)
		counters_place(thread);
	lock_release();
	if (thread) {
		thread->start = start;
		thread->argument = argument;
		add(&started_count, 1);
	}
	return thread;
}

static int settle(struct thread *thread, int error)
{
	if (error) {
		lock_take();
		queue_ended(thread);
		lock_release();
	}
	return error;
}

WRAPPER int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*start)(void *),
			   void *argument)
{
	struct thread *thread = prepare(start, argument);

	if (!thread)
		return REAL(pthread_create)(id, attributes, start, argument);
	return settle(thread, REAL(pthread_create)(id, attributes, run_thread, thread));
}

/* The two kinds of start function differ only in how much of the result register counts. */
WRAPPER int thrd_create(thrd_t *id, thrd_start_t start, void *argument)
{
	struct thread *thread = prepare((void *(*)(void *))(void (*)(void))start, argument);

	if (!thread)
		return REAL(thrd_create)(id, start, argument);
	return settle(thread,
		      REAL(thrd_create)(id, (thrd_start_t)(void (*)(void))run_thread, thread));
}

WRAPPER int pthread_setcanceltype(int type, int *old)
{
	int error = REAL(pthread_setcanceltype)(type, old);

	if (!error && self)
		self->cancels_anywhere = type == PTHREAD_CANCEL_ASYNCHRONOUS;
	return error;
}

WRAPPER int pthread_cancel(pthread_t id)
{
	int error;

	for (struct thread *thread = load(&threads); thread; thread = thread->next)
		if (load(&thread->running) && thread->id == id)
			store(&thread->cancelled, true);
	error = REAL(pthread_cancel)(id);
	if (process_is_recorded())
		sampler_install_handler();
	return error;
}

static bool is_usable(const stack_t *stack)
{
	return !(stack->ss_flags & SS_DISABLE) && stack->ss_size >= USABLE_STACK_BYTES;
}

/* Hides the runtime's stack, which serves whenever the program's cannot. */
WRAPPER int sigaltstack(const stack_t *wanted, stack_t *old)
{
	struct thread *thread = process_is_recorded() ? self : nullptr;
	stack_t before = {};
	uint64_t mask;
	long result;

	if (!thread)
		return real_result(sys(sigaltstack, wanted, old));
	mask = sys_block_signals();
	result = sys(sigaltstack, wanted, &before);
	if (!is_usable(&thread->program_stack))
		before = thread->program_stack;
	if (result == 0 && wanted) {
		sys(sigaltstack, 0, &thread->program_stack);
		if (!is_usable(&thread->program_stack))
			use_own_stack(thread);
	}
	sys_restore_signals(mask);
	if (result == 0 && old)
		*old = before;
	return real_result(result);
}
