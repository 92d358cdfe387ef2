// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's log says where each OOM kill was, and why. Without it the counters must do: the
 * machine's has all kills, and a cgroup's has its own, unless that cgroup has been removed.
 */
#include "timeline_parts.h"

/* The arguments of kills_add(), and the track of the root or NULL. */
struct kill_search {
	struct event_search *search;
	struct timeline *timeline;
	const struct frame *frame;
	const struct track *root;
};

/* The machine calls the OOM killer only after a task has tried to reclaim. */
static bool machine_was_short(const struct kill_search *k)
{
	return k->root && k->root->usage.counter[ALLOC_STALLS];
}

/* The track at or above @track whose memory.max was hit, or NULL. */
static const struct track *limited_above(const struct kill_search *k, const struct track *track)
{
	const struct track *unread = NULL;

	for (; track && !track->cgroup->system; track = track->parent) {
		if (!track->usage.known || track->usage.gauge[MEMORY_MAX] == NO_LIMIT)
			continue;
		if (track->usage.counter[OOM_HITS])
			return track;
		if (!unread && track->parts & PART_GONE)
			unread = track;
	}
	if (machine_was_short(k))
		return NULL;
	return unread;
}

/* The one cgroup that has gone in this frame and may have had a kill, or NULL. */
static const struct track *only_gone(const struct kill_search *k)
{
	const struct track *found = NULL;

	for_each_of(track, k->frame->changed, k->frame->nr_changed) {
		if (!((*track)->parts & PART_GONE) || (*track)->children ||
		    !(machine_was_short(k) || limited_above(k, *track)))
			continue;
		if (found)
			return NULL;
		found = *track;
	}
	return found;
}

/* The one cgroup that has counted a kill in this frame, or NULL. */
static const struct track *only_counting(const struct kill_search *k)
{
	const struct track *found = NULL;

	for_each_of(track, k->frame->changed, k->frame->nr_changed) {
		if (*track == k->root || !(*track)->usage.counter[TASKS_KILLED])
			continue;
		if (found)
			return NULL;
		found = *track;
	}
	return found;
}

/* With no @track, the kill is the topmost cgroup's. */
static struct entry *make_kill(const struct kill_search *k, const struct track *track, u64 count)
{
	struct cgroup *cgroup = k->frame->tracks[0]->cgroup;
	struct entry *entry;

	if (track)
		cgroup = track->cgroup;
	entry = event_make(ENTRY_OOM_KILL, cgroup, k->frame);
	entry->count = count;
	if (!track)
		entry->kill.placing = PLACED_NOWHERE;
	else if (track->parts & PART_GONE)
		entry->kill.placing = PLACED_AS_GONE;
	return entry;
}

/* @near is the track at or above the cgroup of the limit, if the entry has one. */
static void conclude(const struct kill_search *k, struct entry *entry, const struct track *near)
{
	const struct cgroup *scope = entry->limit.cgroup;
	struct growth *growth = &entry->kill.growth;

	if (entry->kill.cause == KILL_FOR_MACHINE)
		k->search->machine_killed_at = k->frame->now;
	if (!is_chosen(k->search, entry->cgroup)) {
		entry_free(entry);
		return;
	}
	if (entry->kill.cause == KILL_FOR_MACHINE || entry->kill.cause == KILL_FOR_NODES)
		scope = k->frame->tracks[0]->cgroup;
	if (scope)
		*growth = growth_find(k->search, k->frame, entry, scope);
	if (growth->cgroup)
		cgroup_hold(growth->cgroup);
	entry->duration = k->frame->elapsed;
	advise_kill(entry, k->frame, near);

	for (const struct cgroup *above = entry->cgroup; above; above = above->parent) {
		struct history *history = history_find(k->search, above);

		if (history)
			history->killed_at = k->frame->now;
	}
	timeline_append(k->timeline, entry);
}

static void take_limit(struct entry *entry, const struct track *limited)
{
	entry->kill.cause = KILL_AT_LIMIT;
	entry_set_limit(entry, "memory.max", limited->cgroup, limited->usage.gauge[MEMORY_MAX]);
}

