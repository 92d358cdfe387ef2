# SPDX-License-Identifier: GPL-2.0
# make O=dir [runner|model|bench|fuzzer]: the programs that load a build of a tree.

O ?= .
FUZZ_CC ?= clang

flags := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wshadow -Wmissing-prototypes \
	 -Wno-unused-parameter -Wno-sign-compare -Wno-missing-field-initializers
compile = $(flags) -g -fvisibility=hidden -MMD -MP -c -o $@ $<
link = -rdynamic -o $@ $^ -ldl -lm
sanitize := -fsanitize=address,undefined -fno-sanitize-recover=all

kernel := $(wildcard kernel/*.c)
# In the order in which they run and are reported.
suites := states averages workers triggers files lifetime races schedules events defects
harness := $(patsubst %.c,$(O)/plain/%.o,$(wildcard runner/*.c steps/*.c) tap.c) \
	   $(kernel:%.c=$(O)/checked/%.o) $(patsubst %.c,$(O)/fast/%.o,$(wildcard oracle/*.c))

vpath tap.c ../../selftests/lib
vpath monitor.c ../../module/core

runner model bench fuzzer: %: $(O)/hosted-%
	@:

# Only the stand-in kernel touches PSI's memory, and the rest compiles faster plain.
$(O)/hosted-runner: $(harness) $(suites:%=$(O)/plain/tests/%.o)
	$(CC) $(sanitize) $(link)

# This judges psiscope by the tree, and so has no part in a tree's verdict.
$(O)/hosted-model: $(harness) $(O)/plain/tests/model.o $(O)/plain/monitor.o
	$(CC) $(sanitize) $(link)

$(O)/hosted-bench: $(patsubst %.c,$(O)/fast/%.o,$(kernel) bench.c)
	$(CC) $(link)

$(O)/hosted-fuzzer: $(patsubst %.c,$(O)/fuzz/%.o,$(kernel) tests/fuzz.c)
	$(FUZZ_CC) $(sanitize) -fsanitize=fuzzer $(link)

$(O)/plain/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(compile)

$(O)/checked/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -Og -fsanitize=address $(compile)

$(O)/fast/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -O2 $(compile)

$(O)/fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) -O1 -fsanitize=address $(compile) -Wno-missing-prototypes

-include $(wildcard $(O)/*/*.d $(O)/*/*/*.d)

# What a checker needs in order to parse the sources.
flags:
	@echo $(flags)

.PHONY: runner model bench fuzzer flags
