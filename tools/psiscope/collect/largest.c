// SPDX-License-Identifier: GPL-2.0
/*
 * The culprit of a memory stall need not stall, or even run. So while a memory limit is being hit,
 * the sizes of all cgroups and processes under it are read; and of all on the machine, while that
 * is short of memory.
 */
#include "collect.h"
#include "util/util.h"

#define LARGEST		8
#define LARGE		(8 << 20)

static bool is_short(const struct track *track)
{
	const u64 *counter = track->usage.counter, *gauge = track->usage.gauge;

	if (!track->usage.known ||
	    !(track->growth[PSISCOPE_MEM_SOME] || track->growth[PSISCOPE_IO_SOME]))
		return false;
	if (track->group.id == PSISCOPE_ROOT_CGROUP)
		return counter[KSWAPD_SCANS] || counter[ALLOC_STALLS] ||
		       usage_memory_is_scarce(&track->usage);
	return counter[HIGH_HITS] || counter[MAX_HITS] || gauge[MEMORY_USED] > gauge[MEMORY_HIGH] ||
	       gauge[SWAP_USED] > gauge[SWAP_HIGH];
}

/* Add the largest of @pids, which are in the cgroup @id if that is not 0. */
static void add_largest(struct collector *c, struct ids *pids, u64 id, u64 deadline)
{
	struct threads sizes = {};

	while (pids->nr && monotonic_ns() < deadline) {
		struct thread size = { .who.tid = pids->list[--pids->nr] };

		size.memory = process_memory(size.who.tid);
		if (size.memory)
			*APPEND(sizes.list, sizes.nr) = size;
	}
	threads_keep(&sizes, LARGEST);
	for_each_of(size, sizes.list, sizes.nr) {
		const struct known_task *known = task_measure(c, size->who.tid);

		if (!known)
			continue;
		size->who = known->change.who;
		size->who.cgroup = id;
		size->grown = known->change.grown;
		if (!threads_find(&c->largest, size->who.tid))
			threads_add(&c->largest, size);
	}
	free(sizes.list);
	free(pids->list);
}

static void search_cgroup(struct collector *c, struct track *track, bool with_processes,
			  u64 deadline)
{
	struct ids pids = {};

	if (track->usage.has_memory && !(track->parts & PART_GAUGES))
		usage_collect(c, track, READ_SIZE);
	/* What a large one uses it for decides whether it is to blame. */
	if (track->usage.gauge[MEMORY_USED] >= LARGE && !track->growth[PSISCOPE_MEM_SOME])
		usage_collect(c, track, READ_MEMORY);
	if (!with_processes || !c->frame.setting.self)
		return;
	hierarchy_read_ids(&c->hierarchy, &track->group, "cgroup.procs", &pids);
	add_largest(c, &pids, track->group.id, deadline);
}

/* A cgroup is searched if a limit of its own or above it was hit, or the machine is short. */
static void search(struct collector *c)
{
	const struct track *root = frame_find(&c->frame, PSISCOPE_ROOT_CGROUP);
	u64 began = monotonic_ns(), deadline = began + SEARCH_NS;
	bool machine = root && is_short(root);
	struct ids pids = {};

	c->largest.nr = 0;
	for (size_t i = 0; i < c->frame.nr_tracks; i++) {
		struct track *track = c->frame.tracks[i];
		const struct track *above = track->parent;

		if (!track->collected || track == root)
			continue;
		track->collected->pressed = is_short(track);
		if (above && above->collected && above->collected->pressed)
			track->collected->pressed = true;
		if ((machine || track->collected->pressed) && monotonic_ns() < deadline)
			search_cgroup(c, track, track->collected->pressed, deadline);
	}
	if (machine && c->frame.setting.self) {
		ids_list(&pids, "/proc");
		add_largest(c, &pids, 0, monotonic_ns() + SEARCH_NS);
	}
	c->next_search = next_search_after(began);
}

void largest_collect(struct collector *c)
{
	size_t before = c->nr_short;

	c->nr_short = 0;
	for_each_of(track, c->frame.changed, c->frame.nr_changed)
		c->nr_short += is_short(*track);
	if (!c->nr_short)
		return;
	if (c->thorough || c->nr_short > before || monotonic_ns() >= c->next_search)
		search(c);

	/* Every frame has them, since any one may be explained by itself. */
	for_each_of(process, c->largest.list, c->largest.nr) {
		task_tell(c, process);
		process->grown = 0;
	}
}
