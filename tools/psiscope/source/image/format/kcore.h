/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/kcore: the running kernel's own addresses. */
#ifndef PSISCOPE_IMAGE_KCORE_H
#define PSISCOPE_IMAGE_KCORE_H

#include "memory.h"

bool kcore_probe(int fd, u64 size);
struct memory *kcore_open(int fd, u64 size);

#endif
