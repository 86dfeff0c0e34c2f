/* Samples the CPU time of one thread. */
#include "sampler.h"

#include "process.h"
#include "real.h"
#include "recording.h"
#include "sys.h"
#include "thread.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum {
	DEFAULT_HZ = 997, /* prime, so as not to beat with the program's own timers */
	MAX_HZ = 10000,	  /* in a virtual machine the interrupt alone can take 30 microseconds */
	TICK_HZ = 250,	  /* up to about here the timer alone will do */
	/* The first perf event on a machine takes milliseconds to open: spare short runs that. */
	PERF_AFTER_NS = 16 * NS_PER_MS,
	ANSWER_WAIT_NS = 50 * NS_PER_MS,
	SETTLE_CPU_NS = 250000,
	SETTLE_WAIT_NS = 200 * NS_PER_MS, /* for a thread that gets no turn on a CPU */
	MAX_DEBT_PER_SAMPLE_NS = 32 * NS_PER_MS,
	WATCH_NS = 10 * NS_PER_MS,
	/* A walk is followed by this many times its own length without one. */
	REST_PER_WALK = 4,
};

enum answer { ANSWER_NONE, ANSWER_WANTED, ANSWER_IDLE, ANSWER_BUSY };

struct kernel_sigaction {
	void (*handler)(int, siginfo_t *, void *);
	unsigned long flags;
	void (*restorer)(void);
	uint64_t mask;
};

static uint64_t period_ns, covered_ns;
static void (*cancel_handler)(int, siginfo_t *, void *);
static void (*restorer)(void);

/* Signal-safe. */
static void stop_perf(struct sampler *sampler)
{
	if (sampler->perf_page)
		sys(munmap, sampler->perf_page, PAGE_BYTES);
	sampler->perf_page = nullptr;
}

/* Signal-safe. */
static void start_perf(struct sampler *sampler, int tid)
{
	/* Kernel-mode samples would signal the thread inside its system calls. */
	struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE,
					 .size = PERF_ATTR_SIZE_VER0,
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .sample_period = period_ns,
					 .exclude_kernel = 1,
					 .exclude_hv = 1 };
	struct f_owner_ex owner = { F_OWNER_TID, tid };
	long fd, page;

	sampler->tried_perf = true;
	/* A seccomp filter may answer the attempt by killing the program. */
	if (period_ns >= NS_PER_S / TICK_HZ || sys(prctl, PR_GET_SECCOMP) > 0)
		return;
	fd = sys(perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return;
	page = sys(mmap, 0, PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0);
	if (page >= 0) {
		sampler->perf_page = (void *)page;
		if (sys(fcntl, fd, F_SETOWN_EX, &owner) ||
		    sys(fcntl, fd, F_SETSIG, SAMPLE_SIGNAL) || sys(fcntl, fd, F_SETFL, O_ASYNC))
			stop_perf(sampler);
	}
	sys(close, fd);
}

/* Signal-safe. Returns how far the clock has moved since *last_ns, and updates that. */
static uint64_t advance(uint64_t *last_ns, int tid, enum cpu_clock which)
{
	uint64_t now_ns = sys_clock_ns(sys_thread_clock(tid, which)), before_ns = load(last_ns);

	while (now_ns > before_ns)
		if (swap_if(last_ns, &before_ns, now_ns))
			return now_ns - before_ns;
	return 0;
}

uint64_t sampler_cover(struct sampler *sampler, int tid)
{
	uint64_t used_ns = advance(&sampler->exact_ns, tid, CLOCK_EXACT);

	add(&covered_ns, used_ns);
	if (period_ns)
		add(&recording.header->covered_ns, used_ns);
	return used_ns;
}

uint64_t sampler_covered_ns(void)
{
	return load(&covered_ns);
}

void sampler_name_thread(struct sampler *sampler, int tid, const char *name)
{
	uint32_t hash = 1;
	for (const char *at = name; *at; at++)
		hash = hash * 131 + (unsigned char)*at;
	if (hash != sampler->name_hash)
		sampler->thread_number =
			arena_thread(&recording, (uint32_t)sys(getpid), (uint32_t)tid, name);
	sampler->name_hash = hash;
}

