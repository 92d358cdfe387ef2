# SPDX-License-Identifier: GPL-2.0
# Usage: make [O=dir] policy|certify
#
# Build and run the test of the balloon's policy, or of the benchmark's certification.

O ?= .
CFLAGS ?= -O2 -g
lib := ../../selftests/lib
loads := ../../selftests/loads
bench := ../../tools/bench
flags := -std=gnu11 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	 -fsanitize=address,undefined -fno-sanitize-recover=all -I$(lib) -I$(loads) -I$(bench)

policy certify: %: $(O)/%-test
	@$(abspath $<) fixtures

$(O)/policy-test: $(loads)/policy.c $(loads)/zoneinfo.c
$(O)/certify-test: $(bench)/certify.c $(bench)/certify.h

$(O)/%-test: %-test.c $(lib)/tap.c $(lib)/tap.h $(loads)/file.c $(wildcard $(loads)/*.h) Makefile
	mkdir -p $(O) && $(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)

clean:
	$(RM) $(O)/policy-test $(O)/certify-test

.PHONY: policy certify clean
