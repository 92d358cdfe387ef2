/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSISCOPE_CAPABILITY_H
#define PSISCOPE_CAPABILITY_H

#include <linux/capability.h>
#include <stdbool.h>

/* Whether this process has it over the whole machine, and not only in a user namespace. */
bool has_capability(int capability);

#endif
