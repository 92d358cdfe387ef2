/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing the source. */
#ifndef PSISCOPE_OPEN_H
#define PSISCOPE_OPEN_H

#include "source.h"

/**
 * source_open() - open the module, or a file of any kind
 * @path: the file, "-" for standard input, or NULL for the module
 * @vmlinux: the file that --vmlinux names, or NULL
 *
 * Return: the source, or NULL after fail().
 */
struct source *source_open(const char *path, const char *vmlinux);

#endif
