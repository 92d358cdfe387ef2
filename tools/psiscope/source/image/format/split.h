/* SPDX-License-Identifier: GPL-2.0 */
/* The files that makedumpfile --split writes, as one memory. */
#ifndef PSISCOPE_IMAGE_SPLIT_H
#define PSISCOPE_IMAGE_SPLIT_H

#include "memory.h"

/* Whether the file is one of them. */
bool split_probe(int fd);

/**
 * split_open() - open all parts of a dump
 * @paths: their names, in any order
 * @nr: how many
 * @fd: the last of them, which the caller has opened and will close
 *
 * Return: the memory, or NULL after fail().
 */
struct memory *split_open(const char *const *paths, size_t nr, int fd);

#endif
