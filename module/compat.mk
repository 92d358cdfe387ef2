# SPDX-License-Identifier: GPL-2.0
# For each Kbuild whose sources include kernel/compat.h: what C cannot find out.

psiscope-dir := $(dir $(lastword $(MAKEFILE_LIST)))

# "make clean" reads this file without the kernel's configuration.
ifdef CONFIG_MODULES
psiscope-refusal := $(shell $(CONFIG_SHELL) $(psiscope-dir)supported.sh $(objtree) $(srctree))
$(if $(psiscope-refusal),$(error $(psiscope-refusal)))
endif

psiscope-has = $(shell grep -qsw $(2) $(srctree)/include/linux/$(1) && echo -D$(3))

ccflags-y += $(call psiscope-has,psi_types.h,rtpoll_triggers,PSISCOPE_HAVE_RTPOLL)
ccflags-y += $(call psiscope-has,psi_types.h,avg_triggers,PSISCOPE_HAVE_AVG_TRIGGERS)
ccflags-y += $(call psiscope-has,psi_types.h,kernfs_open_file,PSISCOPE_HAVE_TRIGGER_FILE)
ccflags-y += $(call psiscope-has,sched.h,sched_throttle_work,PSISCOPE_HAVE_TASK_THROTTLE)
