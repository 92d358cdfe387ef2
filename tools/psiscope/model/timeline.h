/* SPDX-License-Identifier: GPL-2.0 */
/* What happened, in order of time. Each of these starts zeroed. Times are in ns. */
#ifndef PSISCOPE_MODEL_TIMELINE_H
#define PSISCOPE_MODEL_TIMELINE_H

#include "coverage.h"
#include "report.h"

/* Entries that begin in the same frame are told in this order. */
enum entry_kind {
	ENTRY_GAP,
	ENTRY_LIMIT_CHANGED,
	ENTRY_INCIDENT,
	ENTRY_PIDS_LIMIT,
	ENTRY_OOM_KILL,
	ENTRY_RESTART,
	NR_ENTRY_KINDS
};

/* The memory of @cgroup, which is NULL if none grew, rose by so many bytes in @duration. */
struct growth {
	struct cgroup *cgroup;
	u64 from;
	u64 to;
	u64 duration;
};

/* How the cgroup of an OOM kill is known. */
enum placing {
	PLACED_BY_KERNEL,
	PLACED_AS_GONE,		/* no cgroup that is left has counted it, and only this one went */
	PLACED_NOWHERE,
};

/**
 * struct oom_kill - what is known of one
 * @cause: why the killer was called
 * @placing: how its cgroup is known
 * @victim: the first task that was killed, without a cgroup; or zeros
 * @memory: the resident bytes of that task
 * @growth: what led up to it
 */
struct oom_kill {
	enum kill_cause cause;
	enum placing placing;
	struct psiscope_who victim;
	u64 memory;
	struct growth growth;
};

/**
 * struct entry - an incident, an event or a gap
 * @kind: which
 * @cgroup: where it happened; for an incident, its main victim. NULL for a gap.
 * @start: when it began. An event lies in the frame that begins then.
 * @is_in_gap: whether that frame is a hole
 * @duration: how long it lasted; for a kill, the length of its frame; and for a restart, for
 *	how long there was no such cgroup
 * @serial: its place in the order in which the entries were made
 * @stall: the time that all victims of an incident lost
 * @is_severe: whether its pressure reached 10%, and its main victim lost a second
 * @reasons: of an incident, the root cause first; or of the stalls that a hole holds
 * @remedies: what would have helped, the best first
 * @nr_remedies: their number
 * @advice: for an event, that to which @remedies point
 * @limit: for an event: the limit that was hit, or that was changed to this value
 * @before: the value that it was changed from, or NULL
 * @count: how many tasks were killed, or forks refused; 0 if that is unknown
 * @kill: for an OOM kill
 * @gap: for a gap
 * @original: the entry that this one repeats, or NULL
 * @repeats: the later entries that repeat this one: their number, their stall, the start
 *	of the last, and the end of that or else of this entry, by the frames' clock
 */
struct entry {
	enum entry_kind kind;
	struct cgroup *cgroup;
	struct instant start;
	bool is_in_gap;
	u64 duration;
	u64 serial;
	u64 stall;
	bool is_severe;
	struct reasons reasons;
	struct remedy *remedies;
	size_t nr_remedies;
	struct advices advice;
	struct limit limit;
	char *before;
	u64 count;
	struct oom_kill kill;
	const struct gap *gap;
	const struct entry *original;
	struct repeats {
		u64 nr;
		u64 stall;
		struct instant last;
		u64 end;
	} repeats;
};

/* It holds @cgroup, which may be NULL. */
struct entry *entry_make(enum entry_kind kind, struct cgroup *cgroup, struct instant start);
void entry_free(struct entry *entry);

/* How much an entry and its repeats matter, as so much lost time; 0 if it needs no advice. */
u64 entry_gravity(const struct entry *entry);

/* The reason of an incident that is its root cause. */
static inline const struct reason *entry_root(const struct entry *entry)
{
	return entry->reasons.list;
}

/* A cgroup lost @stall of @duration to one cause. */
struct bar {
	struct cgroup *cgroup;
	enum cause_kind kind;
	u64 start;
	u64 duration;
	u64 stall;
};

/* A cgroup of some bar or entry, and the sum of its bars. */
struct lane {
	struct cgroup *cgroup;
	u64 stall;
};

/**
 * struct timeline - of some frames
 * @entries: oldest first
 * @nr: their number
 * @smaller: how many incidents were too small to be among them
 * @smaller_stall: and the time that those lost
 * @lacks_kills: whether some frames have no evidence of kills and refused forks
 * @bars: if they were asked for: all stalls that have a reason, however small
 * @nr_bars: their number
 * @lanes: the cgroups that a plot is to show
 * @nr_lanes: their number
 */
struct timeline {
	struct entry **entries;
	size_t nr;
	u64 smaller;
	u64 smaller_stall;
	bool lacks_kills;
	struct bar *bars;
	size_t nr_bars;
	struct lane *lanes;
	size_t nr_lanes;
};

/* Those that have any gravity and are no repeats. Returns their number; the caller frees *@list. */
size_t gravest_entries(const struct timeline *timeline, const struct entry ***list);
/* The timeline takes it over. */
void timeline_append(struct timeline *timeline, struct entry *entry);
void timeline_free(struct timeline *timeline);

#endif
