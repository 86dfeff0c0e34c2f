/* Reads the kernel's perf events; perf_event_open(2) describes the records.
 *
 * Each CPU has a ring of its own, and a process may exec on one CPU and be sampled on the next. So
 * records wait until every ring must have caught up, and are then handed on in the order of time.
 */
#include "tools/system/events.h"

#include "tools/base/fail.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	RING_BYTES = 512 * 1024, /* what kernel.perf_event_mlock_kb allows anyone by default */
	CATCH_UP_NS = 100 * 1000 * 1000,
	READ_LOST = 1 << 4, /* PERF_FORMAT_LOST, which headers before Linux 6.0 lack */
};

struct ring {
	int fd;
	struct perf_event_mmap_page *page;
};

struct record {
	struct perf_event_header header;
	union {
		struct {
			uint32_t pid, tid;
			uint64_t time_ns, depth;
			uint64_t chain[];
		} sample;
		struct {
			uint32_t pid, tid;
			uint64_t start, length, offset, device, inode, generation;
			uint32_t protection, flags;
			char path[];
		} map;
		struct {
			uint32_t pid, tid;
			char name[];
		} comm;
		struct {
			uint32_t pid, parent_pid, tid, parent_tid;
		} task;
		struct {
			uint64_t id, count;
		} lost;
	};
};

static size_t mapping_bytes(void)
{
	return (size_t)getpagesize() + RING_BYTES;
}

static int open_event(struct perf_event_attr attributes, int tid, int cpu)
{
	attributes.type = PERF_TYPE_SOFTWARE;
	attributes.size = sizeof(attributes);
	attributes.use_clockid = true;
	attributes.clockid = CLOCK_MONOTONIC;
	return (int)syscall(SYS_perf_event_open, &attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

bool events_refuse(int number, const char *what, int level_needed, GError **error)
{
	g_autofree char *level = nullptr;

	if (number == EMFILE)
		return fail(error,
			    "cannot sample %s: too many threads for the limit on open files; raise "
			    "`ulimit -Hn`, or run as root",
			    what);
	if (number != EACCES && number != EPERM)
		return fail(
			error,
			"cannot sample %s: perf_event_open: %s; it needs Linux 4.1 or later with "
			"CONFIG_PERF_EVENTS, and `linecost run` does not",
			what, g_strerror(number));
	g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &level, nullptr, nullptr);
	if (geteuid() == 0 || !level || g_ascii_strtoll(level, nullptr, 10) <= level_needed)
		return fail(error,
			    "not allowed to sample %s, whatever kernel.perf_event_paranoid says; "
			    "that takes root or CAP_PERFMON (for a container, `--cap-add PERFMON`)",
			    what);
	return fail(error,
		    "not allowed to sample %s, as kernel.perf_event_paranoid is %s; run as root or "
		    "with CAP_PERFMON, or set `sysctl kernel.perf_event_paranoid=%d`%s",
		    what, g_strstrip(level), level_needed,
		    level_needed ? "" : " (--pid or --process on your own programs needs only 2)");
}

/* A ring belongs to an event of our own that counts nothing, so it outlives what is watched. */
static bool add_ring(struct events *events, int cpu, GError **error)
{
	struct perf_event_attr attributes = { .config = PERF_COUNT_SW_DUMMY,
					      .exclude_kernel = true,
					      .watermark = true,
					      .wakeup_watermark = RING_BYTES / 4 };
	struct ring ring = { open_event(attributes, 0, cpu), nullptr };

	if (ring.fd < 0)
		return events_refuse(errno, "this machine", 0, error);
	ring.page = mmap(nullptr, mapping_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, ring.fd, 0);
	if (ring.page == MAP_FAILED) {
		fail(error,
		     "cannot lock memory for samples: %s; end other profilers, or raise "
		     "`ulimit -l` or kernel.perf_event_mlock_kb",
		     g_strerror(errno));
		close(ring.fd);
		return false;
	}
	g_array_append_val(events->rings, ring);
	g_array_append_val(events->cpus, cpu);
	return true;
}

bool events_init(struct events *events, uint64_t period_ns, GError **error)
{
	g_autofree char *statistics = nullptr;

	*events = (struct events){ .period_ns = period_ns,
				   .cpus = g_array_new(false, false, sizeof(int)),
				   .rings = g_array_new(false, false, sizeof(struct ring)),
				   .clocks = g_array_new(false, false, sizeof(int)),
				   .pending = g_ptr_array_new_with_free_func(g_free),
				   .stop_fd = eventfd(0, EFD_CLOEXEC) };
	if (events->stop_fd < 0)
		return events_refuse(errno, "this machine", 0, error);
	if (!g_file_get_contents("/proc/stat", &statistics, nullptr, nullptr))
		return fail(error, "cannot list the CPUs in /proc/stat; mount /proc");
	for (const char *at = statistics; (at = strstr(at + 1, "\ncpu"));)
		if (!add_ring(events, (int)g_ascii_strtoll(at + strlen("\ncpu"), nullptr, 10),
			      error))
			return false;
	return true;
}

void events_clear(struct events *events)
{
	for (unsigned i = 0; i < events->clocks->len; i++)
		close(g_array_index(events->clocks, int, i));
	for (unsigned i = 0; i < events->rings->len; i++) {
		munmap(g_array_index(events->rings, struct ring, i).page, mapping_bytes());
		close(g_array_index(events->rings, struct ring, i).fd);
	}
	close(events->stop_fd);
	g_array_unref(events->cpus);
	g_array_unref(events->rings);
	g_array_unref(events->clocks);
	g_ptr_array_unref(events->pending);
}

static int open_clock(const struct events *events, int tid, int cpu)
{
	struct perf_event_attr attributes = {
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = events->period_ns,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
		.read_format = READ_LOST,
		.inherit = tid != EVERY_THREAD,
		.exclude_kernel = events->user_only,
		.exclude_callchain_kernel = events->user_only,
		.mmap = true,
		.mmap2 = true,
		.comm = true,
		.comm_exec = true,
		.task = true,
		.sample_id_all = true,
	};
	int fd = open_event(attributes, tid, cpu);

	attributes.read_format = 0;
	return fd < 0 && errno == EINVAL ? open_event(attributes, tid, cpu) : fd;
}

static int watch_on_each_cpu(struct events *events, int tid)
{
	for (unsigned i = 0; i < events->rings->len; i++) {
		int fd = open_clock(events, tid, g_array_index(events->cpus, int, i));

		if (fd < 0)
			return errno;
		g_array_append_val(events->clocks, fd);
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT,
			  g_array_index(events->rings, struct ring, i).fd) != 0)
			return errno;
	}
	return 0;
}

