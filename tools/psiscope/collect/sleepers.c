// SPDX-License-Identifier: GPL-2.0
/*
 * A task that sleeps in state D shows in no pressure, and to read every thread in every frame
 * would cost too much. So those that are found in that state are watched. They are looked for
 * among the newest tasks, in the cgroups that stall on I/O, and among all tasks only while the
 * load average counts more active tasks than are known.
 */
#include <sys/sysinfo.h>

#include "collect.h"
#include "util/util.h"

#define WATCHED_MAX	128
/* A task is watched for so many frames without being found blocked. */
#define PATIENCE	3
/* Of those that are blocked only now and then, a recorder watches so many; a short run, all. */
#define AT_TIMES_MAX	4
/* How many members of a cgroup that stalls on I/O are tried in one frame. */
#define MEMBERS_TRIED	4
#define NEWEST_PIDS	16
/* The kernel moves its load average this often, by 164 parts in 2048 of the way. */
#define LOAD_NS		(5ULL * NSEC_PER_SEC)
#define LOAD_STEP	164
#define LOAD_WHOLE	2048
/* The walk over all tasks gets this long for each such move. */
#define WALK_NS		(100 * NSEC_PER_MSEC)
#define TOLERANCE_NS	NSEC_PER_MINUTE

void sleepers_watch(struct collector *c, struct known_task *known)
{
	struct ids *watched = &c->sleepers.watched;

	if (known->patience || watched->nr == WATCHED_MAX)
		return;
	known->patience = PATIENCE;
	*APPEND(watched->list, watched->nr) = known->task.thread.who.tid;
}

static void count_look(struct known_task *known, struct task *task)
{
	known->looks++;
	if (task->state != 'D')
		return;
	known->blocked_looks++;
	task_read_wchan(task);
	if (!*task->thread.wchan)
		return;
	/* A function that is seen in most looks is the one that is left. */
	if (!known->wchan_lead)
		memcpy(known->wchan, task->thread.wchan, SITE_LEN);
	if (!strcmp(known->wchan, task->thread.wchan))
		known->wchan_lead++;
	else
		known->wchan_lead--;
}

void sleepers_look(struct collector *c)
{
	for_each_of(tid, c->sleepers.watched.list, c->sleepers.watched.nr) {
		struct known_task *known = task_recall(c, *tid);
		struct task task;

		if (known && task_read(&task, *tid))
			count_look(known, &task);
	}
}

static void tell_sleeper(struct collector *c, const struct known_task *known)
{
	u64 seen = prorate(c->frame.elapsed, known->blocked_looks, known->looks);
	struct thread thread = { .who = known->change.who,
				 .flags = known->change.flags & THREAD_KERNEL,
				 .blocked = known->change.blocked,
				 .looks = known->looks,
				 .seen_blocked = seen - seen % NSEC_PER_MSEC };

	memcpy(thread.wchan, known->wchan, SITE_LEN);
	task_tell(c, &thread);
}

static size_t room_for_at_times(const struct collector *c)
{
	if (c->plan.scope == SCOPE_STALLED)
		return WATCHED_MAX / 4;
	return AT_TIMES_MAX;
}

static void read_watched(struct collector *c)
{
	struct ids *watched = &c->sleepers.watched;
	size_t kept = 0, at_times = 0;

	for_each_of(tid, watched->list, watched->nr) {
		struct known_task *known = task_recall(c, *tid);

		if (!known)
			continue;
		if (task_measure(c, *tid)) {
			count_look(known, &known->task);
			known->patience--;
		} else {
			known->patience = 0;
		}
		if (known->blocked_looks)
			tell_sleeper(c, known);
		if (known->blocked_looks && known->frame == c->frames &&
		    (known->change.blocked || at_times++ < room_for_at_times(c)))
			known->patience = PATIENCE;
		known->looks = 0;
		known->blocked_looks = 0;
		*known->wchan = '\0';
		known->wchan_lead = 0;
		if (known->patience)
			watched->list[kept++] = *tid;
	}
	watched->nr = kept;
}

