/* SPDX-License-Identifier: GPL-2.0 */
/* Where an x86 machine has its RAM. */
#ifndef PSISCOPE_IMAGE_X86_RAM_H
#define PSISCOPE_IMAGE_X86_RAM_H

#include "layout.h"

/* As in struct arch. @boot_params and @iomem are the addresses of those variables. */
int x86_ram_end(struct kernel *k, u64 *end);
int x86_read_banks(struct kernel *k, u64 boot_params, u64 iomem);
bool x86_guess_banks(struct banks *banks, u64 size, u64 shift, u64 round);

#endif
