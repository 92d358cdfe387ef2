// SPDX-License-Identifier: GPL-2.0
/*
 * Whoever fills a disk or a CPU need not stall, and with asynchronous I/O hardly runs. So while
 * some cgroup stalls, and those at work do not account for what the machine did, all cgroups are
 * read; and for a disk with a queue all processes, since a cgroup may have no io.stat. The heavy
 * users that this finds are then read in each frame.
 */
#include "collect.h"
#include "util/util.h"

/* In hundredths of a percent: the part of a frame from which a disk is busy. */
#define BUSY_DISK	2500
/* And the part of the machine's work that the known users must have, to spare a search. */
#define ACCOUNTED	7500

/* Each layer of a stack has the same bytes, so go by the disk that has most. */
static u64 most_bytes(const struct usage *usage)
{
	u64 most = 0;

	for_each_of(device, usage->devices, usage->nr_devices)
		most = MAX(most, device_bytes(device));
	return most;
}

/* With a margin, since analysis goes by the sum of several frames. */
static bool has_queueing_disk(const struct collector *c, const struct usage *machine)
{
	for_each_of(disk, machine->devices, machine->nr_devices) {
		if (ratio(disk->busy, c->frame.elapsed) >= BUSY_DISK &&
		    disk->queued >= device_requests(disk) * (QUEUEING_NS / 2))
			return true;
	}
	return false;
}

/* Of the files in @wanted, those that a search would have to read. */
static u32 unaccounted(const struct collector *c, const struct usage *machine, u32 wanted,
		       const struct threads *processes)
{
	u64 cpu = 0, bytes = 0, by_processes = 0;

	for_each_of(track, c->frame.changed, c->frame.nr_changed) {
		if ((*track)->children || !(*track)->parent)
			continue;
		cpu += usage_cpu_time(&(*track)->usage);
		bytes += most_bytes(&(*track)->usage);
	}
	for_each_of(process, processes->list, processes->nr)
		by_processes += process->read + process->written;

	if (ratio(cpu, machine->counter[BUSY_TICKS] * tick_ns()) >= ACCOUNTED)
		wanted &= ~READ_CPU;
	if (!most_bytes(machine) ||
	    ratio(MAX(bytes, by_processes), most_bytes(machine)) >= ACCOUNTED)
		wanted &= ~(READ_IO | READ_MEMORY);
	return wanted;
}

static void search_cgroups(struct collector *c, u32 wanted)
{
	u64 deadline = monotonic_ns() + SEARCH_NS;

	for (size_t i = 0; i < c->frame.nr_tracks && monotonic_ns() < deadline; i++) {
		struct track *track = c->frame.tracks[i];
		u32 which = wanted;

		if (!track->collected || !track->parent)
			continue;
		if (track->collected->cpu_read_in == c->frames)
			which &= ~READ_CPU;
		if (track->collected->io_read_in == c->frames)
			which &= ~READ_IO;
		if (which)
			usage_collect(c, track, which);
	}
}

static void choose_rivals(struct collector *c, const struct usage *machine, u32 wanted)
{
	for_each_of(track, c->frame.tracks, c->frame.nr_tracks) {
		const struct usage *usage = &(*track)->usage;
		struct collected *collected = (*track)->collected;

		if (!collected)
			continue;
		collected->rival_by = 0;
		if (wanted & READ_CPU && track_runs_much(c, *track))
			collected->rival_by |= READ_CPU;
		if (wanted & READ_IO && usage_does_much_io(usage, machine))
			collected->rival_by |= READ_IO;
		if (wanted & READ_IO && usage_has_much_dirty(usage, machine))
			collected->rival_by |= READ_IO | READ_MEMORY;
		collected->at_work |= collected->rival_by;
	}
}

/* A process's first reading tells nothing, so a second search follows the first at once. */
static bool search_is_due(const struct collector *c)
{
	return c->rivals.searches < 2 || monotonic_ns() >= c->rivals.next_search;
}

static void collect_wanted(struct collector *c, const struct usage *machine, u32 wanted)
{
	bool with_processes = wanted & READ_IO && c->frame.setting.self &&
			      !collects(c, HAS_TRAFFIC) && has_queueing_disk(c, machine);
	bool in_full = c->plan.scope == SCOPE_STALLED;
	struct threads processes = {};
	u64 began = monotonic_ns();
	u32 searched = wanted;

	if (!in_full && with_processes)
		process_io_read_busiest(c, &processes);
	if (!in_full)
		searched = unaccounted(c, machine, wanted, &processes);
	if (!in_full && !search_is_due(c))
		searched = 0;

	if (searched & READ_IO && with_processes)
		process_io_read_all(c, &processes);
	if (searched) {
		search_cgroups(c, searched);
		c->rivals.searches++;
		c->rivals.next_search = next_search_after(began);
	}
	process_io_tell(c, &processes, searched & READ_IO);
	free(processes.list);
}

int rivals_collect(struct collector *c)
{
	const struct track *root = frame_find(&c->frame, PSISCOPE_ROOT_CGROUP);
	u32 wanted = 0;

	if (!root)
		return 0;
	/* The other sources tell which cgroups have been busy. */
	if (!collects(c, HAS_CPUS) && some_cgroup_stalls(c, PSISCOPE_CPU_SOME))
		wanted |= READ_CPU;
	if (some_cgroup_stalls(c, PSISCOPE_IO_SOME))
		wanted |= READ_IO;
	if (wanted & READ_IO && usage_has_much_dirty(&root->usage, &root->usage))
		wanted |= READ_MEMORY;

	if (wanted)
		collect_wanted(c, &root->usage, wanted);
	else if (monotonic_ns() >= c->rivals.next_search)
		c->rivals.searches = 0;
	if (wanted || c->rivals.has_any)
		choose_rivals(c, &root->usage, wanted);
	c->rivals.has_any = wanted;

	if (!c->nr_wanted)
		return 0;
	if (pressure_follow_wanted(c))
		return -1;
	frame_close(&c->frame);
	return 0;
}
