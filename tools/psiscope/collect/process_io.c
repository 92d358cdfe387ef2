// SPDX-License-Identifier: GPL-2.0
/*
 * The I/O of processes, from /proc/PID/io. A process gains the totals of each child that it reaps.
 * That shows the I/O of short-lived ones, but must not count again what a child was seen to do.
 */
#include <signal.h>

#include "collect.h"
#include "util/util.h"

/* The parent of a process is noted once its totals have reached this. */
#define MUCH		(1 << 20)

static bool pid_is_below(const void *totals, const void *pid)
{
	return ((const struct io_totals *)totals)->pid < *(const u32 *)pid;
}

static struct io_totals *find(const struct process_io *all, u32 pid)
{
	size_t i = lower_bound(&pid, all->list, all->nr, sizeof(*all->list), pid_is_below);

	if (i < all->nr && all->list[i].pid == pid)
		return &all->list[i];
	return NULL;
}

/* Children have the higher pids, and so pass their totals up before their parents do. */
static void pass_to_parents(struct process_io *all)
{
	for (size_t i = all->nr; i--;) {
		struct io_totals *child = &all->list[i], *parent = find(all, child->parent);

		if (!parent || !kill((pid_t)child->pid, 0) || errno != ESRCH)
			continue;
		parent->read += child->read;
		parent->written += child->written;
		parent->calls += child->calls;
		child->parent = 0;
	}
}

/*
 * Returns false if there are no totals. What they have gained, if
 * anything, is added to @changes.
 */
static bool measure(const struct collector *c, struct io_totals *now, struct threads *changes)
{
	const struct io_totals *before = find(&c->process_io, now->pid);
	struct thread change = { .who.tid = now->pid };
	u64 age, elapsed = c->frame.elapsed;
	struct task task;

	if (!process_read_io(now))
		return false;
	now->read_at = monotonic_ns();
	if (before)
		now->parent = before->parent;
	if (!now->parent && now->read + now->written >= MUCH && task_read(&task, now->pid))
		now->parent = task.parent;
	if (!before)
		return true;

	/* What it did over a much longer time than the frame is spread over that. */
	age = now->read_at - before->read_at;
	if (age < elapsed + elapsed / 2 || c->plan.scope == SCOPE_STALLED)
		age = elapsed;
	change.read = prorate(less(now->read, before->read), elapsed, age);
	change.written = prorate(less(now->written, before->written), elapsed, age);
	change.calls = prorate(less(now->calls, before->calls), elapsed, age);
	if (change.read || change.written)
		threads_add(changes, &change);
	return true;
}

static int by_pid(const void *left, const void *right)
{
	const struct io_totals *a = left, *b = right;

	return compare(a->pid, b->pid);
}

/* The first process reaps those of every cgroup, and so is left out. */
void process_io_read_all(struct collector *c, struct threads *changes)
{
	u64 deadline = monotonic_ns() + SEARCH_NS;
	struct io_totals *list = NULL;
	struct ids pids = {};
	size_t nr = 0;

	pass_to_parents(&c->process_io);
	ids_list(&pids, "/proc");
	while (pids.nr && monotonic_ns() < deadline) {
		struct io_totals now = { .pid = pids.list[--pids.nr] };

		if (now.pid != 1 && measure(c, &now, changes))
			*APPEND(list, nr) = now;
	}
	SORT(list, nr, by_pid);
	free(pids.list);
	free(c->process_io.list);
	c->process_io.list = list;
	c->process_io.nr = nr;
}

void process_io_read_busiest(struct collector *c, struct threads *changes)
{
	for_each_of(pid, c->process_io.busiest.list, c->process_io.busiest.nr) {
		struct io_totals *known = find(&c->process_io, *pid), now = { .pid = *pid };

		if (known && measure(c, &now, changes))
			*known = now;
	}
}

void process_io_begin(struct collector *c)
{
	struct threads none = {};

	process_io_read_all(c, &none);
}

void process_io_tell(struct collector *c, struct threads *changes, bool are_all)
{
	threads_keep(changes, BUSIEST);
	if (are_all)
		c->process_io.busiest.nr = 0;
	for_each_of(change, changes->list, changes->nr) {
		const struct known_task *known = task_measure(c, change->who.tid);

		if (!known)
			continue;
		change->who = known->change.who;
		change->flags = known->change.flags & THREAD_KERNEL;
		task_tell(c, change);
		if (are_all)
			*APPEND(c->process_io.busiest.list, c->process_io.busiest.nr) =
				change->who.tid;
		if (c->crowd)
			crowd_want_cgroup_of(c, change->who.tid);
	}
}
