# SPDX-License-Identifier: GPL-2.0
# Usage: make [O=dir] [CC=compiler] [check]

O ?= .
CFLAGS ?= -O2 -g
flags := -std=gnu11 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64

sources := main.c supervise.c file.c cpu.c io.c irq.c memory.c uring.c

$(O)/psiscope-load: $(sources) $(wildcard *.h) Makefile
	@mkdir -p $(O)
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(sources)

clean:
	$(RM) $(O)/psiscope-load

.PHONY: clean
