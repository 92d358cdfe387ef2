/* SPDX-License-Identifier: GPL-2.0 */
/* The form in which QEMU and makedumpfile -F write a dump to a pipe. */
#ifndef PSISCOPE_IMAGE_FLATTENED_H
#define PSISCOPE_IMAGE_FLATTENED_H

#include "util/util.h"

#define FLATTENED_MAGIC	"makedumpfile"

/**
 * flattened_expand() - put a flattened file's pieces where they belong
 * @fd: the file
 * @size: its size, which is replaced by that of the result
 *
 * libkdumpfile cannot read this form in version 0.5.1.
 *
 * Return: the descriptor of an unnamed file in $TMPDIR, or -1 after fail().
 */
int flattened_expand(int fd, u64 *size);

#endif