int events_watch(struct events *events, int tid)
{
	int number = watch_on_each_cpu(events, tid);

	if (number != EACCES || tid == EVERY_THREAD || events->clocks->len)
		return number;
	events->user_only = true;
	return watch_on_each_cpu(events, tid);
}

/* All records but samples end with their time. */
static uint64_t time_of(const struct record *record)
{
	return record->header.type == PERF_RECORD_SAMPLE ?
		       record->sample.time_ns :
		       ((const uint64_t *)record)[record->header.size / sizeof(uint64_t) - 1];
}

static int compare_times(const void *left, const void *right)
{
	uint64_t a = time_of(*(struct record *const *)left),
		 b = time_of(*(struct record *const *)right);

	return (a > b) - (a < b);
}

static void empty_ring(struct events *events, struct perf_event_mmap_page *page)
{
	const char *data = (const char *)page + page->data_offset;
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);

	for (uint64_t tail = page->data_tail; tail < head;) {
		size_t at = tail % RING_BYTES;
		size_t size_bytes = ((const struct perf_event_header *)(data + at))->size;
		size_t before_wrap = MIN(size_bytes, RING_BYTES - at);
		char *copy = g_malloc(size_bytes);

		memcpy(copy, data + at, before_wrap);
		memcpy(copy + before_wrap, data, size_bytes - before_wrap);
		g_ptr_array_add(events->pending, copy);
		tail += size_bytes;
	}
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
}

/* Markers divide the chain into the kernel's part and the user's. Of the user's only the first
 * address is sound: the rest is found by frame pointers, which most programs lack. */
