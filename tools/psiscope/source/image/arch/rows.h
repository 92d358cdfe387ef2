/* SPDX-License-Identifier: GPL-2.0 */
/* Each is defined in the file of its name, and listed in table.c. */
#ifndef PSISCOPE_IMAGE_ARCH_ROWS_H
#define PSISCOPE_IMAGE_ARCH_ROWS_H

#include "source/image/kernel/arch.h"

extern const struct arch arch_arm64;
extern const struct arch arch_x86_64;

#endif
