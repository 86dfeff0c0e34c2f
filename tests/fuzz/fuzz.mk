# The fuzzers and the property tests (docs/testing.md). tests/tests.mk includes this.
FUZZ = $(BUILD)/fuzz
FUZZERS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_FLAGS = -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
LIBRARY_SOURCES = $(filter-out tools/command/%,$(TOOL_SOURCES))
FUZZ_OBJECTS = $(patsubst %.c,$(FUZZ)/%.o,$(LIBRARY_SOURCES) runtime/eh_frame.c runtime/eh_step.c)

$(FUZZ)/%.o: %.c Makefile | $(GENERATED)
	@mkdir -p $(@D)
	$(FUZZ_CC) $(BASE_FLAGS) $(TOOL_CPPFLAGS) $(FUZZ_FLAGS) -MMD -MP -c $< -o $@

$(FUZZ)/library.a: $(FUZZ_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(FUZZERS:%=$(FUZZ)/bin/%): $(FUZZ)/bin/%: $(FUZZ)/tests/fuzz/fuzz_%.o $(FUZZ)/tests/fuzz/common.o $(FUZZ)/library.a
	@mkdir -p $(@D)
	$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $^ -o $@ $(TOOL_LIBS)

$(FUZZ)/seeds.ok: tests/fuzz/seeds tests/fuzz/programs/seed.c | stage
	PATH="$(STAGE)/bin:$$PATH" tests/fuzz/seeds $(FUZZ)/seeds
	@touch $@

.PHONY: fuzzers fuzz fuzz-quick
fuzzers: $(FUZZERS:%=$(FUZZ)/bin/%) $(FUZZ)/seeds.ok

fuzz: fuzzers
	tests/fuzz/run $(FUZZ) $(FUZZ_SECONDS) $(FUZZERS)

fuzz-quick: fuzzers
	tests/fuzz/run $(FUZZ) quick $(FUZZERS)

-include $(FUZZ_OBJECTS:.o=.d) $(wildcard $(FUZZ)/tests/fuzz/*.d)

UNIT_TESTS = $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
test: $(UNIT_TESTS)

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/host/tests/%.o $(LIBRARY_SOURCES:%.c=$(BUILD)/host/%.o)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(TOOL_FLAGS) $(LDFLAGS) $^ -o $@ $(TOOL_LIBS)

-include $(wildcard $(BUILD)/host/tests/unit/*.d)
