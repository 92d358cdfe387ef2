/* SPDX-License-Identifier: GPL-2.0 */
/* A guest's RAM or a crash dump: see Documentation/images.rst. */
#ifndef PSISCOPE_IMAGE_H
#define PSISCOPE_IMAGE_H

#include "source/source.h"

#define ONE_INPUT	"give --from once; only the parts of one split dump go together"

/**
 * image_probe() - whether a file is for image_open(), by its content
 * @fd: a regular file that is neither a recording nor a snapshot.bin. Its
 *	offset must stay as it is.
 *
 * Return: false for what may be text, such as a console log with stray NULs.
 */
bool image_probe(int fd);

/**
 * image_open() - open a guest's RAM or a crash dump
 * @name: its name, for messages
 * @fd: the file, read-only; the caller closes it after the source
 * @paths: all files that were named, of which this is the last. There may be others
 *	only if it is a part of a split dump.
 * @nr: how many
 * @vmlinux: a file with the BTF and symbols that the image may lack, or NULL
 *
 * Return: the source, or NULL after fail().
 */
struct source *image_open(const char *name, int fd, const char *const *paths, size_t nr,
			  const char *vmlinux);

#endif
