/* SPDX-License-Identifier: GPL-2.0 */
/* The architectures whose images can be read. */
#ifndef PSISCOPE_IMAGE_ARCH_TABLE_H
#define PSISCOPE_IMAGE_ARCH_TABLE_H

#include "source/image/kernel/vm.h"

/* Return 0 unless the file's header states another architecture; then, fail(). */
int arch_check_header(const struct memory *mem);

/* Set the architecture of @vm from a VMCOREINFO. Return 0, or the result of fail(). */
int arch_recognise(struct vm *vm, const char *vmcoreinfo);

#endif
