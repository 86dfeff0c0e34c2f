# make deps demo    install the packages, build, and show a report
# make deps test    run the tests
# make deps lint    check the layout, and run the linters
VERSION = 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
LDCONFIG ?= ldconfig
CFLAGS ?= -O2 -g
# For the tools alone, such as -fsanitize=address: the runtime lives inside other programs.
TOOL_FLAGS ?=

IS_RECENT = $(1) -E -dM -x c /dev/null 2>/dev/null | \
	awk '/ __GNUC__ / && $$3 >= 16 || / __clang_major__ / && $$3 >= 22 { ok = 1 } END { exit !ok }'
# Chosen at its first use, which is after `make deps`.
ifeq ($(origin CC),default)
CC = $(eval CC := $(firstword \
	$(shell for cc in gcc gcc-16 clang-22; do $(call IS_RECENT,$$cc) && echo $$cc && break; done) gcc))$(CC)
endif

ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell nproc)
endif

# V=1 shows whole commands.
BRIEF = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo "  CC $@";))

PACKAGES = glib-2.0 libdw libelf json-c
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat-security -Wundef
BASE_FLAGS = -std=gnu23 -D_GNU_SOURCE -I. $(WARNINGS)
# Expanded late, so that `make deps` can install the packages first.
TOOL_CPPFLAGS = -I$(BUILD)/generated -DLINECOST_VERSION='"$(VERSION)"' -DLINECOST_CLANG_WRAP='"$(CLANG_WRAP)"' \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
TOOL_LIBS = $(shell pkg-config --libs $(PACKAGES)) -l:libsupc++.a -lm
# No debug information, so that a static runtime is never taken for the user's code; no calls that
# the compiler invents, which a sanitizer would intercept; no canary, which needs thread storage.
RUNTIME_FLAGS = -O2 -fPIC -fvisibility=hidden -fno-builtin -fno-stack-protector -U_FORTIFY_SOURCE \
	-fasynchronous-unwind-tables
# See runtime/stub/clang.c.
WRAP = -Wl,--wrap=
CLANG_WRAP = $(addprefix $(WRAP)llvm_,gcov_init gcda_start_file gcda_emit_function \
	gcda_emit_arcs gcda_summary_info gcda_end_file)

RUNTIME_SOURCES = $(wildcard runtime/*.c)
STUB_SOURCES = $(wildcard runtime/stub/*.c)
# The tools identify builds and add recordings up with the runtime's own code.
TOOL_SOURCES = $(wildcard tools/*/*.c instrument/*.c instrument/*/*.c) $(addprefix runtime/,arena.c identity.c sys.c)
RUNTIME_OBJECTS = $(RUNTIME_SOURCES:%.c=$(BUILD)/guest/%.o)
STUB_OBJECTS = $(STUB_SOURCES:%.c=$(BUILD)/guest/%.o)
TOOL_OBJECTS = $(TOOL_SOURCES:%.c=$(BUILD)/host/%.o)
LIBRARIES = $(addprefix $(BUILD)/lib/liblinecost,.so.1 .so .a _stub.a _static.a)

.PHONY: all compiler deps demo install uninstall deb clean
all: $(BUILD)/bin/linecost $(LIBRARIES)

# `make deps GOAL` must finish installing before it compiles anything.
AFTER_DEPS = $(filter deps,$(MAKECMDGOALS))

compiler: | $(AFTER_DEPS)
	@$(call IS_RECENT,$(CC)) || \
		{ echo "Building linecost needs GCC 16 or clang 22; install one, or name it in CC" >&2; exit 1; }

$(BUILD)/guest/%.o: %.c Makefile | compiler
	@mkdir -p $(@D)
	$(BRIEF)$(CC) $(BASE_FLAGS) $(RUNTIME_FLAGS) $(WERROR) -MMD -MP -c $< -o $@

