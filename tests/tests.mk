# The targets that check the project. The main Makefile includes this.
STAGE = $(abspath $(BUILD))/stage
TESTS ?= $(wildcard tests/*.bats)
# What tests/deps installs: LLVM 22 under its plain names, and the programs from conda-forge.
export PATH := $(CURDIR)/build/tools/bin:/usr/lib/llvm-22/bin:$(PATH)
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
OWN_FILES = $(shell find .ci packaging tests samples -name node_modules -prune -o -type f -print)
SHELL_SCRIPTS = $(sort $(filter %.bats %.bash %.sh,$(OWN_FILES)) \
	$(shell grep -lIE '^.!/.*\b(ba)?sh$$' $(OWN_FILES)))
PYTHON_SCRIPTS = $(sort $(filter %.py,$(OWN_FILES)) $(shell grep -lIE '^.!/.*python3$$' $(OWN_FILES)))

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
	tests/lint/node_modules/.bin/eslint --config tests/lint/eslint.config.js tools/view/html tests/lint

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(FORMATTED)) | $(GENERATED)
	@echo clang-tidy $<
	@clang-tidy --quiet $< -- $(BASE_FLAGS) $(TOOL_CPPFLAGS) -fno-caret-diagnostics
	@mkdir -p $(@D) && touch $@

lint-gcc lint-clang: lint-%: | $(AFTER_DEPS)
	$(MAKE) -s all CC="$(if $(filter gcc,$*),$(CC),clang)" BUILD=$(BUILD)/$* WERROR=-Werror

include tests/fuzz/fuzz.mk
