# SPDX-License-Identifier: GPL-2.0
# Usage: make [O=dir] [CC=compiler]

O ?= .
CFLAGS ?= -O2 -g
flags := -std=gnu11 -Wall -Wextra -Wno-missing-field-initializers \
	 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I../loads

$(O)/psiscope-soak: main.c churn.c module.c readers.c soak.c ../lib/tap.c ../loads/file.c \
		    $(wildcard *.h ../loads/*.h) ../lib/tap.h Makefile
	mkdir -p $(O) && $(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)

clean:
	$(RM) $(O)/psiscope-soak

.PHONY: clean
