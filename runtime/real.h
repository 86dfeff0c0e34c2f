/* The libc functions that the runtime stands in front of.
 *
 * A dynamic program reaches them through dlsym. A static one has glibc's internal names, which
 * the linker script pulls in.
 */
#pragma once

#include "entry.h"

/* Weak, so that a static program which defines the same function still links. */
#define WRAPPER EXPORT [[gnu::weak]]

/* Each with its name in a static glibc. */
#define REAL_FUNCTIONS(X)                                 \
	X(pthread_create, __pthread_create)               \
	X(pthread_cancel, __pthread_cancel)               \
	X(pthread_setcanceltype, __pthread_setcanceltype) \
	X(thrd_create, __thrd_create)                     \
	X(sigaction, __sigaction)                         \
	X(signal, __bsd_signal)                           \
	X(execve, __execve)                               \
	X(execvpe, __execvpe)                             \
	X(setuid, __setuid)                               \
	X(setgid, __setgid)                               \
	X(setreuid, __setreuid)                           \
	X(setregid, __setregid)                           \
	X(setresuid, __setresuid)                         \
	X(setresgid, __setresgid)

enum real_function {
#define X(name, alias) REAL_##name,
	REAL_FUNCTIONS(X)
#undef X
};

#define REAL(name) ((typeof(&name))real_find(REAL_##name))

/* Signal-safe after its first call. */
void *real_find(enum real_function function);

/* False if the loader finds libc first, as when only a library or plug-in links the runtime. */
bool real_is_wrapped(void);

/* Turns the kernel's result into libc's: -1 with errno set. */
int real_result(long result);
