# SPDX-License-Identifier: GPL-2.0
# Outside a kernel tree, KSRC names one for its lib.mk and its harness.

KSELFTEST := $(if $(KSRC),$(KSRC)/tools/testing/selftests,..)

CFLAGS += -O2 -g -Wall -D_GNU_SOURCE= -D_FILE_OFFSET_BITS=64 -isystem $(KSELFTEST)

TEST_GEN_PROGS := $(sort $(basename $(wildcard psi_*.c)))
LOCAL_HDRS := $(wildcard *.h)

include $(KSELFTEST)/lib.mk

HELPERS := $(patsubst %,$(OUTPUT)/%.o,loads pressure sandbox util)
EXTRA_CLEAN := $(HELPERS)

$(HELPERS): $(OUTPUT)/%.o: %.c $(LOCAL_HDRS)
	$(Q)$(COMPILE.c) $< -o $@

$(TEST_GEN_PROGS): $(HELPERS)
