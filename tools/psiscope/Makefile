# SPDX-License-Identifier: GPL-2.0
# make [O=dir] [CC=compiler] [all|check|fuzz|install|uninstall|clean]

O ?= .
PREFIX ?= /usr/local
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
FUZZ_CC ?= clang
FUZZ_RUNS ?= 5000

MODULE := ../../module
PACKAGES := ncursesw zlib libbpf libkdumpfile libaddrxlat libelf

cppflags := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -I$(MODULE)
# Optional: it opens a kdump file sooner.
ifeq ($(shell $(PKG_CONFIG) --exists libdeflate && echo y),y)
PACKAGES += libdeflate
cppflags += -DHAVE_LIBDEFLATE
endif
cflags := -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes \
	  -Wno-unused-parameter -Wno-sign-compare

sources := main.c $(wildcard cmd/*.c analysis/*.c source/*.c source/*/*.c \
	   source/image/*/*.c util/*.c)
core := $(patsubst $(MODULE)/%,%,$(wildcard $(MODULE)/core/*.c $(MODULE)/core/*/*.c))
objects := $(patsubst %.c,$(O)/obj/%.o,$(sources) $(core))

compile = $(CC) $(cppflags) $(shell $(PKG_CONFIG) --cflags $(PACKAGES)) \
	  $(CPPFLAGS) $(cflags) $(CFLAGS) -MMD -MP -c -o $@ $<

all: $(O)/psiscope

$(O)/psiscope: $(objects)
# For the benchmark of images.
$(O)/psiscope-later: ../bench/image/later.c $(filter-out %/main.o,$(objects))
$(O)/psiscope $(O)/psiscope-later:
	$(CC) $(cppflags) $(cflags) $(CFLAGS) $(LDFLAGS) -o $@ $^ \
		$(shell $(PKG_CONFIG) --libs $(PACKAGES)) $(LDLIBS)

$(O)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(compile)

$(O)/obj/core/%.o: $(MODULE)/core/%.c
	@mkdir -p $(@D)
	$(compile)

-include $(objects:.o=.d)

# What a checker needs in order to parse the sources.
flags:
	@echo $(cppflags) $(shell $(PKG_CONFIG) --cflags $(PACKAGES)) $(cflags)

check: $(O)/psiscope
	@PSISCOPE=$(abspath $<) tests/run $(TESTS)

# Each target in tests/fuzz/ is linked with all that does not need a library.
fuzzers := $(patsubst tests/fuzz/%.c,$(O)/obj/fuzz-%,$(wildcard tests/fuzz/*.c))
fuzzed := $(patsubst %.c,$(O)/obj/fuzz/%.o,$(core) \
	  $(filter-out main.c source/open.c source/live.c source/kcore.c source/image/% cmd/top%,$(sources)))
fuzz_cc := $(FUZZ_CC) $(cppflags) $(cflags) -O1 -g -MMD -MP \
	   -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

$(O)/obj/fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(fuzz_cc) -c -o $@ $<

$(O)/obj/fuzz/core/%.o: $(MODULE)/core/%.c
	@mkdir -p $(@D)
	$(fuzz_cc) -c -o $@ $<

$(fuzzers): $(O)/obj/fuzz-%: $(O)/obj/fuzz/tests/fuzz/%.o $(fuzzed)
	$(fuzz_cc) -o $@ $^ -lz

-include $(wildcard $(O)/obj/fuzz/*/*.d $(O)/obj/fuzz/*/*/*.d)

fuzz: $(fuzzers)
	@tests/fuzz/run $(FUZZ_RUNS) $(abspath $^)

bin := $(DESTDIR)$(PREFIX)/bin/psiscope
man := $(DESTDIR)$(PREFIX)/share/man/man1/psiscope.1
completion := $(DESTDIR)$(PREFIX)/share/bash-completion/completions/psiscope

install: $(O)/psiscope
	install -D -m 755 $< "$(bin)"
	install -D -m 644 psiscope.1 "$(man)"
	install -D -m 644 psiscope.bash "$(completion)"

uninstall:
	rm -f "$(bin)" "$(man)" "$(completion)"

clean:
	rm -rf $(O)/psiscope $(O)/obj

.PHONY: all flags check fuzz install uninstall clean
