/* SPDX-License-Identifier: GPL-2.0 */
/* What the module's check file would say. */
#ifndef PSISCOPE_IMAGE_AUDIT_H
#define PSISCOPE_IMAGE_AUDIT_H

#include "kernel/kernel.h"

/* As source_ops.findings. */
int audit_kernel(struct kernel *k, enum psiscope_answer psi_bug, source_line_fn fn, void *arg);

#endif
