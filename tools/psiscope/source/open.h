/* SPDX-License-Identifier: GPL-2.0 */
/* The sources that --from names. */
#ifndef PSISCOPE_OPEN_H
#define PSISCOPE_OPEN_H

#include "source.h"

/**
 * source_open() - open a file of any kind
 * @paths: the parts of a split dump. Otherwise the last is the file, or "-"
 *	for standard input.
 * @nr: their number, at least 1
 * @vmlinux: the file that --vmlinux names, or NULL
 *
 * Return: the source, or NULL after fail().
 */
struct source *source_open(const char *const *paths, size_t nr, const char *vmlinux);

#endif
