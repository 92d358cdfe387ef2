// SPDX-License-Identifier: GPL-2.0
/* The latest reading of each task that a collector has needed, and what the next adds to it. */
#include <search.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collect.h"
#include "util/util.h"

/* A task is forgotten once it has not been needed for between one and two such runs of frames. */
#define AGE_FRAMES	64
/* A process's growth is told only from a reading that is no older than this. */
#define GROWTH_NS	(6ULL * NSEC_PER_SEC)
/* A task that runs has its time counted well within this. */
#define STARVED_NS	(200 * NSEC_PER_MSEC)

static int by_tid(const void *left, const void *right)
{
	const struct known_task *a = left, *b = right;

	return compare(a->task.thread.who.tid, b->task.thread.who.tid);
}

struct known_task *task_recall(struct collector *c, u32 tid)
{
	const struct known_task wanted = { .task.thread.who.tid = tid };
	struct known_task **found = tfind(&wanted, &c->young_tasks, by_tid), *known;

	if (found)
		return *found;
	found = tfind(&wanted, &c->old_tasks, by_tid);
	if (!found)
		return NULL;
	known = *found;
	tdelete(&wanted, &c->old_tasks, by_tid);
	return xtsearch(known, &c->young_tasks, by_tid);
}

void tasks_age(struct collector *c, bool all)
{
	if (!all && c->frames % AGE_FRAMES)
		return;
	tdestroy(c->old_tasks, free);
	c->old_tasks = c->young_tasks;
	c->young_tasks = NULL;
	if (all)
		tdestroy(c->old_tasks, free);
}

/* Of what a task has waited over a much longer time than the frame, this gets only its part. */
static struct thread change_of(const struct task *now, const struct task *before, u64 age,
			       u64 elapsed)
{
	struct thread change = now->thread;

	change.waited = less(now->thread.waited, before->thread.waited);
	change.turns = less(now->thread.turns, before->thread.turns);
	change.ran = less(now->ran, before->ran);
	/* schedstat has a wait only once it is over, and then has all of it. */
	if (now->state == 'R' && before->state == 'R' && !change.ran && age >= STARVED_NS)
		change.waited = age;
	change.waited = MIN(change.waited, age);
	if (age > elapsed + elapsed / 2) {
		change.waited = prorate(change.waited, elapsed, age);
		change.turns = prorate(change.turns, elapsed, age);
		change.ran = prorate(change.ran, elapsed, age);
	}
	change.ran -= change.ran % NSEC_PER_MSEC;
	change.waited -= change.waited % NSEC_PER_USEC;
	if (age <= GROWTH_NS)
		change.grown = less(now->thread.memory, before->thread.memory);
	if (before->state && now->thread.cpu != before->thread.cpu)
		change.flags |= THREAD_MOVED;
	if (now->state == 'D' && before->state == 'D' && now->ran == before->ran)
		change.blocked = elapsed - elapsed % NSEC_PER_USEC;
	return change;
}

struct known_task *task_note(struct collector *c, struct task *task)
{
	struct known_task *known = task_recall(c, task->thread.who.tid);
	u64 now = clock_ns(CLOCK_BOOTTIME), elapsed = c->frame.elapsed;

	if (!known) {
		known = xzalloc(sizeof(*known));
		known->task.thread.who.tid = task->thread.who.tid;
		xtsearch(known, &c->young_tasks, by_tid);
	} else if (known->frame == c->frames) {
		return known;
	}
	task_read_times(task);
	/* A task that is new, or has taken over the tid, is measured from its start. */
	if (known->task.start != task->start || !known->task.state) {
		known->task = (struct task){};
		known->read_at = task->start;
		known->process = 0;
	}
	known->change = change_of(task, &known->task, less(now, known->read_at), elapsed);
	if (!known->task.state && less(now, task->start) > 2 * elapsed) {
		known->change.waited = 0;
		known->change.ran = 0;
	}
	known->task = *task;
	known->frame = c->frames;
	known->read_at = now;
	return known;
}

struct known_task *task_measure(struct collector *c, u32 tid)
{
	struct known_task *known = task_recall(c, tid);
	struct task task;

	if (known && known->frame == c->frames)
		return known;
	if (!task_read(&task, tid))
		return NULL;
	return task_note(c, &task);
}

void task_tell(struct collector *c, struct thread *thread)
{
	const struct hierarchy *hierarchy = &c->hierarchy;
	u32 tid = thread->who.tid;

	/* All of our own threads are left out, such as the one that waits for the disk. */
	if (!syscall(SYS_tgkill, c->frame.setting.self, tid, 0))
		return;
	if (!thread->who.cgroup && hierarchy->top >= 0)
		thread->who.cgroup = hierarchy_id_at(hierarchy, hierarchy_path_of(hierarchy, tid));
	else if (!thread->who.cgroup)
		thread->who.cgroup = PSISCOPE_ROOT_CGROUP;
	threads_add(&c->frame.threads, thread);
}

u32 task_tell_process(struct collector *c, struct known_task *known, u64 cgroup)
{
	const struct known_task *leader;
	struct thread process;

	if (known->task.threads < 2)
		return 0;
	if (!known->process)
		known->process = task_process(known->task.thread.who.tid);
	if (threads_find(&c->frame.threads, known->process))
		return known->process;

	leader = task_recall(c, known->process);
	if (!leader)
		leader = task_measure(c, known->process);
	if (!leader)
		return 0;
	process = (struct thread){ .who = leader->task.thread.who, .process = known->process };
	process.who.cgroup = cgroup;
	task_tell(c, &process);
	return known->process;
}