/* Signal-safe. */
static void name_thread(struct sampler *sampler, int tid)
{
	char name[17] = "";

	sys(prctl, PR_GET_NAME, name);
	sampler_name_thread(sampler, tid, name);
}

/* On a busy machine a short thread tends to start just after a tick and end before the next. So the
 * time that ticks missed is owed to the next thread of the same start function that one hits. */
static struct debt {
	void *(*start)(void *);
	int64_t ns; /* below 0 while ticks have been lucky */
} debts[64];

/* Signal-safe. null for the main thread, and once there are too many start functions. */
static struct debt *find_debt(const struct thread *thread)
{
	for (size_t i = 0; thread->start && i < LENGTH(debts); i++) {
		void *(*start)(void *) = nullptr;

		if (swap_if(&debts[i].start, &start, thread->start) || start == thread->start)
			return &debts[i];
	}
	return nullptr;
}

/* Signal-safe. */
static uint64_t collect_debt(const struct thread *thread)
{
	struct debt *debt = find_debt(thread);
	int64_t ns = debt ? load(&debt->ns) : 0;

	if (ns <= 0)
		return 0;
	ns = ns < MAX_DEBT_PER_SAMPLE_NS ? ns : MAX_DEBT_PER_SAMPLE_NS;
	add(&debt->ns, -ns);
	return (uint64_t)ns;
}

void sampler_leave_debt(const struct thread *thread)
{
	const struct sampler *sampler = &thread->sampler;
	struct debt *debt = find_debt(thread);

	if (debt && !sampler->tried_perf && sampler->exact_ns < PERF_AFTER_NS)
		add(&debt->ns, (int64_t)(sampler->exact_ns - sampler->sampled_ns));
}

void sampler_forget_debts(void)
{
	for (size_t i = 0; i < LENGTH(debts); i++)
		debts[i].ns = 0;
}

/* Signal-safe. The kernel's own tick counts say which mode the time was spent in. */
static void weigh_tick(struct thread *thread, uint64_t weight_ns[2])
{
	struct sampler *sampler = &thread->sampler;
	uint64_t user_ns = advance(&sampler->user_ticks_ns, 0, CLOCK_USER_TICKS);
	uint64_t all_ns = advance(&sampler->ticks_ns, 0, CLOCK_TICKS);
	uint64_t exact_ns = sampler_cover(sampler, 0);

	/* On a busy machine a thread's turns can fall between ticks, which then miss most of its
	 * time. A first tick weighs no less than itself, for the short threads that none hits. */
	if (all_ns && (sampler->sampled_ns || exact_ns > all_ns) && !sampler->perf_page) {
		user_ns = (uint64_t)((double)exact_ns * (double)user_ns / (double)all_ns);
		all_ns = exact_ns;
	}
	weight_ns[TALLY_USER] = sampler->perf_page ? 0 : user_ns;
	weight_ns[TALLY_KERNEL] = all_ns > user_ns ? all_ns - user_ns : 0;
	if (all_ns && !sampler->sampled_ns)
		weight_ns[user_ns ? TALLY_USER : TALLY_KERNEL] += collect_debt(thread);
	name_thread(sampler, thread->tid);
	sampler->sampled_ns += all_ns;
	if (!sampler->tried_perf && sampler->sampled_ns >= PERF_AFTER_NS)
		start_perf(sampler, thread->tid);
}

/* Signal-safe. OpenMP's idle workers spin for a while inside their library. */
static bool is_idle(struct thread *thread, const ucontext_t *context)
{
	struct cpu_registers registers;
	const struct module *module;

	cpu_registers_from_context(&registers, context);
	module = module_find(&thread->unwinder.modules, registers.value[CPU_PC]);
	return cpu_at_syscall(context) || (module && module->is_openmp);
}

/* Signal-safe. perf's clock runs during a walk too, so walks that outlast the period would follow
 * each other for ever. Samples that are passed over add their weight to the next. */
static uint64_t weigh_period(struct sampler *sampler)
{
	sampler->owed_ns += period_ns;
	return sampler->owed_ns > sampler->rest_ns ? exchange(&sampler->owed_ns, 0) : 0;
}

