// SPDX-License-Identifier: GPL-2.0
/*
 * The OOM killer's victims, from the kernel's log and from the counters. Only root can read the
 * log, and in a storm of kills it names no cgroups. The counters go with a cgroup that is removed.
 */
#include "collect.h"
#include "util/util.h"

static bool has_new_kills(const struct collector *c, const struct track *track)
{
	return text_sum(usage_peek(c, track, "memory.events.local"), "oom_kill ") >
	       track->collected->reading.counter[TASKS_KILLED];
}

/* The limit that was hit is the victim's own, or that of a cgroup above it. */
static void read_lineage(struct collector *c, struct track *track)
{
	for (; track && track->parent; track = track->parent) {
		if (track->collected && track->usage.has_memory)
			usage_collect(c, track, READ_MEMORY);
	}
}

/* The newest cgroups come first, as they are the likeliest. */
static void find_victims(struct collector *c)
{
	u64 deadline = monotonic_ns() + SEARCH_NS;

	for (size_t i = c->frame.nr_tracks; i-- && monotonic_ns() < deadline;) {
		struct track *track = c->frame.tracks[i];

		if (!track->parent || !track->usage.has_memory)
			continue;
		if (!track->collected || track->usage.counter[TASKS_KILLED] ||
		    has_new_kills(c, track))
			read_lineage(c, track);
	}
}

void events_collect(struct collector *c)
{
	const struct track *root = frame_find(&c->frame, PSISCOPE_ROOT_CGROUP);

	if (root && root->usage.counter[TASKS_KILLED])
		find_victims(c);
	if (c->kernel_log)
		kernel_log_read(c->kernel_log, &c->frame.logged, c->frame.setting.top,
				monotonic_ns() + SEARCH_NS);
}