$(BUILD)/host/%.o: %.c Makefile | compiler
	@mkdir -p $(@D)
	$(BRIEF)$(CC) $(BASE_FLAGS) $(TOOL_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(TOOL_FLAGS) $(WERROR) -MMD -MP -c $< -o $@

GENERATED = $(BUILD)/generated/syscall_names.h
$(TOOL_OBJECTS): | $(GENERATED)

$(BUILD)/generated/syscall_names.h: Makefile | compiler
	@mkdir -p $(@D)
	$(CC) -E -dM -include asm/unistd.h -x c /dev/null | \
		sed -n 's/^#define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "\1",/p' >$@

$(BUILD)/bin/linecost: $(TOOL_OBJECTS)
	@mkdir -p $(@D)
	$(BRIEF)$(CC) $(CFLAGS) $(TOOL_FLAGS) $(LDFLAGS) $^ -o $@ $(TOOL_LIBS)

# Bound at load, as a signal handler must not enter the loader; never unloaded, as it has handlers.
$(BUILD)/lib/liblinecost.so.1: $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	$(BRIEF)$(CC) -shared -Wl,-soname,$(@F),-z,now,-z,nodelete,-Bsymbolic $^ -o $@

# One object, so that a static program gets all of it, and none of its inner names.
$(BUILD)/guest/whole.o: $(RUNTIME_OBJECTS)
	$(LD) -r $^ -o $@
	objcopy --localize-hidden $@

$(BUILD)/lib/liblinecost_static.a: $(BUILD)/guest/whole.o
$(BUILD)/lib/liblinecost_stub.a: $(STUB_OBJECTS)
$(BUILD)/lib/liblinecost_%.a:
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/lib/liblinecost.so $(BUILD)/lib/liblinecost.a: $(BUILD)/lib/%: runtime/%.ld
	install -D -m 644 $< $@

TO = $(DESTDIR)$(PREFIX)
MANUAL = share/man/man1/linecost.1
COMPLETION = share/bash-completion/completions/linecost
INSTALLED = bin/linecost $(LIBRARIES:$(BUILD)/%=%) lib/pkgconfig/linecost.pc $(MANUAL) $(COMPLETION) \
	lib/linecost/liblinecost.so lib/linecost/liblinecost.so.1
REFRESH_LOADER = if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then $(LDCONFIG); fi

# Where the loader does not search, pkg-config's flags link to a twin in lib/linecost whose soname
# is the runtime's full path. An rpath would do the same, but glibc crashes on one in -static-pie.
install: all
	install -D -t "$(TO)/bin" $(BUILD)/bin/linecost
	install -D -m 644 -t "$(TO)/lib" $(LIBRARIES)
	install -D -m 644 packaging/linecost.1 "$(TO)/$(MANUAL)"
	install -D -m 644 packaging/completion.bash "$(TO)/$(COMPLETION)"
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|; s|@CLANG_WRAP@|$(CLANG_WRAP)|' \
		runtime/linecost.pc.in | install -D -m 644 /dev/stdin "$(TO)/lib/pkgconfig/linecost.pc"
ifeq ($(filter /usr /usr/local,$(PREFIX)),)
	install -D -m 644 -t "$(TO)/lib/linecost" $(BUILD)/lib/liblinecost.so
	$(BRIEF)$(CC) -shared -Xlinker -soname="$(PREFIX)/lib/liblinecost.so.1" $(RUNTIME_OBJECTS) \
		-o "$(TO)/lib/linecost/liblinecost.so.1"
endif
	$(REFRESH_LOADER)

uninstall:
	for file in $(INSTALLED); do rm -f "$(TO)/$$file"; done
	if [ -d "$(TO)/lib/linecost" ]; then rmdir "$(TO)/lib/linecost"; fi
	$(REFRESH_LOADER)

DEB_FOLDER ?= $(BUILD)
deb: all
	packaging/deb $(VERSION) "$(DEB_FOLDER)" $(MAKE) -s -o all install PREFIX=/usr

# With only these goals beside it, the packages for tests and lint are left out.
BUILD_GOALS = all demo install deb
OTHER_GOALS = $(filter-out deps,$(MAKECMDGOALS))
deps:
	tests/deps $(if $(OTHER_GOALS),$(if $(filter-out $(BUILD_GOALS),$(OTHER_GOALS)),,build))

SAMPLE ?= swap_sort
DEMO = $(BUILD)/demo/$(SAMPLE)
demo: all
	@rm -rf $(BUILD)/demo && mkdir -p $(BUILD)/demo
	gcc -O2 -g -fprofile-arcs -ftest-coverage $(if $(filter threads,$(SAMPLE)),-pthread) \
		samples/$(SAMPLE).c -o $(DEMO) -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -llinecost
	$(DEMO)
	$(BUILD)/bin/linecost $(DEMO)

clean:
	rm -rf $(BUILD)

-include tests/tests.mk
-include $(RUNTIME_OBJECTS:.o=.d) $(STUB_OBJECTS:.o=.d) $(TOOL_OBJECTS:.o=.d)
