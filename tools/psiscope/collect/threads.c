// SPDX-License-Identifier: GPL-2.0
/* Without the stalls of tasks, who waited for a CPU; and with them, what kind of task each is. */
#include "collect.h"
#include "util/util.h"

/* The first reading of all threads gets this long; or less, if the stalls tell who waits. */
#define BEGIN_NS		(2ULL * NSEC_PER_SEC)
#define BEGIN_WITH_STALLS_NS	(400 * NSEC_PER_MSEC)
/* The cgroups that wait for a CPU share this many readings of threads, but each gets a few. */
#define WAITERS			128
#define WAITERS_THOROUGH	1000
#define WAITERS_EACH		4
/* What kind of task one is, is read anew after so many frames. */
#define KIND_FRAMES		16
/* In a crowd, the cgroup of a process with this much memory is followed. */
#define LARGE			(8 << 20)

void threads_begin(struct collector *c)
{
	u64 deadline = monotonic_ns() + BEGIN_NS;
	struct task_walk walk = {};
	struct threads large = {};
	struct task task;

	if (collects(c, HAS_STALLS))
		deadline = monotonic_ns() + BEGIN_WITH_STALLS_NS;
	while (!c->unread_tasks && task_walk_next(&walk, &task)) {
		struct known_task *known = task_note(c, &task);

		if (task.state == 'D')
			sleepers_watch(c, known);
		if (c->crowd && (task.state == 'R' || task.state == 'D'))
			crowd_want_cgroup_of(c, task.thread.who.tid);
		else if (c->crowd && task.thread.memory >= LARGE)
			threads_add(&large, &(struct thread){ .who = task.thread.who,
							      .memory = task.thread.memory });
		c->unread_tasks = monotonic_ns() > deadline;
	}
	threads_keep(&large, WAITERS / 4);
	for_each_of(thread, large.list, large.nr)
		crowd_want_cgroup_of(c, thread->who.tid);
	free(large.list);
	task_walk_end(&walk);
}

/*
 * A holder's policy decides the advice, and a kernel thread's stall is not its cgroup's own.
 * @wait is the task's own for a CPU, or 0 if that is not what it is told for.
 */
static void tell_kind(struct collector *c, const struct psiscope_who *who, u64 wait)
{
	struct known_task *known = task_recall(c, who->tid);
	const struct thread *told = threads_find(&c->frame.threads, who->tid);
	struct thread thread = { .who = *who };

	if (told && told->flags && !wait)
		return;
	if (!known || c->frames - known->frame >= KIND_FRAMES || c->thorough ||
	    (wait && known->task.thread.flags & (THREAD_REALTIME | THREAD_KERNEL)))
		known = task_measure(c, who->tid);
	if (!known)
		return;
	thread.flags = known->task.thread.flags;
	thread.cpu = known->task.thread.cpu;
	thread.process = task_tell_process(c, known, who->cgroup);
	if (wait && thread.flags & THREAD_REALTIME) {
		thread.waited = known->change.waited;
		thread.turns = known->change.turns;
	}
	if (wait && thread.flags & THREAD_KERNEL)
		thread.ran = known->change.ran;
	affinity_measure(c, &thread, wait);
	if (thread.flags || thread.process || thread.beside_idle)
		task_tell(c, &thread);
}

/* Short-lived tasks have the affinity of their parents, so go by the cgroup's latest task. */
static void tell_affinity_of_latest(struct collector *c, const struct track *track, u64 wait)
{
	struct ids members = {};

	if (ratio(wait, c->frame.elapsed) < SIZEABLE_STALL || !track->parent ||
	    !some_cpu_is_idle(c))
		return;
	hierarchy_read_ids(&c->hierarchy, &track->group, "cgroup.threads", &members);
	for (size_t i = members.nr; i-- && members.nr - i <= 2 * WAITERS_EACH;) {
		const struct known_task *known = task_measure(c, members.list[i]);
		struct thread thread = {};

		if (!known)
			continue;
		thread.who = known->change.who;
		thread.who.cgroup = track->group.id;
		thread.cpu = known->change.cpu;
		affinity_measure(c, &thread, wait);
		if (thread.beside_idle)
			task_tell(c, &thread);
		break;
	}
	free(members.list);
}

static void tell_kinds(struct collector *c, const struct track *track)
{
	bool waiter_is_realtime = false;
	u64 nameless = 0;

	for_each_of(line, track->stalls.lines, track->stalls.nr) {
		u32 level = ratio(line->ns, c->frame.elapsed);
		const struct thread *waiter;
		u64 wait = 0;

		if (line->behind) {
			if (line->holder.tid && (level >= 10 * NOTABLE || waiter_is_realtime))
				tell_kind(c, &line->holder, 0);
			continue;
		}
		if (line->wait == PSISCOPE_WAIT_CPU && level >= NOTABLE)
			wait = line->ns;
		if (!line->who.tid)
			nameless += wait;
		else if (level >= NOTABLE || !track->parent)
			tell_kind(c, &line->who, wait);
		waiter = threads_find(&c->frame.threads, line->who.tid);
		waiter_is_realtime = wait && waiter && waiter->flags & THREAD_REALTIME;
	}
	tell_affinity_of_latest(c, track, nameless);
}

