# The targets that check the project. The main Makefile includes this.
STAGE = $(abspath $(BUILD))/stage
TESTS ?= $(wildcard tests/*.bats)
BENCHES ?= $(filter-out %/common.py,$(wildcard tests/bench/*.py))

.PHONY: stage test bench lint lint-format lint-tidy lint-scripts lint-gcc lint-clang
stage: all
	@$(MAKE) -s install PREFIX=$(STAGE) DESTDIR= LDCONFIG=true

test: stage
	LINECOST_PREFIX=$(STAGE) tests/run $(TESTS)

bench: stage
	@for bench in $(BENCHES); do \
		echo "# $$bench"; LINECOST_PREFIX=$(STAGE) python3 $$bench || missed="$$missed $$bench"; \
	done; [ -z "$$missed" ] || { echo "These failed or missed a target:$$missed" >&2; exit 1; }

# Test programs are fixtures whose layout matters, so they are not reformatted.
FORMATTED = $(shell find instrument runtime samples tools -name '*.[ch]') \
	$(wildcard tests/unit/*.[ch] tests/fuzz/*.[ch])
TIDIED = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(FORMATTED)))
SHELL_SCRIPTS = $(sort $(shell find packaging tests samples -name '*.bats' -o -name '*.bash' -o -name '*.sh'; \
	grep -rlE '^.!/.*\b(ba)?sh$$' .ci packaging tests samples))
PYTHON_SCRIPTS = $(sort $(shell find tests -name '*.py'; grep -rlIE '^.!/.*python3$$' tests))

lint: lint-format lint-scripts lint-tidy lint-gcc lint-clang
lint-tidy: $(TIDIED)

lint-format: | $(AFTER_DEPS)
	@clang-format --dry-run -Werror $(FORMATTED)

lint-scripts: | $(AFTER_DEPS)
	shellcheck -x $(filter-out tests/cases/%.sh %.bats,$(SHELL_SCRIPTS))
	@# shellcheck sees neither what bats' `run` sets and `load` reads, nor that tests stand apart.
	shellcheck -e SC2030,SC2031,SC2034,SC2154 $(filter %.bats,$(SHELL_SCRIPTS))
	@# A case's build.sh gets lists of words in $$CC, $$CFLAGS and $$LDLIBS.
	shellcheck -e SC2086 $(filter tests/cases/%.sh,$(SHELL_SCRIPTS))
	pyflakes3 $(PYTHON_SCRIPTS)
	@# A Node.js other than Debian's does not look where Debian keeps eslint's modules.
	@# The default format needs a package that Debian only recommends.
	NODE_PATH=/usr/share/nodejs eslint --format unix tools/view/html

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(FORMATTED)) | $(GENERATED)
	@echo clang-tidy $<
	@clang-tidy --quiet $< -- $(BASE_FLAGS) $(TOOL_CPPFLAGS) -fno-caret-diagnostics
	@mkdir -p $(@D) && touch $@

lint-gcc lint-clang: lint-%: | $(AFTER_DEPS)
	$(MAKE) -s all CC=$* BUILD=$(BUILD)/$* WERROR=-Werror

include tests/fuzz/fuzz.mk
