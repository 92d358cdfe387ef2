// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/reasons.h"
#include "follow.h"
#include "text_file.h"
#include "threads.h"
#include "util/units.h"
#include "util/util.h"

/* Each cgroup is read in one frame of so many, whatever it does. */
#define ROUND		64
/* And in each in which it stalls for this part of the time, in hundredths of a percent. */
#define SOME_STALL	10

/* While memory stalls, the largest processes are looked for this often, and for this long. */
#define SEARCH_EVERY_NS	(5 * NSEC_PER_SEC)
#define SEARCH_NS	(100 * NSEC_PER_MSEC)
#define LARGEST		8
/* Without the module, the waits of so many threads are read: of one cgroup, and in all. */
#define WAITERS_EACH	16
#define WAITERS		128
/* A thread's start is known to a tick, and it is read a little after its frame's end. */
#define START_GRAIN_NS	(50 * NSEC_PER_MSEC)

void follow_setting(const struct follower *follower, struct setting *setting)
{
	const char *boot = text_file(AT_FDCWD, "/proc/sys/kernel/random/boot_id");

	snprintf(setting->boot, sizeof(setting->boot), "%.*s", (int)strcspn(boot, "\n"), boot);
	setting->has_host = true;
	setting->sees_limits = host_sees_limits(&follower->host);
	setting->cpus = (u32)sysconf(_SC_NPROCESSORS_ONLN);
	setting->page_size = getpagesize();
	setting->self = setting->has_stalls && !threads_are_global() ? 0 : getpid();
}

static u32 level(const struct frame *frame, const struct track *track, enum psiscope_wait wait)
{
	return ratio(track->growth[state_of_wait(wait)], frame->elapsed);
}

/* A rate is held against these limits, so their counters must never span more than a frame. */
static bool has_rate_limit(const struct usage *usage)
{
	for_each_of(device, usage->devices, usage->nr_devices) {
		if (*device->line)
			return true;
	}
	return *usage->cpu_max;
}

static bool is_at_work(const struct frame *frame, const struct track *track)
{
	return track->live.stalled || ratio(track->live.busy, frame->elapsed) >= NOTABLE ||
	       (track->live.busy && has_rate_limit(&track->usage));
}

static bool is_due(const struct follower *follower, const struct frame *frame,
		   const struct track *track)
{
	return track->parts & PART_NAME || !track->parent || is_at_work(frame, track) ||
	       (track->group.id + follower->frames) % ROUND == 0;
}

/* NULL if there is no room. */
static struct kept *keep_files(struct follower *follower, const struct psiscope_group *group)
{
	struct kept *kept = follower->kept, *end = kept + follower->nr_kept;

	while (kept < end && kept->cgroup != group->id)
		kept++;
	if (kept == follower->kept + KEPT_CGROUPS)
		return NULL;
	if (kept == end) {
		*kept = (struct kept){
			.cgroup = group->id, .files.dir = host_open_cgroup(&follower->host, group)
		};
		follower->nr_kept++;
	}
	return kept;
}

/* Those that were last read before frame @least. */
static void release_files(struct follower *follower, u64 least)
{
	for (size_t i = follower->nr_kept; i--;) {
		if (follower->kept[i].frame >= least)
			continue;
		controls_close(&follower->kept[i].files);
		follower->kept[i] = follower->kept[--follower->nr_kept];
	}
}

void follower_close(struct follower *follower)
{
	release_files(follower, U64_MAX);
	host_close(&follower->host);
}

static bool read_cgroup(struct follower *follower, const struct frame *frame,
			const struct track *track, struct usage *usage)
{
	struct kept *kept = is_at_work(frame, track) ? keep_files(follower, &track->group) : NULL;

	if (!kept)
		return host_read_usage(&follower->host, &track->group, usage);
	usage->cgroup = track->group.id;
	if (!read_cgroup_usage(usage, &kept->files))
		return false;
	kept->frame = follower->frames;
	return true;
}