/* Without the stalls of tasks, where they sleep is all that tells one wait for I/O from another. */
static void watch_members(struct collector *c, const struct track *track)
{
	struct ids members = {};

	hierarchy_read_ids(&c->hierarchy, &track->group, "cgroup.threads", &members);
	for (size_t i = 0; i < MIN(members.nr, MEMBERS_TRIED); i++) {
		u32 tid =
			members.list[members.nr - 1 - (c->frames * MEMBERS_TRIED + i) % members.nr];
		struct known_task *known = task_recall(c, tid);

		if (!known || c->plan.scope != SCOPE_STALLED)
			known = task_measure(c, tid);
		if (known && (known->task.state == 'D' || c->plan.scope == SCOPE_STALLED))
			sleepers_watch(c, known);
	}
	free(members.list);
}

/* Before the first frame, only the averages tell which cgroups stall. */
void sleepers_watch_stalled(struct collector *c)
{
	size_t tried = 0;

	for_each_of(track, c->frame.changed, c->frame.nr_changed) {
		u64 level = collected_level(c, *track, PSISCOPE_IO_SOME);

		if (!c->frames)
			level = (*track)->avg[PSISCOPE_AVG10 * PSISCOPE_NR_STALLS +
					      PSISCOPE_IO_SOME];
		if (level >= NOTABLE && !(*track)->children && (*track)->parent &&
		    c->sleepers.watched.nr < room_for_at_times(c) && tried++ < room_for_at_times(c))
			watch_members(c, *track);
	}
}

/* One that is still starting up may be about to block. */
static void read_newest(struct collector *c)
{
	u32 last = c->activity.last_pid, seen = c->sleepers.last_pid;
	struct task task;

	for (u32 tid = last; tid && tid != seen && last - tid < NEWEST_PIDS; tid--) {
		if (task_read(&task, tid) && (task.state == 'D' || task.state == 'R'))
			sleepers_watch(c, task_note(c, &task));
	}
	c->sleepers.last_pid = last;
}

/* How many tasks the kernel counted, for its load average to move from @before to @now. */
static u64 tasks_in_load(u64 before, u64 now)
{
	u64 scaled = less(now * LOAD_WHOLE, before * (LOAD_WHOLE - LOAD_STEP)) / LOAD_STEP;

	return (scaled + BIT(SI_LOAD_SHIFT - 1)) >> SI_LOAD_SHIFT;
}

static void walk_on(struct collector *c, u64 excess)
{
	struct sleepers *s = &c->sleepers;
	u64 deadline = monotonic_ns() + WALK_NS;
	size_t before = s->watched.nr;
	struct task task;

	while (task_walk_next(&s->walk, &task)) {
		if (task.state == 'D')
			sleepers_watch(c, task_note(c, &task));
		if (monotonic_ns() > deadline)
			return;
	}
	task_walk_end(&s->walk);
	s->tolerated = less(excess, s->watched.nr - before);
	s->tolerated_at = c->frame.now;
}

static void explain_load(struct collector *c)
{
	struct sleepers *s = &c->sleepers;
	u64 now = c->frame.now, counted, excess;
	struct sysinfo info;

	/* The collector itself is among the active tasks. */
	s->active += less(c->activity.active, 1);
	s->counts++;
	if (sysinfo(&info) ||
	    (info.loads[0] == s->load && now - s->load_at < LOAD_NS + NSEC_PER_SEC))
		return;
	counted = tasks_in_load(s->load, info.loads[0]);
	excess = less(counted, s->active / s->counts + s->watched.nr);
	if (now - s->tolerated_at > TOLERANCE_NS)
		s->tolerated = 0;
	if (s->load_at && excess > s->tolerated)
		walk_on(c, excess);
	s->load = info.loads[0];
	s->load_at = now;
	s->active = 0;
	s->counts = 0;
}

void sleepers_collect(struct collector *c)
{
	read_watched(c);
	if (c->plan.scope == SCOPE_STALLED || !collects(c, HAS_STALLS))
		sleepers_watch_stalled(c);
	read_newest(c);
	explain_load(c);
}
