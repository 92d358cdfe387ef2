# SPDX-License-Identifier: GPL-2.0
# make O=dir PROGRAM...: what loads a build of a tree, and what reports on it.

O ?= .
FUZZ_CC ?= clang

flags := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wshadow -Wmissing-prototypes \
	 -Wno-unused-parameter -Wno-sign-compare -Wno-missing-field-initializers
compile = $(flags) -g -fvisibility=hidden -MMD -MP -c -o $@ $<
link = -rdynamic -o $@ $^ -ldl -lm
sanitize := -fsanitize=address,undefined -fno-sanitize-recover=all

# Without Debian's gcc-multilib, only the host's own directory has the asm/ headers.
narrow = -m32 -msse2 -mfpmath=sse -idirafter /usr/include/$(shell $(CC) -print-multiarch)

kernel := $(wildcard kernel/*.c)
oracle := $(wildcard oracle/*.c)
harness := $(wildcard runner/*.c steps/*.c)
# In the order in which they run and are reported.
suites := states callers averages workers triggers files lifetime clocks words races wakeups \
	  ordering pairs schedules events defects
traced_suites := races wakeups ordering pairs
objects = $(patsubst %.c,$(O)/$(1)/%.o,$(2))
tests = $(patsubst %,tests/%.c,$(1))

vpath tap.c ../../selftests/lib
vpath monitor.c ../../module/core

programs := runner traced narrow report model bench fuzzer
$(programs): %: $(O)/hosted-%
	@:

# Only the stand-in kernel touches PSI's memory, and the rest compiles faster plain.
checked := $(call objects,checked,$(kernel)) $(call objects,fast,$(oracle)) \
	   $(call objects,plain,$(harness))

$(O)/hosted-runner: $(checked) $(call objects,plain,$(call tests,$(suites)) $(wildcard fixes/*.c))
	$(CC) $(sanitize) $(link)

# Without AddressSanitizer a trial starts several times as fast.
$(O)/hosted-traced: $(call objects,plain,$(kernel) $(harness) $(call tests,$(traced_suites))) \
		    $(call objects,fast,$(oracle))
	$(CC) $(link)

$(O)/hosted-narrow: $(call objects,narrow,$(kernel) $(oracle) $(harness) \
				$(call tests,$(filter-out $(traced_suites),$(suites))))
	$(CC) -m32 $(link)

$(O)/hosted-report: $(call objects,plain,$(wildcard report/*.c) runner/results.c tap.c)
	$(CC) -o $@ $^

# This judges psiscope by the tree, and so has no part in a tree's verdict.
$(O)/hosted-model: $(checked) $(call objects,plain,tests/model.c monitor.c)
	$(CC) $(sanitize) $(link)

$(O)/hosted-bench: $(call objects,fast,$(kernel) bench.c)
	$(CC) $(link)

$(O)/hosted-fuzzer: $(call objects,fuzz,$(kernel) tests/fuzz.c)
	$(FUZZ_CC) $(sanitize) -fsanitize=fuzzer $(link)

$(O)/plain/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(compile)

$(O)/narrow/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(narrow) $(compile)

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

.PHONY: $(programs) flags
