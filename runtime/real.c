/* The libc functions that the runtime stands in front of. */
#include "real.h"

#include "sys.h"

#include <dlfcn.h>
#include <errno.h>

#pragma weak dlsym
#pragma weak dlerror

#define X(name, alias) [[gnu::weak]] extern void static_##name(void) __asm__(#alias);
REAL_FUNCTIONS(X)
#undef X

static struct {
	const char *name;
	void *address;
} functions[] = {
#define X(name, alias) { #name, (void *)static_##name },
	REAL_FUNCTIONS(X)
#undef X
};

static void resolve_all(void)
{
	static bool resolved;

	if (load(&resolved) || static_pthread_create)
		return;
	for (size_t i = 0; i < LENGTH(functions); i++) {
		void *next = dlsym(RTLD_NEXT, functions[i].name);

		if (next)
			functions[i].address = next;
		else
			dlerror();
	}
	store(&resolved, true);
}

void *real_find(enum real_function function)
{
	resolve_all();
	return functions[function].address;
}

bool real_is_wrapped(void)
{
	return real_find(REAL_pthread_create) != nullptr;
}

int real_result(long result)
{
	if (result >= 0)
		return (int)result;
	errno = (int)-result;
	return -1;
}