/* Signal-safe. Runs on the thread's working stack. */
static void take_sample(void *signal_info, void *context)
{
	int code = ((const siginfo_t *)signal_info)->si_code;
	struct thread *thread = thread_self();
	uint64_t weight_ns[2] = {}, start_ns;
	struct cpu_registers registers;
	struct recording_node *node;

	if (code == SI_QUEUE) {
		cpu_set_counter_offset(load(&thread->counter_offset));
		store(&thread->sampler.answer,
		      is_idle(thread, context) ? ANSWER_IDLE : ANSWER_BUSY);
		return;
	}
	if (!thread->sampler.active || process_has_ended())
		return;
	if (code == SI_TIMER)
		weigh_tick(thread, weight_ns);
	else
		weight_ns[TALLY_USER] = weigh_period(&thread->sampler);
	if (!weight_ns[TALLY_USER] && !weight_ns[TALLY_KERNEL])
		return;
	cpu_registers_from_context(&registers, context);
	start_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	node = unwind_to_node(&thread->unwinder, &registers);
	thread->sampler.rest_ns =
		REST_PER_WALK * (sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
	for (enum tally_kind kind = TALLY_USER; kind <= TALLY_KERNEL; kind++)
		if (weight_ns[kind] &&
		    !arena_tally(&recording, node,
				 tally_key(kind, thread->sampler.thread_number, 0), weight_ns[kind],
				 1))
			recording_check_room();
}

/* Signal-safe. The program's alternate stack, on which this may run, can be small. */
static void on_sample_signal(int number, siginfo_t *info, void *context)
{
	struct thread *thread = thread_self();

	if (info->si_code == SI_TKILL && cancel_handler) {
		/* Cancellation does not return, and its clean-up handlers expect the old mask. */
		sys_restore_signals(*(const uint64_t *)&((ucontext_t *)context)->uc_sigmask);
		cancel_handler(number, info, context);
	} else if (info->si_code != SI_TKILL && thread) {
		cpu_call_on_stack(info, context, take_sample,
				  thread->work_stack + sizeof(thread->work_stack));
	}
}

/* glibc's way back from a handler, which debuggers and unwinders know. It adds that to whatever it
 * sets, so let it set something, and then put back what was there. */
static void find_restorer(void)
{
	struct kernel_sigaction before = {}, after = {};
	struct sigaction any;

	sys(rt_sigaction, SIGTRAP, 0, &before, sizeof(before.mask));
	REAL(sigaction)(SIGTRAP, nullptr, &any);
	REAL(sigaction)(SIGTRAP, &any, nullptr);
	sys(rt_sigaction, SIGTRAP, &before, &after, sizeof(before.mask));
	restorer = after.restorer;
}

/* glibc's sigaction refuses this signal, so ask the kernel. */
void sampler_install_handler(void)
{
	struct kernel_sigaction before = {};
	struct kernel_sigaction action = { on_sample_signal,
					   SA_SIGINFO | SA_RESTART | SA_ONSTACK |
						   KERNEL_SA_RESTORER,
					   restorer, UINT64_MAX };

	sys(rt_sigaction, SAMPLE_SIGNAL, 0, &before, sizeof(before.mask));
	if (before.handler == on_sample_signal)
		return;
	if (before.flags & SA_SIGINFO && (uintptr_t)before.handler > (uintptr_t)SIG_IGN)
		cancel_handler = before.handler;
	sys(rt_sigaction, SAMPLE_SIGNAL, &action, 0, sizeof(action.mask));
}

void sampler_setup(void)
{
	const char *setting = secure_getenv("LINECOST_HZ"), *end = setting;
	uint64_t hz = setting ? text_scan_number(&end) : 0, bit = SIGNAL_BIT(SAMPLE_SIGNAL);

	if (end == setting || *end) {
		static const char complaint[] =
			"linecost: LINECOST_HZ is not a whole number; using the default\n";

		if (setting && *setting)
			sys(write, 2, complaint, sizeof(complaint) - 1);
		hz = DEFAULT_HZ;
	}
	period_ns = hz ? NS_PER_S / (hz < MAX_HZ ? hz : MAX_HZ) : 0;
	if (period_ns)
		arena_flag(&recording, RECORDING_SAMPLED);
	find_restorer();
	sampler_install_handler();
	sys(rt_sigprocmask, SIG_UNBLOCK, &bit, 0, sizeof(bit));
}

void sampler_start(struct sampler *sampler)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL };
	/* Expire at the very first tick: many threads do not live to see a second. */
	struct itimerspec schedule = { sys_timespec(period_ns), sys_timespec(1) };

	*sampler = (struct sampler){};
	advance(&sampler->exact_ns, 0, CLOCK_EXACT);
	if (!period_ns)
		return;
	advance(&sampler->ticks_ns, 0, CLOCK_TICKS);
	advance(&sampler->user_ticks_ns, 0, CLOCK_USER_TICKS);
	event._sigev_un._tid = (int)sys(gettid);
	if (sys(timer_create, sys_thread_clock(0, CLOCK_TICKS), &event, &sampler->timer) < 0)
		return;
	sampler->active = true;
	sys(timer_settime, sampler->timer, 0, &schedule, 0);
}

