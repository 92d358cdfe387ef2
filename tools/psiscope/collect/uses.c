// SPDX-License-Identifier: GPL-2.0
/* What memory is used for. Whatever a file does not account for is the kernel's. */
#include <unistd.h>

#include "collect.h"
#include "util/util.h"

static u64 kernels_own(const u64 *use)
{
	return use[USE_SLAB] + use[USE_PAGE_TABLES] + use[USE_SOCKETS] + use[USE_HUGETLB] +
	       use[USE_ZSWAP];
}

/*
 * Shared memory that is mapped is in the size of some process. The files tell only how much of
 * all files is mapped, and so USE_TMPFS is the least that it can be.
 */
void uses_of_cgroup(struct usage *usage, const char *stat)
{
	u64 file = text_sum(stat, "file "), *use = usage->use;
	u64 anon = text_sum(stat, "anon "), mapped = text_sum(stat, "file_mapped ");

	use[USE_SHARED] = text_sum(stat, "shmem ");
	use[USE_TMPFS] = less(use[USE_SHARED], mapped);
	use[USE_RAMFS] = less(text_sum(stat, "unevictable "), anon + mapped + use[USE_SHARED]);
	use[USE_CACHE] = less(file, use[USE_SHARED] + use[USE_RAMFS]);
	use[USE_DIRTY] = text_sum(stat, "file_dirty ") + text_sum(stat, "file_writeback ");
	use[USE_SLAB] = text_sum(stat, "slab ");
	use[USE_PAGE_TABLES] = text_sum(stat, "pagetables ") + text_sum(stat, "sec_pagetables ");
	use[USE_SOCKETS] = text_sum(stat, "sock ");
	use[USE_HUGETLB] = text_sum(stat, "hugetlb ");
	use[USE_ZSWAP] = text_sum(stat, "zswap ");
	use[USE_KERNEL] = less(usage->gauge[MEMORY_USED],
			       anon + file + text_sum(stat, "swapcached ") + kernels_own(use));
}

/* Writers run freely up to halfway between the two thresholds. */
void dirty_allowed(struct usage *usage, const char *vmstat)
{
	u64 pages = text_sum(vmstat, "nr_dirty_threshold ") +
		    text_sum(vmstat, "nr_dirty_background_threshold ");

	usage->use[USE_DIRTY_ALLOWED] = pages / 2 * getpagesize();
}

static u64 bytes_of(const char *meminfo, const char *key)
{
	return text_sum(meminfo, key) << 10;
}

void uses_of_machine(struct usage *usage, const char *meminfo)
{
	u64 file = bytes_of(meminfo, "Cached:") + bytes_of(meminfo, "Buffers:"), *use = usage->use;
	u64 anon = bytes_of(meminfo, "AnonPages:") + bytes_of(meminfo, "SwapCached:");

	use[USE_SHARED] = bytes_of(meminfo, "Shmem:");
	use[USE_TMPFS] = less(use[USE_SHARED], bytes_of(meminfo, "Mapped:"));
	use[USE_RAMFS] = less(bytes_of(meminfo, "Unevictable:"),
			      bytes_of(meminfo, "Mlocked:") + use[USE_SHARED]);
	use[USE_CACHE] = less(file, use[USE_SHARED] + use[USE_RAMFS]);
	use[USE_DIRTY] = bytes_of(meminfo, "Dirty:") + bytes_of(meminfo, "Writeback:");
	use[USE_SLAB] = bytes_of(meminfo, "Slab:");
	use[USE_PAGE_TABLES] =
		bytes_of(meminfo, "PageTables:") + bytes_of(meminfo, "SecPageTables:");
	use[USE_HUGETLB] = bytes_of(meminfo, "Hugetlb:");
	use[USE_ZSWAP] = bytes_of(meminfo, "Zswap:");
	use[USE_KERNEL] = less(usage->gauge[MEMORY_USED], anon + file + kernels_own(use));
}
