# SPDX-License-Identifier: GPL-2.0
# Usage: make [O=dir] [CC=compiler] [check]

O ?= .
CFLAGS ?= -O2 -g
flags := -std=gnu11 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
link = mkdir -p $(O) && $(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)

pure := policy.c zoneinfo.c
common := file.c $(pure) $(wildcard *.h) Makefile

$(O)/psiscope-load: main.c supervise.c balloon.c cpu.c io.c irq.c memory.c uring.c $(common)
	$(link)

$(O)/policy-test: flags += -fsanitize=address,undefined -fno-sanitize-recover=all
$(O)/policy-test: policy-test.c $(common)
	$(link)

check: $(O)/policy-test
	@$(O)/policy-test fixtures

clean:
	$(RM) $(O)/psiscope-load $(O)/policy-test

.PHONY: check clean