/* A cgroup that has gone with a memory.max may have hit that, even on a machine that is short. */
static bool may_have_hit_limit(const struct kill_search *k, const struct track *track)
{
	for (; track && track->parts & PART_GONE; track = track->parent) {
		if (track->usage.gauge[MEMORY_MAX] != NO_LIMIT)
			return true;
	}
	return !track || k->frame->setting.host.hidden & BIT(CONTROLLER_MEMORY);
}

static void add_counted(const struct kill_search *k, const struct track *track, u64 count)
{
	const struct track *limited = limited_above(k, track);
	struct entry *entry = make_kill(k, track, count);

	if (limited)
		take_limit(entry, limited);
	else if (machine_was_short(k) && !may_have_hit_limit(k, track))
		entry->kill.cause = KILL_FOR_MACHINE;
	conclude(k, entry, limited);
}

static void add_all_counted(const struct kill_search *k)
{
	u64 counted = 0, all = 0;

	for_each_of(track, k->frame->changed, k->frame->nr_changed) {
		u64 count = (*track)->usage.counter[TASKS_KILLED];

		if (*track == k->root) {
			all = count;
		} else if (count) {
			counted += count;
			add_counted(k, *track, count);
		}
	}
	/* A recording of some cgroups lacks the others, which may have had the rest. */
	if (all > counted + k->search->early_kills && !strcmp(k->frame->setting.top, "/"))
		add_counted(k, only_gone(k), all - counted - k->search->early_kills);
	k->search->early_kills = less(counted, all);
}

/* An older recording tells only that a limit called the killer. */
static void add_all_called(const struct kill_search *k)
{
	for_each_of(track, k->frame->changed, k->frame->nr_changed) {
		if ((*track)->usage.counter[OOM_HITS] && limited_above(k, *track) == *track)
			add_counted(k, *track, 0);
	}
}

static void take_logged_limit(struct entry *entry, const struct kill *kill,
			      const struct track *near)
{
	struct cgroup *cgroup = cgroup_below(near->cgroup, kill->limited);
	u64 limit = kill->limit;

	if (!limit && cgroup == near->cgroup)
		limit = near->usage.gauge[MEMORY_MAX];
	if (limit && limit != NO_LIMIT)
		entry_set_limit(entry, "memory.max", cgroup, limit);
	cgroup_put(cgroup);
}

static void add_logged(const struct kill_search *k, const struct kill *kill)
{
	const struct track *track = NULL, *near = NULL;
	struct entry *entry;

	if (*kill->path == '/')
		track = frame_above(k->frame, kill->path);
	if (track) {
		struct cgroup *cgroup = cgroup_below(track->cgroup, kill->path);

		entry = event_make(ENTRY_OOM_KILL, cgroup, k->frame);
		entry->count = kill->count;
		cgroup_put(cgroup);
	} else {
		track = only_counting(k);
		entry = make_kill(k, track, kill->count);
	}
	entry->kill.cause = kill->cause;
	entry->kill.victim = kill->victim;
	entry->kill.memory = kill->memory;

	if (*kill->limited == '/')
		near = frame_above(k->frame, kill->limited);
	if (near) {
		take_logged_limit(entry, kill, near);
	} else if (kill->cause == KILL_AT_LIMIT) {
		near = limited_above(k, track);
		if (near)
			take_limit(entry, near);
	}
	conclude(k, entry, near);
}

void kills_add(struct event_search *search, struct timeline *timeline, const struct frame *frame)
{
	const struct kill_search k = { search, timeline, frame,
				       frame_find(frame, PSISCOPE_ROOT_CGROUP) };

	if (!frame->nr_tracks || !frame->elapsed)
		return;
	for_each_of(kill, frame->logged.kills, frame->logged.nr_kills)
		add_logged(&k, kill);
	/* The counters are read before the log, and so may have its kills only a frame later. */
	if (!(frame->setting.has & HAS_KILLS))
		add_all_called(&k);
	else if (!frame->logged.nr_kills && !search->had_logged_kills)
		add_all_counted(&k);
	search->had_logged_kills = frame->logged.nr_kills;
}
