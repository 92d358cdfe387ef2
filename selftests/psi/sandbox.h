/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a case works in: two sibling cgroups under a parent of their own, and
 * whatever it starts or switches on through the functions here.
 */
#ifndef PSI_SANDBOX_H
#define PSI_SANDBOX_H

#include <stdbool.h>

extern char cg_root[], cg_parent[], cg_a[], cg_b[];

/* Set cg_root, if cgroup v2 is mounted. */
bool find_cgroup_root(void);

/* sandbox_destroy() also runs if a helper fails the case. */
void sandbox_create(void);
void sandbox_destroy(void);

/* Give cg_a and cg_b this controller, if the kernel has it. */
bool use_controller(const char *name);

/* @pid 0 is the caller. */
void move_to(const char *cgroup, int pid);

/* The CPUs that the case may use. @nth counts those, and wraps around. */
int nr_cpus(void);
void pin(int pid, int nth);
void unpin(int pid);

/* Run @work in a new process, in cg_a or cg_b, on the first CPU. */
int start(const char *cgroup, void (*work)(void));

/* Wait for such a process. True if its work returned. */
bool finish(int pid);

/* Whether $PSI_TEST_DIR, or else the current directory, lies on a block device. */
bool have_disk(void);

/* A nameless file there: @size bytes of data, none cached, or a hole. */
int data_file(long size);
int sparse_file(long long size);

/* Limit @cgroup's reads from that device, with the io controller in use. */
bool limit_reads(const char *cgroup, const char *per_second);

/* Swap to a file there, if the kernel and the file system can. */
bool use_swap(void);

#endif
