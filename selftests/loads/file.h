/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FILE_H
#define FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * file_read() - read a file of /proc or /sys as a string
 * @dir: its directory
 * @name: its name
 * @text: where to put it
 * @size: the room in @text
 *
 * Return: false, with errno set, if it cannot be read or does not fit.
 */
bool file_read(const char *dir, const char *name, char *text, size_t size);

/**
 * file_write() - write a string to a file of /proc or /sys
 * @dir: its directory
 * @name: its name
 * @text: what to write
 *
 * Return: false, with errno set, on failure.
 */
bool file_write(const char *dir, const char *name, const char *text);

/**
 * file_create() - make a nameless file whose data is on a disk and not in memory
 * @dir: where; the program ends if that is not on a disk
 * @size: in bytes, a multiple of 1 MiB
 *
 * Return: a descriptor with O_DIRECT set.
 */
int file_create(const char *dir, int64_t size);

#endif
