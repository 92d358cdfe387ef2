/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one interface to the running kernel, an image, a recording or a saved file.
 * A new source is a file beside this one, and a line in live.c or store/open.c.
 */
#ifndef PSISCOPE_SOURCE_H
#define PSISCOPE_SOURCE_H

#include "core/report.h"
#include "model/captures.h"
#include "model/coverage.h"

/**
 * enum source_kind - how time passes in a source
 * @SOURCE_INSTANT: it is frozen: a saved snapshot or a crash dump
 * @SOURCE_LIVE: it moves, and each call samples afresh: a running kernel
 * @SOURCE_REPLAY: it moves with each call of source_ops.next: a recording
 */
enum source_kind {
	SOURCE_INSTANT,
	SOURCE_LIVE,
	SOURCE_REPLAY,
};

/* Where the data comes from. The running kernel's sources are first, best first. */
enum source_via {
	VIA_MODULE,
	VIA_KCORE,
	VIA_FILES,
	VIA_IMAGE,
	VIA_RECORDING,
	VIA_SNAPSHOT,
	NR_VIAS,
};

#define NR_LIVE_VIAS	VIA_IMAGE

/* Ends in NULL. */
extern const char *const source_via_names[NR_VIAS + 1];

/* What a source can give besides its groups: each but the last is an operation of that name. */
enum {
	SOURCE_TASKS	= BIT(0),
	SOURCE_TRIGGERS	= BIT(1),
	SOURCE_COUNTS	= BIT(2),
	SOURCE_VERDICT	= BIT(3),
	SOURCE_EVENTS	= BIT(4),
	SOURCE_WATCH	= BIT(5),
};

/* From @snapshot, with a failure set: there is no such cgroup, or no longer. */
#define SOURCE_GONE	(-ENOENT)
/* From @triggers and @counts: the walk has passed over some that it could not read. */
#define SOURCE_PARTIAL	1

/*
 * The callbacks of a walk. Their arguments last only for the call. A result
 * other than 0 ends the walk, and becomes its result.
 */
typedef int source_group_fn(const struct psiscope_group *group,
			    const struct psiscope_snapshot *snap, void *arg);
typedef int source_task_fn(const struct psiscope_task *task, void *arg);
/* @snap is a capture of the trigger's group, or NULL. */
typedef void source_trigger_fn(const struct psiscope_trigger *trigger,
			       const struct psiscope_snapshot *snap, void *arg);
typedef void source_owner_fn(const struct psiscope_owner *owner, void *arg);
typedef void source_count_fn(const struct psiscope_recounted *count, void *arg);
/* A sample's time by the source's clock and of day, and whether a gap comes before it. */
typedef void source_time_fn(u64 now, u64 wall, bool gap, void *arg);
/* One nested-keyed line without its newline, which the callback may alter. */
typedef int source_line_fn(char *line, void *arg);

struct source;

/**
 * struct source_ops - each returns 0, or the result of fail()
 * @snapshot: capture the group of the cgroup with the given id. The result is
 *	valid by psiscope_snapshot_valid(), or a reading if the source is
 *	rounded. It belongs to the source, and lasts until the next operation.
 * @groups: walk the groups, of which there is at least one, parents first
 * @some_groups: for the running kernel: walk just these, and pass over any that
 *	has gone. The module needs only their ids, and the others their paths too.
 * @close: free the source
 * @next: for SOURCE_REPLAY: step to the next sample. Returns 1, or 0 at the
 *	end, where the last sample stays current. The first is so from the start.
 * @rewind: for SOURCE_REPLAY: go back to the first sample, or to a later one
 *	that is not after @now. Returns as @next does.
 * @survey: optional: walk the samples' times faster than by @next; @rewind must follow
 * @frame: for a recording of all cgroups: the current sample, with its evidence
 * @find: optional: look up the argument of --cgroup, or NULL, faster than by
 *	@groups. The caller frees the path.
 * @tasks: walk the tasks that hold a PSI flag
 * @triggers: walk the triggers
 * @owners: optional: walk the descriptors that may hold them
 * @counts: recount the tasks, and walk the counters that may differ
 * @verdict: add to a report what the module's own check has found
 * @events: walk the lines of the ``events`` file, which a recording keeps as
 *	they are; in a recording, those that the latest step passed
 * @watch: switch the watcher on until @close
 */
