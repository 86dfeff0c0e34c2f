/* Stands between the kernel and the program for every signal that is handled or fatal. */
#include "relay.h"

#include "counters.h"
#include "process.h"
#include "real.h"
#include "recording.h"
#include "sys.h"
#include "thread.h"

#include <errno.h>

/* The flags that the kernel sees differently from how the program set them. */
#define RELAY_FLAGS (SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | KERNEL_SA_RESTORER)

/* An alternate stack of this size has room for a sample on top of the program's handler. */
enum { ROOMY_STACK_BYTES = 32768 };

static struct {
	sighandler_t handler;
	unsigned flags;
} wanted[NSIG];

static int open_handlers;

bool relay_handler_is_open(void)
{
	return load(&open_handlers) > 0;
}

static bool can_be_caught(int number)
{
	return number > 0 && number < NSIG && number != SIGKILL && number != SIGSTOP &&
	       number != SAMPLE_SIGNAL && number != SAMPLE_SIGNAL + 1;
}

static bool is_fatal(int number)
{
	const uint64_t others = SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGTSTP) |
				SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU) | SIGNAL_BIT(SIGURG) |
				SIGNAL_BIT(SIGWINCH);

	return !(others & SIGNAL_BIT(number));
}

static bool is_fault(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL;
}

/* Signal-safe. */
static void end_process(void *context, void *info)
{
	/* abort() may come from inside free() or the like, which our own counters take to return.
	 */
	if (!cpu_at_syscall(context) ||
	    (((const siginfo_t *)info)->si_signo == SIGABRT && counters_are_used()))
		arena_flag(&recording, RECORDING_INTERRUPTED);
	process_end();
}

/* Signal-safe. The signal is sent again as it came, and lands once this handler has returned, so
 * the exit status and any core dump show the program's own state. */
static void die(int number, siginfo_t *info, ucontext_t *context)
{
	struct thread *thread = thread_self();

	sys_block_signals();
	if (process_is_recorded() && thread)
		cpu_call_on_stack(context, info, end_process,
				  thread->work_stack + sizeof(thread->work_stack));
	else if (process_is_recorded())
		end_process(context, info);
	sys(rt_sigaction, number, (uint64_t[4]){ (uint64_t)SIG_DFL }, 0, sizeof(uint64_t));
	/* The signal may have come through sigsuspend's mask, and be blocked in the saved one. */
	*(uint64_t *)&context->uc_sigmask = ~SIGNAL_BIT(number);
	if (sys(rt_tgsigqueueinfo, sys(getpid), sys(gettid), number, info) < 0)
		sys(tgkill, sys(getpid), sys(gettid), number);
}

/* Signal-safe. */
static void relay(int number, siginfo_t *info, void *context)
{
	sighandler_t handler;
	int midway = !cpu_at_syscall(context);

	if (sampler_claims_overflow(info, context))
		return;
	handler = wanted[number].flags & SA_RESETHAND ? exchange(&wanted[number].handler, SIG_DFL) :
							load(&wanted[number].handler);
	if (handler == SIG_DFL) {
		die(number, info, context);
		return;
	}
	add(&open_handlers, midway);
	((void (*)(int, siginfo_t *, void *))(void (*)(void))handler)(number, info, context);
	add(&open_handlers, -midway);
	/* Once the handler returns, abort() ends the process without calling anything of ours. */
	if (number == SIGABRT && process_is_recorded())
		process_checkpoint();
}

/* Puts the relay in front of what the kernel now has for this signal. */
static void adopt(int number)
{
	struct thread *thread = thread_self();
	struct sigaction action;

	if (!can_be_caught(number) || REAL(sigaction)(number, nullptr, &action) != 0 ||
	    action.sa_handler == SIG_IGN || action.sa_sigaction == relay)
		return;
	/* For a harmless signal there is only a handler to watch, and no default to act out. */
	if (!is_fatal(number) && (action.sa_handler == SIG_DFL || action.sa_flags & SA_RESETHAND))
		return;
	/* The kernel spares process 1 every signal that it has no handler for. */
	if (action.sa_handler == SIG_DFL && !is_fault(number) && sys(getpid) == 1)
		return;
	wanted[number].flags = (unsigned)action.sa_flags;
	store(&wanted[number].handler, action.sa_handler);
	if (action.sa_handler == SIG_DFL)
		action.sa_flags |= SA_ONSTACK;
	else if (action.sa_flags & SA_ONSTACK &&
		 (!thread || thread->program_stack.ss_size < ROOMY_STACK_BYTES))
		*(uint64_t *)&action.sa_mask |= SIGNAL_BIT(SAMPLE_SIGNAL);
	action.sa_flags = (int)(((unsigned)action.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
	action.sa_sigaction = relay;
	REAL(sigaction)(number, &action, nullptr);
}

void relay_start(void)
{
	/* Unwrapped, the program would see the relay, and might leave its own handlers out. */
	for (int number = 1; number < NSIG && real_is_wrapped(); number++)
		adopt(number);
}

/* A vfork child shares `wanted` with its parent, so it must not change it. */
static void after_change(int number)
{
	if (process_is_recorded())
		adopt(number);
}

WRAPPER int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	if (REAL(sigaction)(number, action, old) != 0)
		return -1;
	if (old && old->sa_sigaction == relay) {
		old->sa_handler = wanted[number].handler;
		old->sa_flags = (int)(((unsigned)old->sa_flags & ~RELAY_FLAGS) |
				      (wanted[number].flags & RELAY_FLAGS));
		*(uint64_t *)&old->sa_mask &= ~SIGNAL_BIT(SAMPLE_SIGNAL);
	}
	if (action)
		after_change(number);
	return 0;
}

WRAPPER sighandler_t signal(int number, sighandler_t handler)
{
	sighandler_t old = REAL(signal)(number, handler);

	if (old == (sighandler_t)(void (*)(void))relay)
		old = wanted[number].handler;
	after_change(number);
	return old;
}

WRAPPER sighandler_t sysv_signal(int number, sighandler_t handler)
{
	struct sigaction action = { .sa_handler = handler,
				    .sa_flags = (int)(SA_RESETHAND | SA_NODEFER) };

	if (handler == SIG_ERR) {
		errno = EINVAL;
		return SIG_ERR;
	}
	return sigaction(number, &action, &action) == 0 ? action.sa_handler : SIG_ERR;
}

/* What signal() means in a strictly conforming program. */
WRAPPER sighandler_t __sysv_signal(int number, sighandler_t handler)
{
	return sysv_signal(number, handler);
}
