/* SPDX-License-Identifier: GPL-2.0 */
/* The small text files of /proc and of cgroups. One that cannot be read is empty. */
#ifndef PSISCOPE_TEXT_FILE_H
#define PSISCOPE_TEXT_FILE_H

#include "core/types.h"

/* The result may be altered, and lasts until the next call. */
char *text_file(int dir, const char *name);

/* The sum of the numbers on the lines that begin with @key, as in "nr_throttled 5". */
u64 text_sum(const char *text, const char *key);

#endif
