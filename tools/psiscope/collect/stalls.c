// SPDX-License-Identifier: GPL-2.0
/* The stalls of tasks, put with their cgroups and cut down to what is worth naming. */
#include "collect.h"
#include "util/util.h"

/* The cgroups that have stalls share this many names, but each gets a few. */
#define NAMED_STALLS	64
#define NAMED_EACH	2
/* The root gets more, since its kernel threads must be told from its other tasks. */
#define NAMED_IN_ROOT	16
#define NAMED_NS	NSEC_PER_MSEC

struct track *track_for_tasks(const struct collector *c, u64 id)
{
	struct track *track = frame_find(&c->frame, id);

	/* Unless the plan leaves it out, the cgroup is out of view, or has come and gone. */
	if (!track && !c->frame.setting.top[1])
		return frame_find(&c->frame, PSISCOPE_ROOT_CGROUP);
	return track;
}

/* Returns how many cgroups have got any. */
static size_t distribute(struct collector *c, const struct stalls *gained)
{
	struct frame *frame = &c->frame;
	u32 self = frame->setting.self;
	size_t nr = 0;

	for_each_of(original, gained->lines, gained->nr) {
		struct track *track = track_for_tasks(c, original->who.cgroup);
		struct stall line = *original;

		line.ns -= line.ns % NSEC_PER_USEC;
		if (!track || !line.ns)
			continue;
		/* Any thread of ours is the observer, such as the one that waits for the disk. */
		if (self && line.tgid == self)
			line.who.tid = self;
		nr += !track->stalls.nr;
		*APPEND(track->stalls.lines, track->stalls.nr) = line;
		frame_mark(frame, track, PART_STALLS);
	}
	return nr;
}

static void keep_longest(struct collector *c, size_t nr_cgroups)
{
	size_t each = MAX(MAX(c->plan.named_stalls, NAMED_STALLS) / nr_cgroups, NAMED_EACH);

	for (size_t i = 0; i < c->frame.nr_changed; i++) {
		struct track *track = c->frame.changed[i];

		if (track->group.id == PSISCOPE_ROOT_CGROUP)
			stalls_keep(&track->stalls, MAX(each, NAMED_IN_ROOT), NAMED_NS);
		else
			stalls_keep(&track->stalls, each, NAMED_NS);
	}
}

int stalls_collect(struct collector *c)
{
	struct stalls gained = {};
	struct lost_stalls lost;
	size_t nr_cgroups = 0;
	int err;

	if (!c->stalls)
		return 0;
	err = accountant_read(c->stalls, &gained, &lost);
	if (!err && c->crowd) {
		crowd_want_stalled(c, &gained);
		err = pressure_follow_wanted(c);
	}
	if (!err && c->frame.elapsed) {
		c->frame.lost = lost;
		nr_cgroups = distribute(c, &gained);
	}
	if (nr_cgroups)
		keep_longest(c, nr_cgroups);
	free(gained.lines);
	return err;
}
