# SPDX-License-Identifier: GPL-2.0
# Usage: make [O=dir] [CC=compiler] [check]

O ?= .
CFLAGS ?= -O2 -g
flags := -std=gnu11 -pthread -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
link = mkdir -p $(O) && $(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)

$(O)/psiscope-load: $(wildcard *.[ch]) Makefile
	$(link)

check:
	@$(MAKE) --no-print-directory -C ../../scripts/tests O=$(abspath $(O)) policy

clean:
	$(RM) $(O)/psiscope-load $(O)/policy-test

.PHONY: check clean
