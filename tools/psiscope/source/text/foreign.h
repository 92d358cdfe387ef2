/* SPDX-License-Identifier: GPL-2.0 */
/* What can be told from text that is not the module's own. */
#ifndef PSISCOPE_FOREIGN_H
#define PSISCOPE_FOREIGN_H

#include <stdbool.h>

/* What a file with this line is, and what to give instead; or NULL. */
const char *foreign_kind(const char *text);

/* The same, if the line is a snapshot's first in an encoding that hides it. */
const char *foreign_encoding(const char *text);

/* Whether the line tells of an error in PSI, as a verdict or the kernel's log does. */
bool foreign_alarm(const char *text);

#endif