void sampler_stop(struct sampler *sampler)
{
	uint64_t mask = sys_block_signals(), bit = SIGNAL_BIT(SAMPLE_SIGNAL);
	uint64_t since_tick_ns = sampler_cover(sampler, 0);

	/* Reports share covered time among the samples, but none stands for a long stretch that
	 * ticks missed. */
	if (sampler->active && !sampler->perf_page && since_tick_ns >= PERF_AFTER_NS)
		add(&recording.header->covered_ns, -since_tick_ns);
	if (sampler->active)
		sys(timer_delete, sampler->timer);
	sampler->active = false;
	stop_perf(sampler);
	/* Samples held back by a raw mask would otherwise kill the next program after an exec. */
	while (mask & bit && sys(rt_sigtimedwait, &bit, 0, &(struct timespec){}, sizeof(bit)) > 0)
		continue;
	sys_restore_signals(mask);
}

bool sampler_ask(struct thread *thread)
{
	siginfo_t question = { .si_signo = SAMPLE_SIGNAL, .si_code = SI_QUEUE };
	uint64_t deadline_ns = sys_clock_ns(CLOCK_MONOTONIC) + ANSWER_WAIT_NS;

	store(&thread->sampler.answer, ANSWER_WANTED);
	sys(rt_tgsigqueueinfo, sys(getpid), thread->tid, SAMPLE_SIGNAL, &question);
	while (load(&thread->sampler.answer) == ANSWER_WANTED && load(&thread->running) &&
	       sys_clock_ns(CLOCK_MONOTONIC) < deadline_ns)
		sys_nap();
	return !load(&thread->running) || load(&thread->sampler.answer) == ANSWER_IDLE;
}

/* For want of /proc or of a descriptor. Asking the thread would interrupt it if it is asleep. */
static bool is_using_cpu(const struct thread *thread)
{
	struct timespec moment = sys_timespec(WATCH_NS);
	clockid_t clock = sys_thread_clock(thread->tid, CLOCK_EXACT);
	uint64_t before_ns = sys_clock_ns(clock);

	sys(nanosleep, &moment, 0);
	return sys_clock_ns(clock) > before_ns;
}

/* A worker that has just handed in its last job is still on its way to sleep, so it gets a moment.
 */
bool sampler_finds_busy(struct thread *thread)
{
	clockid_t clock = sys_thread_clock(thread->tid, CLOCK_EXACT);
	uint64_t enough_ns = sys_clock_ns(clock) + SETTLE_CPU_NS;
	uint64_t deadline_ns = sys_clock_ns(CLOCK_MONOTONIC) + SETTLE_WAIT_NS;
	char stat[128];

	while (sys_read_thread_file(thread->tid, "stat", stat, sizeof(stat))) {
		if (*sys_stat_fields(stat) != 'R')
			return false;
		if (sys_clock_ns(clock) > enough_ns || sys_clock_ns(CLOCK_MONOTONIC) > deadline_ns)
			return !sampler_ask(thread);
		sys_nap();
	}
	return load(&thread->running) && is_using_cpu(thread);
}

bool sampler_claims_overflow(const siginfo_t *info, const ucontext_t *context)
{
	struct thread *thread = thread_self();

	if (info->si_signo != SIGIO || info->si_code != SI_KERNEL || !thread ||
	    !thread->sampler.perf_page ||
	    !(*(const uint64_t *)&context->uc_sigmask & SIGNAL_BIT(SAMPLE_SIGNAL)))
		return false;
	stop_perf(&thread->sampler);
	return true;
}
