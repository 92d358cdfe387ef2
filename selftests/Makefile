# SPDX-License-Identifier: GPL-2.0
# The kselftest collection. KSRC names a Linux source tree, for its lib.mk.

KSELFTEST := $(KSRC)/tools/testing/selftests
ifeq ($(wildcard $(KSELFTEST)/lib.mk),)
$(error set KSRC to a Linux source tree; there is no $(KSELFTEST)/lib.mk)
endif

OUTPUT ?= $(CURDIR)
CFLAGS += -O2 -g -Wall -D_GNU_SOURCE= -D_FILE_OFFSET_BITS=64 -isystem $(KSELFTEST)

PROGRAMS := $(sort $(basename $(wildcard *.c)))
LIBRARY := $(patsubst lib/%.c,$(OUTPUT)/lib-%.o,$(wildcard lib/*.c))
TEST_GEN_PROGS := $(PROGRAMS)
EXTRA_CLEAN := $(LIBRARY)

SCRIPTS := $(sort $(wildcard *.sh loads/*.sh soak/*.sh))
TEST_FILES := $(filter %lib.sh,$(SCRIPTS))
TEST_PROGS := $(filter-out $(TEST_FILES),$(SCRIPTS))

# A part adds its own programs and files to lib.mk's lists here.
.DEFAULT_GOAL := all
-include loads/kselftest.mk soak/kselftest.mk

include $(KSELFTEST)/lib.mk

$(LIBRARY): $(OUTPUT)/lib-%.o: lib/%.c $(wildcard lib/*.h)
	$(Q)$(COMPILE.c) $< -o $@

$(addprefix $(OUTPUT)/,$(PROGRAMS)): $(LIBRARY)
