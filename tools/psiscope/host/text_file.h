/* SPDX-License-Identifier: GPL-2.0 */
/* The small text files of /proc and of cgroups. One that cannot be read is empty. */
#ifndef PSISCOPE_TEXT_FILE_H
#define PSISCOPE_TEXT_FILE_H

#include "core/types.h"

/* The result may be altered unless it is empty, and lasts until the next call of either. */
char *text_file(int dir, const char *name);
/* For an open file that the kernel gives all at once. NULL if it cannot be read. */
char *text_record(int fd);

/* The sum of the numbers on the lines that begin with @key, as in "nr_throttled 5". */
u64 text_sum(const char *text, const char *key);

#endif
