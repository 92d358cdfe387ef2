/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel, through /proc/kcore. */
#ifndef PSISCOPE_KCORE_H
#define PSISCOPE_KCORE_H

#include "source.h"

/* @vmlinux is the file that --vmlinux names, or NULL. Returns NULL after fail(). */
struct source *kcore_source_open(const char *vmlinux);

#endif
