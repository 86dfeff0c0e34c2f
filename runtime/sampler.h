/* Samples the CPU time of one thread.
 *
 * A timer on the thread's CPU clock fires at each kernel tick that finds the thread running, on
 * its way back to user mode, so it interrupts no system call and sees kernel time. Where allowed,
 * a perf event then takes over the user-mode samples at a finer rate.
 *
 * Both send the signal that glibc keeps for thread cancellation. glibc lets no program block,
 * catch or wait for that one, so masks, sigwait and signalfd need no wrapping.
 */
#pragma once

#include <signal.h>
#include <stdint.h>

enum { SAMPLE_SIGNAL = 32 };

struct thread;

struct sampler {
	bool active, tried_perf;
	int timer;
	void *perf_page;			    /* keeps the event alive without a descriptor */
	uint64_t exact_ns, ticks_ns, user_ticks_ns; /* the clocks when last read */
	uint64_t sampled_ns;
	uint64_t rest_ns, owed_ns; /* how long to go without a walk, and how long it has been */
	uint32_t name_hash;
	uint16_t thread_number;
	int answer; /* to sampler_finds_busy */
};

/* Reads LINECOST_HZ and installs the handler. */
void sampler_setup(void);

/* Signal-safe. Puts the handler back in front of glibc's, which the first pthread_cancel installs
 * and which ignores samples. */
void sampler_install_handler(void);

/* Signal-safe. Each acts on the calling thread. */
void sampler_start(struct sampler *sampler);
void sampler_stop(struct sampler *sampler);

/* For a thread that has stopped: leaves the time that no sample took to later threads like it. */
void sampler_leave_debt(const struct thread *thread);

/* In the child of a fork. */
void sampler_forget_debts(void);

/* Signal-safe. A thread gets its record at its first sample, and another if it is renamed. */
void sampler_name_thread(struct sampler *sampler, int tid, const char *name);

/* Signal-safe. Books the CPU time that thread `tid` has used since the last call, and returns it.
 */
uint64_t sampler_cover(struct sampler *sampler, int tid);

/* Signal-safe. All that this process has booked so. */
uint64_t sampler_covered_ns(void);

/* Signal-safe. Interrupts another thread, which takes up its counter offset afresh and says where
 * it was. Returns false if it may have been in the middle of the program's code. */
bool sampler_ask(struct thread *thread);

/* Signal-safe. Whether another thread is in the middle of the program's code. */
bool sampler_finds_busy(struct thread *thread);

/* Signal-safe. Whether this SIGIO only says that blocked samples overflowed the signal queue. */
bool sampler_claims_overflow(const siginfo_t *info, const ucontext_t *context);
