/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of a window besides its pressure. It is plain data, so that the
 * reasoning reads no file.
 */
#ifndef PSISCOPE_EVIDENCE_H
#define PSISCOPE_EVIDENCE_H

#include "stalls.h"
#include "util/counters.h"

/**
 * struct evidence - start it zeroed: a source may give none
 * @has_stalls: whether there are @stalls
 * @stalls: from the module
 * @has_host: whether there is the rest, from /proc and the cgroups' files
 * @sees_limits: whether every cpu.max of the machine is in view
 * @usages: by rising id; the machine's is first
 * @nr_usages: their number
 * @threads: by rising tid
 * @nr_threads: their number
 * @unread: whether some were not read
 * @cpus: how many are online
 * @page_size: in bytes
 * @self: the tid of the observer, whose own doings are no cause; or 0
 */
struct evidence {
	bool has_stalls;
	struct stalls stalls;
	bool has_host;
	bool sees_limits;
	struct usage *usages;
	size_t nr_usages;
	struct thread *threads;
	size_t nr_threads;
	bool unread;
	u32 cpus;
	u32 page_size;
	u32 self;
};

/* Each gives NULL if there is none. */
struct usage *evidence_usage(const struct evidence *evidence, u64 cgroup);
struct thread *evidence_thread(const struct evidence *evidence, u32 tid);
struct device *usage_device(const struct usage *usage, const char *number);

/* The part of the CPUs' time in which they ran something, in hundredths of a percent. */
u32 evidence_busy(const struct evidence *evidence);

/* Put the usages and the threads in order. */
void evidence_sort(struct evidence *evidence);

/* Add what @thread waited to sorted @evidence, and keep the most memory that it has had. */
void evidence_add_thread(struct evidence *evidence, const struct thread *thread);
/* Drop all but the @nr that are largest or have waited most, and leave those in order. */
void evidence_keep_threads(struct evidence *evidence, size_t nr);

/* The copy has devices of its own, for the caller to free. */
void usage_copy(struct usage *to, const struct usage *from);

/* Turn two readings into a change: @later loses what was in @earlier. */
void usage_subtract(struct usage *later, const struct usage *earlier);
void thread_subtract(struct thread *later, const struct thread *earlier);

void evidence_free(struct evidence *evidence);

#endif