struct source_ops {
	int (*snapshot)(struct source *src, u64 cgroup, const struct psiscope_snapshot **snap);
	int (*groups)(struct source *src, source_group_fn *fn, void *arg);
	int (*some_groups)(struct source *src, const struct psiscope_group *wanted, size_t nr,
			   source_group_fn *fn, void *arg);
	void (*close)(struct source *src);
	int (*next)(struct source *src);
	int (*rewind)(struct source *src, u64 now);
	int (*survey)(struct source *src, source_time_fn *fn, void *arg);
	const struct frame *(*frame)(struct source *src);
	int (*find)(struct source *src, const char *name, struct psiscope_group *group);
	int (*tasks)(struct source *src, source_task_fn *fn, void *arg);
	int (*triggers)(struct source *src, source_trigger_fn *fn, void *arg);
	int (*owners)(struct source *src, source_owner_fn *fn, void *arg);
	int (*counts)(struct source *src, source_count_fn *fn, void *arg);
	int (*verdict)(struct source *src, struct psiscope_report *report);
	int (*events)(struct source *src, source_line_fn *fn, void *arg);
	int (*watch)(struct source *src);
};

#define SOURCE_RELEASE_LEN	65

/**
 * struct source - the part of a source that subcommands see; embed it, zeroed
 * @ops: its operations
 * @via: which it is
 * @recorded_via: what a recording was made from, or VIA_RECORDING if it does not say
 * @kind: how time passes in it
 * @gives: SOURCE_TASKS and its like. What it lacks is unknown, never empty.
 * @rounded: whether it has only totals and averages: see reading.h
 * @pace: a sample is given again until it is this old, ns
 * @interval: the time that is meant to lie between two samples, ns, or 0 if that is unknown
 * @contained: whether it sees only a subtree of the cgroups, and calls its top "/"
 * @stalls_via: who accounts stalls to tasks beside it, or did for a recording
 * @unreadable: the cgroups that the latest walk could not read
 * @psi_bug: whether the kernel has warned of an inconsistent task state
 * @irq_accounting: whether irq_full, if present, is being accounted
 * @release: the kernel's release, or "" if that is unknown
 * @watched: whether the watcher is on for us, or was for a recording
 * @every_frame: set it for a flight recording to give the samples that lack the chosen cgroup
 *	too. Their snapshots have only their time.
 * @began: for a recording: the time of its first sample, ns
 * @wall: and the current one's time of day, or 0
 * @clock: how its time of day ran, once span_choose() has been called
 * @cut: whether a recording has turned out to lack its end
 * @damage: what a flight recording has lost, oldest first
 * @nr_damage: their number
 * @removed: whether the cgroup that was being sampled has gone
 * @unread_line: in saved text, the first line that speaks of an error and is
 *	in no form that can be read; or 0
 */
struct source {
	const struct source_ops *ops;
	enum source_via via;
	enum source_via recorded_via;
	enum source_kind kind;
	u32 gives;
	bool rounded;
	u64 pace;
	u64 interval;
	bool contained;
	enum stalls_via stalls_via;
	u32 unreadable;
	enum psiscope_answer psi_bug;
	enum psiscope_answer irq_accounting;
	char release[SOURCE_RELEASE_LEN];
	bool watched;
	bool every_frame;
	u64 began;
	u64 wall;
	struct clock_map clock;
	bool cut;
	const struct damage *damage;
	size_t nr_damage;
	bool removed;
	u64 unread_line;
};

/* Where the data came from in the first place. */
static inline enum source_via source_origin(const struct source *src)
{
	if (src->via == VIA_RECORDING)
		return src->recorded_via;
	return src->via;
}

/* Describe @src, whose chosen cgroup is @group. @why_not is as live_open() sets it. */
struct origin source_describe(const struct source *src, const struct psiscope_group *group,
			      char *const why_not[NR_LIVE_VIAS]);

/* Fill zeroed @groups with a snapshot of every group. Returns 0, or the result of fail(). */
int source_capture(struct source *src, struct captures *groups);

/* Hand all that a source gives now to the core's checks, and mark the rest as skipped. */
int source_examine(struct source *src, struct psiscope_report *report);

#endif
