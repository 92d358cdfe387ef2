/* SPDX-License-Identifier: GPL-2.0 */
/* The sources that --from names. */
#ifndef PSISCOPE_OPEN_H
#define PSISCOPE_OPEN_H

#include "source.h"

/**
 * source_open() - open a file of any kind
 * @paths: the file, "-" for standard input, or the parts of a split dump
 * @nr: their number, at least 1
 * @vmlinux: the file that --vmlinux names, or NULL
 * @rewinds: whether a recording must be able to rewind, even from a pipe
 *
 * Return: the source, or NULL after fail().
 */
struct source *source_open(const char *const *paths, size_t nr, const char *vmlinux, bool rewinds);

#endif
