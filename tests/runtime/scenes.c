/* scenes NAME: takes 1,000 steps, and then acts out one scene. A failed check aborts. */
#define _GNU_SOURCE
#include <assert.h>
#include <grp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long modulus = 1000003, steps, alarms;
static char *program;

static void take_steps(void)
{
	for (int i = 0; i < 1000; i++)
		steps++; /* step */
}

static void *burn(void *result)
{
	unsigned long x = 1;

	/* clang-format off */
	for (long i = 0; i < 10000000; i++) x = (x * 31 + 7) % modulus; /* burn */
	/* clang-format on */
	return x < modulus ? result : NULL;
}

static void end(void)
{
}

static void work(void)
{
	burn(NULL);
}

static void threads(void)
{
	pthread_t thread;
	int status;

	assert(pthread_create(&thread, NULL, burn, NULL) == 0);
	assert(pthread_join(thread, NULL) == 0);
	if (fork() == 0) {
		take_steps();
		_exit(0);
	}
	assert(wait(&status) > 0 && status == 0);
}

static void serve(void)
{
	puts("ready");
	fflush(stdout);
	getchar();
}

static void crash(void)
{
	*(volatile int *)(modulus - modulus + 8) = 1;
}

static void overrun(void)
{
	volatile char *volatile block = malloc(1);

	block[1] = 1;
}

static void bare_exit(void)
{
	syscall(SYS_exit, 7);
}

static void bare_fork(void)
{
	if (syscall(SYS_fork) == 0)
		take_steps();
	else
		wait(NULL);
}

static void *spin(void *unused)
{
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	while (modulus)
		alarms++;
	return unused;
}

static void cancel_midway(void)
{
	pthread_t thread;

	assert(pthread_create(&thread, NULL, spin, NULL) == 0);
	while (!alarms)
		usleep(1000);
	assert(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
}

static void *cancel_own(void *unused)
{
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	pthread_cancel(pthread_self());
	return unused;
}

static void cancel_self(void)
{
	pthread_t thread;

	assert(pthread_create(&thread, NULL, cancel_own, NULL) == 0);
	assert(pthread_join(thread, NULL) == 0);
	burn(NULL);
}

static void drop_rights(void)
{
	assert(chdir("/") == 0 && setgroups(0, NULL) == 0);
	assert(setgid(65534) == 0 && setuid(65534) == 0);
	take_steps();
	burn(NULL);
	assert(system("! grep -q '^Uid:.0' /proc/$PPID/task/*/status") == 0);
	_exit(0);
}

static void family(void)
{
	char *command;

	if (fork() == 0)
		execl(program, program, "end", NULL);
	wait(NULL);
	assert(asprintf(&command, "%s end", program) > 0 && system(command) == 0);
	execl(program, program, "end", NULL);
}

static void on_alarm(int number)
{
	alarms += number == SIGPROF;
}

static void print_signal_state(void)
{
	struct sigaction action;
	sigset_t mask;
	stack_t stack;

	sigprocmask(SIG_BLOCK, NULL, &mask);
	for (int number = 1; number < NSIG; number++) {
		if (sigaction(number, NULL, &action) != 0)
			continue;
		printf("%d: %d %d %x %lx %d\n", number, action.sa_handler == SIG_DFL,
		       action.sa_handler == on_alarm, action.sa_flags,
		       *(unsigned long *)&action.sa_mask, sigismember(&mask, number));
	}
	sigaltstack(NULL, &stack);
	printf("stack %d %zu\n", stack.ss_flags, stack.ss_size);
}

/* Prints all that a program can see of its signals, and then what the next program inherits. */
static void read_back(void)
{
	static char room[65536];
	struct sigaction action = { .sa_handler = on_alarm, .sa_flags = SA_ONSTACK | SA_RESETHAND };
	struct itimerval timer = { { 0, 4000 }, { 0, 4000 } };

	print_signal_state();
	sigaddset(&action.sa_mask, SIGHUP);
	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGUSR2, &action, NULL);
	raise(SIGUSR2);
	sigprocmask(SIG_BLOCK, &action.sa_mask, NULL);
	assert(signal(SIGPIPE, SIG_IGN) != SIG_ERR && signal(SIGPROF, on_alarm) == SIG_DFL);
	setitimer(ITIMER_PROF, &timer, NULL);
	for (size_t size = 2048; size <= sizeof(room); size *= 32) {
		sigaltstack(&(stack_t){ room, 0, size }, NULL);
		burn(NULL);
		print_signal_state();
	}
	setitimer(ITIMER_PROF, &(struct itimerval){ 0 }, &timer);
	assert(alarms > 0 && timer.it_interval.tv_usec == 4000);
	fflush(stdout);
	/* Whether glibc's own two signals are ignored is no business of the program's. */
	execlp("sh", "sh", "-c",
	       "ls /proc/self/fd; cat /proc/$$/timers;"
	       "exec sed -nE '/^(SigPnd|SigBlk|ShdPnd)/p; s/^(SigIgn).*(.{7})$/\\1 \\2/p' "
	       "/proc/self/status",
	       NULL);
}

/* Says how a child that crashes is seen to end. */
static void watch_crash(void)
{
	int status;

	if (fork() == 0)
		crash();
	wait(&status);
	printf("%x\n", status);
}

/* Makes ever new stacks for a fifth of a second, so that the recording grows. */
static unsigned long branch_out(unsigned long path, int depth)
{
	if (depth == 0)
		return path % modulus;
	if (path & 1)
		return branch_out(path >> 1, depth - 1) + 1;
	return branch_out(path >> 1, depth - 1) + 2;
}

static void grow(void)
{
	for (unsigned long path = 1; clock() < CLOCKS_PER_SEC / 5;)
		for (int i = 0; i < 1000; i++)
			alarms += branch_out(path = path * 6364136223846793005 + 1, 60);
	puts("done");
}

static void descend(int depth)
{
	volatile char page[4000] = "";

	if (depth == *page)
		burn(NULL);
	else
		descend(depth - 1);
}

static void deep(void)
{
	descend(1500);
}

static volatile int handed_in, ending;

static void *finish_job(void *unused)
{
	unsigned long long end;

	handed_in = 1;
	while (!ending)
		continue;
	end = __builtin_ia32_rdtsc() + 300000; /* about 0.1 ms */
	while (__builtin_ia32_rdtsc() < end)
		continue;
	pause();
	return unused;
}

/* Ends while a worker is on its way to sleep. */
static void last_job(void)
{
	pthread_t worker;

	pthread_create(&worker, NULL, finish_job, NULL);
	while (!handed_in)
		continue;
	ending = 1;
	_exit(0);
}

#define SCENE(name)         \
	{                   \
#name, name \
	}

static const struct {
	const char *name;
	void (*act)(void);
} scenes[] = {
	SCENE(end),	      SCENE(work),	  SCENE(threads),     SCENE(serve),
	SCENE(crash),	      SCENE(overrun),	  SCENE(bare_exit),   SCENE(bare_fork),
	SCENE(cancel_midway), SCENE(cancel_self), SCENE(drop_rights), SCENE(family),
	SCENE(read_back),     SCENE(watch_crash), SCENE(grow),	      SCENE(deep),
	SCENE(last_job),
};

int main(int argc, char **argv)
{
	assert(argc == 2);
	program = argv[0];
	take_steps();
	for (size_t i = 0; i < sizeof(scenes) / sizeof(scenes[0]); i++) {
		if (strcmp(argv[1], scenes[i].name) == 0) {
			scenes[i].act();
			return 0;
		}
	}
	abort();
}
