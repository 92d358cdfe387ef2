/* SPDX-License-Identifier: GPL-2.0 */
/* What the module's triggers and check files would say. */
#ifndef PSISCOPE_IMAGE_LINES_H
#define PSISCOPE_IMAGE_LINES_H

#include "kernel.h"

/* As the operations of a source. @snap is scratch space from capture_alloc(). */
int lines_triggers(struct kernel *k,
		   struct psiscope_snapshot *snap, source_line_fn *fn, void *arg);
int lines_findings(struct kernel *k, struct psiscope_snapshot *snap,
		   enum psiscope_answer psi_bug, source_line_fn *fn, void *arg);

#endif
