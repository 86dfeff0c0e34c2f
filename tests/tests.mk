# The targets that check the project. The main Makefile includes this.
STAGE = $(abspath $(BUILD))/stage
TESTS ?= $(wildcard tests/*.bats)
BENCHES ?= $(filter-out %/common.py,$(wildcard tests/bench/*.py))

.PHONY: stage test bench
stage: all
	@$(MAKE) -s install PREFIX=$(STAGE) DESTDIR= LDCONFIG=true

test: stage
	LINECOST_PREFIX=$(STAGE) bats $(TESTS)

bench: stage
	set -e; for bench in $(BENCHES); do LINECOST_PREFIX=$(STAGE) python3 $$bench; done
