/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to put a task into a known state. */
#ifndef PSI_LOADS_H
#define PSI_LOADS_H

/* Work for start(), which never returns. */
void spin(void);
void doze(void);

/* @size bytes of anonymous memory in small pages, all present and all zeros. */
char *allocate(long size);

/* Read @fd from @offset on, and throw the data away. */
void read_range(int fd, long long offset, long size);

/* Cache one more megabyte that was never cached before, without any I/O. */
void grow_cache(void);

/* Read one page from the disk. The first call creates the file. */
void read_cold_page(void);

/* Two tasks on one CPU, so that one of them always waits. */
void start_contention(const char *cgroup);

/* A task asleep in a memory stall, for seconds at a time. Needs the memory controller. */
int start_memory_stall(const char *cgroup);

/* A task that does little but wait for reads, once limit_reads() has slowed them. */
int start_io_stall(const char *cgroup);

#endif
