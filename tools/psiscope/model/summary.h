/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sum of frames, for one cgroup. It has that cgroup, all below it and all above it, and
 * of the others only those that were in the way. Times are in ns.
 *
 * In a summary, the cgroup of a struct psiscope_who is the key of a struct cgroup. For one
 * that had no track it is CGROUP_UNSEEN with the kernel's id.
 */
#ifndef PSISCOPE_SUMMARY_H
#define PSISCOPE_SUMMARY_H

#include "frame.h"
#include "util/units.h"

#define CGROUP_UNSEEN	(1ULL << 63)
#define ALL_WAITS	(BIT(PSISCOPE_NR_WAITS) - 1)

/* From the first to the last frame with a quarter of the @peak stall, by the frames' clock. */
struct burst {
	u64 from;
	u64 to;
	u64 peak;
};

/**
 * struct series - all the lives of one cgroup in a summary
 * @key: that of @cgroup
 * @cgroup: its entry in the table of paths
 * @id: the kernel's id for its latest life
 * @parent: the series above it, or NULL
 * @place: its index in the summary's list
 * @size: how many series are within it, itself included. They follow it in the list.
 * @states: a bit for each state that it has had
 * @gap: why its pressure is unknown, or NULL
 * @elapsed: the time over which its pressure was measured
 * @stall: its time in each state
 * @stalling: for each wait, the length of the frames in which it stalled for 1% or more
 * @bursts: for each wait, when most of that was
 * @blind: for each wait, the part of @stall in which a limit may have acted unseen
 * @hides_cgroups: whether that was so because a cgroup below it had no track
 * @lacks_stalls: whether it stalled in a frame that has no stalls of tasks
 * @unseen: for each wait, how much more it may have stalled just before it was removed
 * @avg: its latest averages, as in struct track
 * @usage: its limits and counters
 * @tuning: its other settings, as they were when it last stalled
 * @own_memory: the most memory that it had besides its children's, in bytes
 * @own_memory_before: and how much of that it had at first
 * @stalls: its own tasks'
 * @threads: its own
 * @traffics: their I/O, by disk
 * @hot: the CPUs on which it stalled most
 * @cpus: every CPU, if the frames had them
 * @nr_cpus: their number
 * @present: whether its pressure is being measured. This and the rest serve summary_add().
 * @since: if so, from how far into the summary
 * @stretch: the sum of the frames' stretches, less the frames in which it had a gap
 * @stalled_at: for each wait, the end of the latest frame in which it stalled
 * @has_latest_tuning: whether @tuning is still that of its track
 * @referred_to: whether a stall names it as the holder of a CPU
 */
struct series {
	u64 key;
	struct cgroup *cgroup;
	u64 id;
	struct series *parent;
	size_t place;
	size_t size;
	u32 states;
	const char *gap;
	u64 elapsed;
	u64 stall[PSISCOPE_NR_STALLS];
	u64 stalling[PSISCOPE_NR_WAITS];
	struct burst bursts[PSISCOPE_NR_WAITS];
	u64 blind[PSISCOPE_NR_WAITS];
	bool hides_cgroups;
	bool lacks_stalls;
	u64 unseen[PSISCOPE_NR_WAITS];
	u64 avg[PSISCOPE_NR_WINDOWS * PSISCOPE_NR_STALLS];
	struct usage usage;
	struct tuning tuning;
	u64 own_memory;
	u64 own_memory_before;
	struct stalls stalls;
	struct threads threads;
	struct traffics traffics;
	struct hot_cpus hot;
	struct cpu_times *cpus;
	size_t nr_cpus;

	bool present;
	u64 since;
	s64 stretch;
	u64 stalled_at[PSISCOPE_NR_WAITS];
	bool has_latest_tuning;
	bool referred_to;
};

/**
 * struct summary - start it zeroed, with the first three set
 * @waits: a bit for each psiscope_wait whose evidence it keeps
 * @counters_only: whether a frame is a gap if only the kernel's totals tell its stall
 * @is_slice: whether it is one of many in a row. It then leaves out the cgroups that are idle,
 *	and a stall counts if it reaches 1% in any frame, not only of the whole.
 * @top: the series of its cgroup, or NULL before the first frame
 * @list: all series; after summary_close(), each comes just before those within it
 * @nr: their number
 * @by_key: a tsearch() tree of them
 * @elapsed: the length of its frames
 * @instant: whether it has nothing but a frame without one before it
 * @gap: why nothing is known of it, or NULL. A gap or an instant gives way to any other frame.
 * @has: the kinds of evidence that all of its frames have; and HAS_STALLS if any has that
 * @cpus: as in struct setting
 * @page_size: likewise
 * @host: likewise, but with the limits that any frame has out of view
 * @self: the pid of the first collector, which stands for any later one too; or 0
 * @lag: that of its first frame
 * @others_waited: whether a cgroup outside @top, and not above it, waited for a CPU
 * @lost: the stalls that are missing
 * @sightings: the tasks within @top that were seen in a stall
 * @averaging: that of the latest frame
 * @now: the end of the latest frame, or 0 if the next will not follow on from it
 * @knows_memory: whether the cgroups that have much memory were noted in that frame
 */
struct summary {
	u32 waits;
	bool counters_only;
	bool is_slice;
	struct series *top;
	struct series **list;
	size_t nr;
	void *by_key;
	u64 elapsed;
	bool instant;
	const char *gap;
	u32 has;
	u32 cpus;
	u32 page_size;
	struct host host;
	u32 self;
	u64 lag;
	bool others_waited;
	struct lost_stalls lost;
	struct sightings sightings;
	struct averaging averaging;
	u64 now;
	bool knows_memory;
};

/* @top is the track of the summary's cgroup, or NULL in a frame that lacks it. */
void summary_add(struct summary *summary, const struct frame *frame, const struct track *top);

/* After the last frame, of which there was at least one: make it ready for analysis. */
void summary_close(struct summary *summary);

/* Drop all frames. The summary can then be used again. */
void summary_clear(struct summary *summary);

/* The series with this key, or NULL. */
struct series *summary_find(const struct summary *summary, u64 key);

/* For summary_add(): the series of @cgroup, which is made if there is none; and its removal. */
struct series *summary_series(struct summary *summary, struct cgroup *cgroup);
void summary_remove(struct summary *summary, struct series *series);
void series_end_life(struct series *series, u64 when);

/* The pressure, in hundredths of a percent. */
static inline u32 series_level(const struct series *series, enum psiscope_state state)
{
	return ratio(series->stall[state], series->elapsed);
}

/* In a closed summary: go through @top and all series below it, parents first. */
#define for_each_within(each, summary, top)							\
	for (const struct series *const *next_ = (const void *)((summary)->list + (top)->place),\
	     *const *end_ = next_ + (top)->size, *(each) = *next_;				\
	     next_ < end_ && ((each) = *next_); next_++)

#endif
