/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ZONEINFO_H
#define ZONEINFO_H

#include <stdbool.h>
#include <stdint.h>

/**
 * struct zoneinfo - sums over /proc/zoneinfo, in bytes
 * @managed: all the memory that the page allocator has
 * @free: how much of it is free
 * @guarded: how much of that, above the low watermarks, lies in low zones that
 *	refuse it to processes
 * @spare: how much of the rest can be taken before kswapd wakes
 * @low: the low watermarks
 * @reserve: each zone's high watermark and largest protection, at most the zone
 * @file: the page cache, which includes the next two
 * @shmem: shared memory
 * @swapcached: pages that are also in swap
 * @unevictable: locked pages of any kind
 */
struct zoneinfo {
	int64_t managed, free, guarded, spare, low, reserve;
	int64_t file, shmem, swapcached, unevictable;
};

/**
 * struct zoneinfo_error - why a text was refused
 * @line: where that became clear, from 1
 * @field: what it is about
 * @problem: what is wrong with that
 */
struct zoneinfo_error {
	int line;
	const char *field;
	const char *problem;
};

/**
 * zoneinfo_parse() - add up the text of /proc/zoneinfo
 * @text: the whole file
 * @page_size: of the kernel that wrote it
 * @sums: the result
 * @error: set on failure
 *
 * Return: whether the text was understood.
 */
bool zoneinfo_parse(const char *text, int page_size, struct zoneinfo *sums,
		    struct zoneinfo_error *error);

#endif