static void read_machine(const struct host *host, struct usage *usage)
{
	size_t kept = 0;

	read_machine_usage(usage);
	usage->descendants = read_descendants(host->top);
	for_each_of(disk, usage->devices, usage->nr_devices) {
		if (disk->busy)
			usage->devices[kept++] = *disk;
	}
	usage->nr_devices = kept;
}

static bool any(const u64 *values, size_t nr)
{
	while (nr && !values[nr - 1])
		nr--;
	return nr;
}

static u32 changed_parts(const struct usage *old, const struct usage *new)
{
	u32 parts = any(new->counter, NR_COUNTERS) || new->grown ? PART_COUNTERS : 0;

	if (memcmp(old->gauge, new->gauge, sizeof(old->gauge)) != 0)
		parts |= PART_GAUGES;
	if (!old->cgroup || old->descendants != new->descendants || old->idle != new->idle ||
	    old->has_memory != new->has_memory || strcmp(old->cpu_max, new->cpu_max) != 0)
		parts |= PART_LIMITS;
	if (old->nr_devices != new->nr_devices)
		return parts | PART_DEVICES;
	for (size_t i = 0; i < new->nr_devices; i++) {
		const struct device *a = &old->devices[i], *b = &new->devices[i];

		if (b->busy || any(b->done, NR_IO_RATES) || strcmp(a->number, b->number) != 0 ||
		    strcmp(a->line, b->line) != 0)
			parts |= PART_DEVICES;
	}
	return parts;
}

/* A limit that was hit and then lifted is still what held the cgroup back in this frame. */
static void keep_lifted_limits(struct usage *new, const struct usage *old)
{
	if (old->cgroup && new->counter[HIGH_HITS] && new->gauge[MEMORY_HIGH] == NO_LIMIT)
		new->gauge[MEMORY_HIGH] = old->gauge[MEMORY_HIGH];
	if (old->cgroup && new->counter[MAX_HITS] && new->gauge[MEMORY_MAX] == NO_LIMIT)
		new->gauge[MEMORY_MAX] = old->gauge[MEMORY_MAX];
	if (new->counter[CPU_THROTTLES] && !*new->cpu_max) {
		memcpy(new->cpu_max, old->cpu_max, sizeof(new->cpu_max));
		new->cpu_period = old->cpu_period;
	}
}

static void follow_usage(struct follower *follower, struct frame *frame, struct track *track)
{
	/* All that a new cgroup has counted is of this frame. Its growth shows that it is new. */
	bool born = track->parts & PART_NAME && track->parts & PART_GROWTH;
	struct usage reading = {}, change;

	if (track->group.id == PSISCOPE_ROOT_CGROUP)
		read_machine(&follower->host, &reading);
	else if (!read_cgroup(follower, frame, track, &reading))
		return;
	usage_copy(&change, &reading);
	usage_subtract(&change, track->live.usage.cgroup || born ? &track->live.usage : &reading);
	keep_lifted_limits(&change, &track->usage);
	frame_mark(frame, track, changed_parts(&track->usage, &change));

	free(track->usage.devices);
	track->usage = change;
	free(track->live.usage.devices);
	track->live.usage = reading;
}

/* Children come first, since a stall needs the limits of all above it. */
static void follow_usages(struct follower *follower, struct frame *frame)
{
	for (size_t i = frame->nr_tracks; i--;) {
		struct track *track = frame->tracks[i];

		for (int wait = 0; track->parts & PART_GROWTH && wait < PSISCOPE_NR_WAITS; wait++)
			track->live.stalled |= level(frame, track, wait) >= SOME_STALL;
		if (track->parent)
			track->parent->live.stalled |= track->live.stalled;
		if (!(track->parts & PART_GONE) && is_due(follower, frame, track))
			follow_usage(follower, frame, track);
		track->live.stalled = false;
	}
}

static void add_facts(const struct host *host, struct evidence *found, struct thread thread)
{
	thread.waited = 0;
	thread.turns = 0;
	host_place(host, &thread);
	evidence_add_thread(found, &thread);
}