/* Returns its wait. */
static u64 tell_waiter(struct collector *c, const struct track *track, u32 tid)
{
	struct known_task *known = task_measure(c, tid);
	struct thread thread;

	if (!known ||
	    (!known->change.waited && ratio(known->change.ran, c->frame.elapsed) < RUNS_MUCH))
		return 0;
	thread = (struct thread){
		.who = known->change.who,
		.process = task_tell_process(c, known, track->group.id),
		.flags = known->change.flags,
		.cpu = known->change.cpu,
		.waited = known->change.waited,
		.turns = known->change.turns,
		.ran = known->change.ran,
	};
	thread.who.cgroup = track->group.id;
	affinity_measure(c, &thread, thread.waited);
	task_tell(c, &thread);
	return thread.waited;
}

/* Those that waited when they were last read come first, and the others take turns. */
static void tell_waiters(struct collector *c, const struct track *track, size_t room,
			 bool with_kernel)
{
	u64 stall = track->growth[PSISCOPE_CPU_SOME], waited = 0;
	struct ids members = {}, others = {};
	size_t first = c->frames * room;

	hierarchy_read_ids(&c->hierarchy, &track->group, "cgroup.threads", &members);
	for (size_t i = members.nr; i--;) {
		const struct known_task *known = task_recall(c, members.list[i]);

		if (known && known->task.thread.flags & THREAD_KERNEL && !with_kernel)
			continue;
		if (known && room && (known->change.waited || known->task.state == 'R')) {
			waited += tell_waiter(c, track, members.list[i]);
			room--;
		} else {
			*APPEND(others.list, others.nr) = members.list[i];
		}
	}
	for (size_t i = 0; i < MIN(room, others.nr); i++)
		waited += tell_waiter(c, track, others.list[(first + i) % others.nr]);
	if (!track->children && waited < stall / 2)
		tell_affinity_of_latest(c, track, stall - waited);
	free(members.list);
	free(others.list);
}

static bool waits(const struct collector *c, const struct track *track)
{
	return collected_level(c, track, PSISCOPE_CPU_SOME) >= NOTABLE;
}

/* Kernel threads compete with the topmost cgroups, each with the usual weight. */
static bool outweighs_kernel(const struct collector *c, const struct track *track)
{
	return track->parent && !track->parent->parent && track_runs_much(c, track) &&
	       track->tuning.value[CPU_WEIGHT] > USUAL_WEIGHT;
}

/* Our own time on a CPU is in that of our cgroup, which must not be blamed for it. */
static void tell_own_time(struct collector *c)
{
	u64 ran = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	struct thread self = { .who.tid = c->frame.setting.self, .ran = ran - c->own_time };

	c->own_time = ran;
	self.ran -= self.ran % NSEC_PER_MSEC;
	if (ratio(self.ran, c->frame.elapsed) < 2 * NOTABLE ||
	    !some_cgroup_stalls(c, PSISCOPE_CPU_SOME))
		return;
	self.who.cgroup =
		hierarchy_id_at(&c->hierarchy, hierarchy_path_of(&c->hierarchy, self.who.tid));
	if (self.who.cgroup)
		threads_add(&c->frame.threads, &self);
}

static void collect_waiters(struct collector *c)
{
	bool with_runners = some_cgroup_stalls(c, PSISCOPE_CPU_SOME), with_kernel = false;
	size_t nr = 0, room = WAITERS;

	if (c->thorough)
		room = WAITERS_THOROUGH;
	for_each_of(track, c->frame.changed, c->frame.nr_changed) {
		nr += waits(c, *track);
		with_kernel |= outweighs_kernel(c, *track);
	}
	/* Kernel threads wait a little behind any load, which matters only if no cgroup waits. */
	with_kernel |= nr == 1;
	room = MAX(room / MAX(nr, 1), WAITERS_EACH);
	for_each_of(track, c->frame.changed, c->frame.nr_changed) {
		if (waits(c, *track) || (with_runners && !(*track)->parent))
			tell_waiters(c, *track, room, with_kernel);
		else if (with_runners && track_runs_much(c, *track))
			tell_waiters(c, *track, 2 * WAITERS_EACH, false);
	}
}

void threads_collect(struct collector *c)
{
	tell_own_time(c);
	if (!collects(c, HAS_STALLS)) {
		collect_waiters(c);
		return;
	}
	for_each_of(track, c->frame.changed, c->frame.nr_changed)
		tell_kinds(c, *track);
}
