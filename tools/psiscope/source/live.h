/* SPDX-License-Identifier: GPL-2.0 */
/* The sources of the running kernel. */
#ifndef PSISCOPE_LIVE_H
#define PSISCOPE_LIVE_H

#include "source.h"

/**
 * live_open() - open the best source that can be read
 * @choice: a bit for each source_via that will do
 * @vmlinux: the file that --vmlinux names, or NULL
 * @why_not: set, for each that was tried in vain, to the cause; the caller frees them
 *
 * Return: the source, or NULL after fail().
 */
struct source *live_open(u32 choice, const char *vmlinux, char *why_not[NR_LIVE_VIAS]);

#endif
