# SPDX-License-Identifier: GPL-2.0
# make [O=dir] [CC=compiler] [NEED=features] [all|static|check|fuzz|install|uninstall|clean]
#
# A feature whose library is missing is left out, unless NEED names it.

O ?= .
PREFIX ?= /usr/local
UNITDIR ?= $(PREFIX)/lib/systemd/system
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
CLANG ?= clang
# Debian keeps it where only root's PATH leads.
BPFTOOL ?= $(firstword $(wildcard /usr/sbin/bpftool) bpftool)
FUZZ_CC ?= clang
FUZZ_RUNS ?= 5000

MODULE := ../../module

cppflags := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -I$(MODULE) -I$(O)/obj
cflags := -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes \
	  -Wno-unused-parameter -Wno-sign-compare

# Probe on every run, so that a library installed since the last one is noticed.
quote = '$(subst ','\'',$(1))'
probe = $(foreach tool,PKG_CONFIG CLANG BPFTOOL,$(tool)=$(call quote,$($(tool)))) ./probe $(O)/obj \
	$(call quote,$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS))
ifneq ($(filter-out clean uninstall static,$(or $(MAKECMDGOALS),all)),)
$(shell $(probe))
include $(O)/obj/found.mk
$(foreach name,$(filter-out $(found),module $(NEED)),$(error \
	$(or $(shell sed -n 's/^$(name) .*; /$(name) /p' $(O)/obj/found.txt),$(name) is no feature); \
	the compiler's messages are in $(abspath $(O)/obj/found.log)))
endif

# The sources of each feature. Those that tell an image from other files are always built.
image := source/image
always := $(addprefix $(image)/format/,elf_core.c file.c kcore.c ram.c)
top := cmd/top.c $(wildcard view/top*.c)
images := $(filter-out $(always),$(wildcard $(image)/arch/*.c $(image)/format/*.c)) \
	  $(addprefix $(image)/,attach.c image.c kernel/kallsyms.c kernel/vmcoreinfo.c)
kcore := source/kcore.c $(filter-out $(always) $(images),$(wildcard $(image)/*.c $(image)/*/*.c))
balloon := cmd/balloon.c host/qmp.c host/virtio_balloon.c
bpf := $(wildcard collect/bpf_*.c) host/functions.c
basic := $(filter-out $(top) $(kcore) $(balloon) $(bpf),$(wildcard *.c $(addsuffix /*.c, \
	 util model source source/text host collect store analysis view cmd))) $(always)

sources := $(basic) $(foreach name,$(filter top bpf kcore images balloon,$(found)),$($(name)))
core := $(patsubst $(MODULE)/%,%,$(wildcard $(MODULE)/core/*.c $(MODULE)/core/*/*.c))
objects := $(patsubst %.c,$(O)/obj/%.o,$(sources) $(core))
found_cflags += $(if $(filter libdeflate,$(found)),-DHAVE_LIBDEFLATE)

compile = $(CC) $(cppflags) $(found_cflags) $(CPPFLAGS) $(cflags) $(CFLAGS) -MMD -MP -c -o $@ $<
link = $(CC) $(cppflags) $(cflags) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(found_libs) -pthread -lrt $(LDLIBS)

all: $(O)/psiscope

$(O)/psiscope: $(objects)
	$(link)
	@sed 's/^/  FEATURE /' $(O)/obj/found.txt >&2

# For the benchmark of images.
$(O)/obj/later: ../bench/image/later.c $(filter-out %/main.o,$(objects))
	$(link)

# For the tests of the accountants, in guests.
$(O)/obj/psiscope-tally: tests/tally.c $(filter-out %/main.o,$(objects))
	$(link)

static:
	$(MAKE) O=$(O)/obj/static LDFLAGS=$(call quote,$(LDFLAGS) -static -s) \
		NEED='$(if $(filter 64,$(shell getconf LONG_BIT)),bpf) kcore $(NEED)'
	cp $(O)/obj/static/psiscope $(O)/psiscope-static

$(objects): $(O)/obj/found.mk

$(O)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(compile)

$(O)/obj/core/%.o: $(MODULE)/core/%.c
	@mkdir -p $(@D)
	$(compile)

# The BPF programs are linked into one object, which a generated header embeds. clang-tidy
# is told to pass over that header.
programs := $(patsubst %.c,$(O)/obj/%.o,$(wildcard bpf/*.bpf.c))
skeleton := $(O)/obj/programs.skel.h
bpf_flags = -target bpf -mcpu=v3 -O2 -g -I$(MODULE) -fdebug-compilation-dir=. \
	    -idirafter /usr/include/$(shell $(CLANG) -print-multiarch) \
	    $(filter-out -Wmissing-prototypes,$(cflags))

$(O)/obj/bpf/%.o: bpf/%.c
	@mkdir -p $(@D)
	$(CLANG) $(bpf_flags) -MMD -MP -c -o $@ $<

$(skeleton): $(programs)
	$(BPFTOOL) gen object $(O)/obj/programs.o $^
	$(BPFTOOL) gen skeleton $(O)/obj/programs.o >$@.new
	sed -i '1i/* NOLINTBEGIN */' $@.new
	echo '/* NOLINTEND */' >>$@.new
	mv $@.new $@

$(bpf:%.c=$(O)/obj/%.o): $(skeleton)

-include $(objects:.o=.d) $(programs:.o=.d)

# What a checker needs in order to parse the sources.
flags: $(if $(filter bpf,$(found)),$(skeleton))
	@echo $(cppflags) $(found_cflags) $(cflags)

bpf-flags:
	@echo $(bpf_flags)

# Nothing else would notice that the benchmark has ceased to build.
check: $(O)/psiscope $(O)/obj/later
	@PSISCOPE=$(abspath $<) tests/run $(TESTS)

# Each target in tests/fuzz/ is linked with all that does not need a library.
fuzzers := $(patsubst tests/fuzz/%.c,$(O)/obj/fuzz-%,$(wildcard tests/fuzz/*.c))
fuzzed := $(patsubst %.c,$(O)/obj/fuzz/%.o,$(core) \
	  $(filter-out $(wildcard *.c) store/open.c source/live.c $(always),$(basic)))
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
service := $(DESTDIR)$(UNITDIR)/psiscope-record.service
slice := $(DESTDIR)$(UNITDIR)/psiscope.slice
share := $(DESTDIR)$(PREFIX)/share/psiscope
shared := psiscope.rules.yml psiscope-metrics.conf

install: $(O)/psiscope
	install -D -m 755 $< "$(bin)"
	install -D -m 644 psiscope.1 "$(man)"
	install -D -m 644 psiscope.bash "$(completion)"
	install -D -m 644 psiscope-record.service "$(service)"
	install -D -m 644 psiscope.slice "$(slice)"
	install -D -m 644 -t "$(share)" $(shared)

uninstall:
	rm -f "$(bin)" "$(man)" "$(completion)" "$(service)" "$(slice)"
	rm -fd $(shared:%="$(share)"/%) "$(share)"

# A goal that follows it needs what the probe found.
clean:
	rm -rf $(O)/psiscope $(O)/psiscope-static $(O)/obj
	$(if $(found),@$(probe))

.PHONY: all static flags bpf-flags check fuzz install uninstall clean