/* For the culprit of a memory stall: at once when a cgroup begins one, and then now and again. */
static void find_largest(struct follower *follower, const struct frame *frame,
			 struct evidence *found)
{
	size_t stalled = 0, before = follower->short_of_memory;
	struct evidence all = {};

	for_each_of(track, frame->changed, frame->nr_changed)
		stalled += level(frame, *track, PSISCOPE_WAIT_MEM) >= NOTABLE;
	follower->short_of_memory = stalled;
	if (!stalled || (stalled <= before && frame->now - follower->searched < SEARCH_EVERY_NS))
		return;

	follower->searched = frame->now;
	read_processes(&all, monotonic_ns() + SEARCH_NS);
	evidence_keep_threads(&all, LARGEST);
	for_each_of(process, all.threads, all.nr_threads) {
		if (read_thread(process, process->tgid, process->tgid))
			add_facts(&follower->host, found, *process);
	}
	evidence_free(&all);
}

/* A holder's policy decides the remedy, and kswapd's stall is not like that of others. */
static void describe_parties(const struct host *host, const struct frame *frame,
			     const struct track *track, struct evidence *found)
{
	for_each_of(line, track->stalls, track->nr_stalls) {
		u32 tid = line->behind ? line->holder.tid : line->who.tid;
		struct thread thread = {};
		bool telling = line->behind ? line->ns * 2 > frame->elapsed :
					      !track->parent && line->wait == PSISCOPE_WAIT_MEM;

		if (telling && tid && !evidence_thread(found, tid) &&
		    read_thread(&thread, tid, tid)) {
			thread.memory = 0;
			add_facts(host, found, thread);
		}
	}
}

static void read_waiters(const struct host *host, const struct track *track, struct evidence *read)
{
	int dir = host_open_cgroup(host, &track->group);
	char *text = dir < 0 ? "" : text_file(dir, "cgroup.threads");
	u32 tids[WAITERS_EACH];
	size_t nr = 0;

	while (nr < WAITERS_EACH && (tids[nr] = (u32)strtoul(text, &text, 10)))
		nr++;
	while (nr-- && read->nr_threads < WAITERS) {
		struct thread thread = { .who.cgroup = track->group.id };

		if (read_thread(&thread, tids[nr], tids[nr])) {
			thread.memory = 0;
			*APPEND(read->threads, read->nr_threads) = thread;
		}
	}
	if (dir >= 0)
		close(dir);
}

/* It takes two readings, so the first frame of a stall has only the threads that began in it. */
static void find_waiters(struct follower *follower, const struct frame *frame,
			 struct evidence *found)
{
	struct evidence *before = &follower->host.before, read = {};
	u64 tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK), now = clock_ns(CLOCK_BOOTTIME);

	for_each_of(track, frame->changed, frame->nr_changed) {
		if ((*track)->parent && level(frame, *track, PSISCOPE_WAIT_CPU) >= NOTABLE)
			read_waiters(&follower->host, *track, &read);
	}
	evidence_sort(&read);
	for_each_of(thread, read.threads, read.nr_threads) {
		const struct thread *earlier = evidence_thread(before, thread->who.tid);
		struct thread change = *thread;

		if (earlier || thread->start * tick + frame->elapsed + START_GRAIN_NS < now)
			thread_subtract(&change, earlier ?: thread);
		if (change.waited)
			evidence_add_thread(found, &change);
	}
	evidence_free(before);
	*before = read;
}

void follow_frame(struct follower *follower, struct frame *frame)
{
	struct evidence found = {};

	follow_usages(follower, frame);
	release_files(follower, follower->frames++);
	/* The module's tids would name other tasks here. */
	if (!frame->setting.self)
		return;

	find_largest(follower, frame, &found);
	for_each_of(track, frame->changed, frame->nr_changed)
		describe_parties(&follower->host, frame, *track, &found);
	if (!frame->setting.has_stalls)
		find_waiters(follower, frame, &found);
	free(frame->threads);
	frame->threads = found.threads;
	frame->nr_threads = found.nr_threads;
}
