// SPDX-License-Identifier: GPL-2.0
/* Whose bios went to which disk, put with their cgroups; and the busiest processes by name. */
#include "collect.h"
#include "util/util.h"

static int by_process(const void *left, const void *right)
{
	const struct process_traffic *a = left, *b = right;

	return compare(a->who.tid, b->who.tid);
}

/* Each layer of a stack has the same bytes, so a process has those of the disk that got most. */
static void tell_processes(struct collector *c, struct process_traffics *all)
{
	struct threads processes = {};
	struct thread *process = NULL;

	SORT(all->list, all->nr, by_process);
	for_each_of(each, all->list, all->nr) {
		if (!process || process->who.tid != each->who.tid) {
			process = APPEND(processes.list, processes.nr);
			process->who = each->who;
		}
		process->read = MAX(process->read, each->traffic.done[READ_BYTES]);
		process->written = MAX(process->written, each->traffic.done[WRITE_BYTES]);
	}
	threads_keep(&processes, BUSIEST);
	for_each_of(busy, processes.list, processes.nr)
		threads_add(&c->frame.threads, busy);
	free(processes.list);
}

/* Returns false if the process is left out, as we are ourselves. */
static bool put_with_cgroup(struct collector *c, const struct process_traffic *process)
{
	struct track *track = track_for_tasks(c, process->who.cgroup);

	if (!track || process->who.tid == c->frame.setting.self)
		return false;
	traffics_add(&track->traffics, &process->traffic);
	frame_mark(&c->frame, track, PART_TRAFFIC);
	return true;
}

int traffic_collect(struct collector *c)
{
	struct process_traffics all = {};
	size_t kept = 0;
	int err;

	if (!collects(c, HAS_TRAFFIC))
		return 0;
	err = c->stalls->take_traffic(c->stalls, &all);
	if (!err && c->crowd) {
		for_each_of(process, all.list, all.nr)
			crowd_want_cgroup_of(c, process->who.tid);
		err = pressure_follow_wanted(c);
	}
	for (size_t i = 0; !err && c->frame.elapsed && i < all.nr; i++) {
		if (put_with_cgroup(c, &all.list[i]))
			all.list[kept++] = all.list[i];
	}
	all.nr = kept;
	if (some_cgroup_stalls(c, PSISCOPE_IO_SOME))
		tell_processes(c, &all);
	free(all.list);
	return err;
}
