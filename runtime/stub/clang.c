/* Finds the counters of clang's --coverage.
 *
 * clang emits no table of them, only code that writes them out. With the linker's --wrap on the
 * calls that this code makes (pkg-config and `linecost cc` pass it), the stub runs it once at
 * start-up and listens. Without --wrap this file is not linked, and .gcda files give the counts.
 */
#include "stub.h"

#define WRAPPED(name, ...)                      \
	void __real_##name(__VA_ARGS__);        \
	HIDDEN void __wrap_##name(__VA_ARGS__); \
	void __wrap_##name(__VA_ARGS__)

static bool listening, linked;
static const char *gcda_path;
static uint32_t stamp, ident;

WRAPPED(llvm_gcda_start_file, const char *path, uint32_t version, uint32_t checksum)
{
	gcda_path = path;
	stamp = checksum;
	if (!listening)
		__real_llvm_gcda_start_file(path, version, checksum);
}

WRAPPED(llvm_gcda_emit_function, uint32_t number, uint32_t line_checksum, uint32_t graph_checksum)
{
	ident = number;
	if (!listening)
		__real_llvm_gcda_emit_function(number, line_checksum, graph_checksum);
}

WRAPPED(llvm_gcda_emit_arcs, uint32_t count, uint64_t *counters)
{
	if (listening)
		linecost_gcov_function(&linecost_anchor, ident, counters, count);
	else
		__real_llvm_gcda_emit_arcs(count, counters);
}

WRAPPED(llvm_gcda_summary_info, void)
{
	if (!listening)
		__real_llvm_gcda_summary_info();
}

WRAPPED(llvm_gcda_end_file, void)
{
	if (listening)
		linecost_gcov_unit(&linecost_anchor, gcda_path, stamp);
	else
		__real_llvm_gcda_end_file();
}

/* The library calls its writers and clearers in order, so a pair on either side of an object
 * file's own brackets them. */
WRAPPED(llvm_gcov_init, void (*write_out)(void), void (*clear)(void))
{
	if (!linked) {
		linecost_start();
		__real_llvm_gcov_init(linecost_gcov_pause, linecost_gcov_pause);
	}
	linked = listening = true;
	write_out();
	listening = false;
	__real_llvm_gcov_init(write_out, clear);
}

void linecost_attach_clang(void)
{
	if (linked)
		__real_llvm_gcov_init(linecost_gcov_resume, linecost_gcov_resume);
}