static void read_chain(struct event *event, const uint64_t *chain, uint64_t depth)
{
	for (uint64_t i = 0; i + 1 < depth; i++) {
		if (chain[i] == PERF_CONTEXT_USER) {
			event->user_address = chain[i + 1];
			return;
		}
		if (chain[i] != PERF_CONTEXT_KERNEL)
			continue;
		event->kernel_chain = chain + i + 1;
		for (; i + 1 < depth && chain[i + 1] < PERF_CONTEXT_MAX; i++)
			event->kernel_depth++;
	}
}

static void hand_on(struct events *events, const struct record *record)
{
	struct event event = { .pid = record->comm.pid,
			       .tid = record->comm.tid,
			       .time_ns = time_of(record) };

	switch (record->header.type) {
	case PERF_RECORD_SAMPLE:
		event.kind = EVENT_SAMPLE;
		read_chain(&event, record->sample.chain, record->sample.depth);
		break;
	case PERF_RECORD_MMAP2:
		event.kind = EVENT_MAP;
		event.mapped = (struct mapped){ .start = record->map.start,
						.end = record->map.start + record->map.length,
						.offset = record->map.offset,
						.inode = record->map.inode,
						.generation = record->map.generation,
						.path = record->map.path };
		event.mapped.time_ns =
			g_get_real_time() * 1000 - (int64_t)(events_now_ns() - event.time_ns);
		break;
	case PERF_RECORD_COMM:
		event.kind = record->header.misc & PERF_RECORD_MISC_COMM_EXEC ? EVENT_EXEC :
										EVENT_RENAME;
		event.name = record->comm.name;
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		event.kind = record->header.type == PERF_RECORD_FORK ? EVENT_FORK : EVENT_EXIT;
		event.tid = record->task.tid;
		event.parent_pid = record->task.parent_pid;
		event.parent_tid = record->task.parent_tid;
		break;
	case PERF_RECORD_LOST:
		events->lost += record->lost.count;
		return;
	default:
		events->throttles += record->header.type == PERF_RECORD_THROTTLE;
		return;
	}
	events->handler(events->data, &event);
}

static void read_until(struct events *events, uint64_t time_ns)
{
	GPtrArray *pending = events->pending;
	unsigned done = 0;

	for (unsigned i = 0; i < events->rings->len; i++)
		empty_ring(events, g_array_index(events->rings, struct ring, i).page);
	g_ptr_array_sort(pending, compare_times);
	for (; done < pending->len && time_of(pending->pdata[done]) < time_ns; done++)
		hand_on(events, pending->pdata[done]);
	if (done)
		g_ptr_array_remove_range(pending, 0, done);
}

static void *keep_reading(void *data)
{
	struct events *events = data;
	unsigned count = events->rings->len;
	g_autofree struct pollfd *waits = g_new0(struct pollfd, count + 1);

	for (unsigned i = 0; i < count; i++)
		waits[i] = (struct pollfd){ g_array_index(events->rings, struct ring, i).fd, POLLIN,
					    0 };
	waits[count] = (struct pollfd){ events->stop_fd, POLLIN, 0 };
	while (poll(waits, count + 1, -1) < 0 || !waits[count].revents)
		read_until(events, events_now_ns() - CATCH_UP_NS);
	return nullptr;
}

void events_start(struct events *events, event_handler *handler, void *data)
{
	events->handler = handler;
	events->data = data;
	events->reader = g_thread_new("linecost", keep_reading, events);
}

void events_stop(struct events *events)
{
	uint64_t lost = 0;

	/* A ring tells of a loss only once it has room again, which may be never. */
	for (unsigned i = 0; i < events->clocks->len; i++) {
		int fd = g_array_index(events->clocks, int, i);
		uint64_t count_and_lost[2];

		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
		if (read(fd, count_and_lost, sizeof(count_and_lost)) == sizeof(count_and_lost))
			lost += count_and_lost[1];
	}
	eventfd_write(events->stop_fd, 1);
	g_thread_join(events->reader);
	read_until(events, UINT64_MAX);
	events->lost = MAX(events->lost, lost);
}
