# SPDX-License-Identifier: GPL-2.0
# The entry points. Kbuild describes the module, and scripts/ does the rest.

VM := tools/vm

# CMD is for the guest's shell: keep make from expanding it.
override CMD := $(value CMD)
export CMD
MAKEFLAGS += --no-print-directory

kdir = $(or $(KDIR),/lib/modules/$(shell uname -r)/build)
release = $(or $(shell cut -d'"' -f2 "$(kdir)/include/generated/utsrelease.h"),\
	$(error $(kdir) has no kernel headers: install those of your kernel, or give KDIR=. \
	The command reads PSI without the module (make tools, then see --source)))
installed = $(DESTDIR)/lib/modules/$(release)/updates/psiscope.ko
depmod = $(if $(DESTDIR),,depmod $(release))

modules: ## build module/psiscope.ko for the running kernel, or for KDIR=
	@sh module/supported.sh "$(kdir)" >&2
	@echo "  BUILD   for $(release)"
	$(MAKE) -C "$(kdir)" M="$(CURDIR)" modules

tools: ## build tools/psiscope/psiscope, with the features whose libraries are there
	$(MAKE) -C tools/psiscope

static: ## build tools/psiscope/psiscope-static, to copy to another machine
	$(MAKE) -C tools/psiscope static

run: ## boot KERNEL= with the module, and show it under load or run CMD=
	@$(VM)/boot $(if $(TIMEOUT),-t $(TIMEOUT)) -- "$${CMD:-$$(cat $(VM)/guest/demo)}"

shell: ## the same, with a prompt
	@$(VM)/boot

hosted: ## judge the psi.c of KSRC= or KERNEL= in a process, in seconds
test: ## that, KUnit, selftests, the programs' tests and a short soak
kunit: ## KUnit alone
selftests: ## the selftests alone, or those in TESTS=
matrix: ## KUnit and the selftests on every kernel of tools/vm/kernels
fuzz: ## fuzz the command's parsers and the kernel's trigger write
docs: ## build the manual with Sphinx
deb: ## build and check Debian packages
hosted test kunit selftests matrix fuzz docs deb:
	@scripts/$@

lab: ## test explain and its advice on Debian with systemd, or only SCENES=
	@tools/lab/run $(SCENES)

lab-shell: ## a prompt in that Debian
	@tools/lab/run --shell

patches: ## write fixes and selftests for KSRC= to OUT=, as a series for git am
	@tools/patches/write

lint: ## static checks, of everything or of FILES=
	@scripts/lint $(FILES)

mutants: ## break the core and Linux's PSI in many ways, and see a test catch each
	@tools/mutants/all

soak: ## ten minutes of abuse on the debug kernel
	@KERNEL=$(or $(KERNEL),debug) selftests/soak/run 600

bench: ## measure what looking costs; with BASE=, compare PSI there and in KSRC=
	@tools/bench/run

install: modules tools ## install the module and the command (DESTDIR=, PREFIX=)
	install -D -m 644 module/psiscope.ko "$(installed)"
	$(depmod)
	$(MAKE) -C tools/psiscope install

uninstall: ## remove them again
	rm -f "$(installed)"
	$(depmod)
	$(MAKE) -C tools/psiscope uninstall

clean: ## remove what was built in the checkout
	[ ! -d "$(kdir)" ] || $(MAKE) -C "$(kdir)" M="$(CURDIR)" clean
	$(MAKE) -C tools/psiscope clean

help:
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 12

.PHONY: modules tools static run shell hosted test kunit selftests matrix docs deb lint mutants \
	fuzz soak bench lab lab-shell patches install uninstall clean help
