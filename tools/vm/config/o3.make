# SPDX-License-Identifier: GPL-2.0
# psi.c is part of this object. At -O3, GCC replaces the function that the
# watcher probes with clones.
CFLAGS_build_utility.o=-O3
