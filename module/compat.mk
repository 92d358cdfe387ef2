# SPDX-License-Identifier: GPL-2.0
# For each Kbuild whose sources include kernel/compat.h: what C cannot find out.

psiscope-dir := $(dir $(lastword $(MAKEFILE_LIST)))

# "make clean" reads this file without the kernel's configuration.
ifdef CONFIG_MODULES
psiscope-refusal := $(shell $(CONFIG_SHELL) $(psiscope-dir)supported.sh $(objtree) $(srctree))
$(if $(psiscope-refusal),$(error $(psiscope-refusal)))
endif

psiscope-has = $(shell grep -qsw $(1) $(srctree)/include/linux/psi_types.h && echo -D$(2))

ccflags-y += $(call psiscope-has,rtpoll_triggers,PSISCOPE_HAVE_RTPOLL)
ccflags-y += $(call psiscope-has,avg_triggers,PSISCOPE_HAVE_AVG_TRIGGERS)
