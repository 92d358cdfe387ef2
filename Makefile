# SPDX-License-Identifier: GPL-2.0
# The entry points. Kbuild describes the module, and tools/vm/ does the rest.

VM := tools/vm

# CMD is for the guest's shell: keep make from expanding it.
override CMD := $(value CMD)
export CMD
MAKEOVERRIDES :=
MAKEFLAGS += --no-print-directory

kdir = $(or $(KDIR),/lib/modules/$(shell uname -r)/build)

modules:
	$(MAKE) -C $(kdir) M=$(CURDIR) modules

tools:
	$(MAKE) -C tools/psiscope

run:
	@$(VM)/boot -- "$$CMD"

shell:
	@$(VM)/boot

kunit selftests:
	@$(VM)/$@

lint:
	@$(VM)/lint $(FILES)

.PHONY: modules tools run shell kunit selftests lint
