/* SPDX-License-Identifier: GPL-2.0 */
/* What the evidence shows to have caused one task's stalls. */
#ifndef PSISCOPE_CAUSE_H
#define PSISCOPE_CAUSE_H

#include "account.h"

enum cause_kind {
	CAUSE_UNKNOWN,
	CAUSE_CPU_LIMIT,
	CAUSE_CPU_CONTENTION,
	CAUSE_MEMORY_HIGH,
	CAUSE_MEMORY_MAX,
	CAUSE_MEMORY_GLOBAL,
	CAUSE_SWAP_IN,
	CAUSE_REFAULT,
	CAUSE_COMPACTION,
	CAUSE_IO_LIMIT,
	CAUSE_IO_WAIT,
	NR_CAUSES
};

enum limit_file { LIMIT_NONE, LIMIT_CPU_MAX, LIMIT_MEMORY_HIGH, LIMIT_MEMORY_MAX, LIMIT_IO_MAX };

/**
 * struct cause - of some stall time
 * @kind: which
 * @file: the limit behind it, if one is known
 * @limit: the usage of the cgroup that sets that
 * @device: for io.max, the device within that usage
 * @rate: and which of its limits was reached
 */
struct cause {
	enum cause_kind kind;
	enum limit_file file;
	const struct usage *limit;
	const struct device *device;
	enum io_rate rate;
};

/**
 * struct share - the part of a task's stalls that has one cause
 * @cause: that
 * @line: the stalls; for contention, their "behind" line if they have any
 * @cgroup: their cgroup, or the root if that is not in the table
 * @ns: the part
 * @unclaimed: whether it has a cause that no cgroup's reasons would tell of
 */
struct share {
	struct cause cause;
	const struct stall *line;
	const struct cgroup_entry *cgroup;
	u64 ns;
	bool unclaimed;
};

struct shares {
	struct share *list;
	size_t nr;
};

/*
 * Each appends parts that add up to @whole, whose cause is not yet set. Without
 * the module, its line stands for all of a cgroup's own tasks, and has no name.
 */
void cpu_causes(struct shares *shares, const struct scene *scene, struct share whole);
void memory_causes(struct shares *shares, const struct scene *scene, struct share whole);
void io_causes(struct shares *shares, const struct scene *scene, struct share whole);

/* Append as much of @whole as @ns, with @cause, and leave the rest in it. */
void share_out(struct shares *shares, struct share *whole, struct cause cause, u64 ns);

/* Step from a cgroup to its parent, or to NULL. */
const struct cgroup_entry *parent_of(const struct scene *scene, const struct cgroup_entry *cgroup);

/* The usage of @cgroup. Where that is not known it is all zeros, with no limits. */
const struct usage *usage_of(const struct scene *scene, const struct cgroup_entry *cgroup);

/* Whether what passes for the stall of its own tasks may be that of a cgroup that is not known. */
bool hides_cgroups(const struct scene *scene, const struct cgroup_entry *cgroup);

/* The machine's usage, which is all zeros if it is not known. */
const struct usage *machine_of(const struct scene *scene);

/* Whether cpu.max throttled @cgroup or one above it. */
bool cpu_throttled(const struct scene *scene, const struct cgroup_entry *cgroup);

/* Whether most waits of its own tasks were, by /proc, no longer than an idle CPU takes to wake. */
bool may_be_waking(const struct scene *scene, const struct cgroup_entry *cgroup);

/* The nearest usage that counts the pages of @cgroup; it may be the machine's. */
const struct usage *memory_usage_of(const struct scene *scene, const struct cgroup_entry *cgroup);

/* A cause of this kind, with the limit that has been pushing the pages of @cgroup out. */
struct cause evicted_by(const struct scene *scene, const struct cgroup_entry *cgroup,
			enum cause_kind kind);

/* Whether the machine itself was short of memory. */
bool memory_short(const struct scene *scene);

/* Whether that, and no limit, is at the root of @cause. */
bool for_lack_of_memory(const struct scene *scene, const struct cause *cause);

/* The largest user or grower within @top, and its bytes. Returns false if none is known. */
bool memory_culprit(const struct scene *scene, u64 top, struct psiscope_who *who, u64 *size);

#endif
