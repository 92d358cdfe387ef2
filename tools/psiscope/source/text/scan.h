/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the module's files out of any text that holds them. */
#ifndef PSISCOPE_SCAN_H
#define PSISCOPE_SCAN_H

#include "contents.h"
#include "input.h"

/* Fill @has with at least one snapshot. Returns 0, or the result of fail(). */
int scan_text(struct contents *has, struct input *in);

#endif
