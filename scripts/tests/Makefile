# SPDX-License-Identifier: GPL-2.0
# Usage: make [O=dir] policy|balance|certify
#
# Build and run the test of the load's balloon, of the command's, or of the benchmark's
# certification.

O ?= .
CFLAGS ?= -O2 -g
lib := ../../selftests/lib
loads := ../../selftests/loads
bench := ../../tools/bench
command := ../../tools/psiscope
flags := -std=gnu11 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	 -fsanitize=address,undefined -fno-sanitize-recover=all -I$(lib) -I$(loads) -I$(bench) \
	 -I$(command) -I../../module

policy balance certify: %: $(O)/%-test
	@$(abspath $<) fixtures

$(O)/policy-test: $(loads)/policy.c $(loads)/zoneinfo.c
$(O)/balance-test: $(command)/analysis/balance.c $(command)/analysis/balance.h
$(O)/certify-test: $(bench)/certify.c $(bench)/certify.h

$(O)/%-test: %-test.c $(lib)/tap.c $(lib)/tap.h $(loads)/file.c $(wildcard $(loads)/*.h) Makefile
	mkdir -p $(O) && $(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)

clean:
	$(RM) $(O)/policy-test $(O)/balance-test $(O)/certify-test

.PHONY: policy balance certify clean
