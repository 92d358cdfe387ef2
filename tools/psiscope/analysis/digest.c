// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "digest.h"
#include "reasons.h"
#include "util/util.h"

/* Beyond the first of each pair, only the second so many are kept by name. */
#define LINES_MAX	2048
#define LINES_KEPT	128
#define THREADS_MAX	512
#define THREADS_KEPT	128

static bool id_is_below(const void *member, const void *id)
{
	return ((const struct member *)member)->entry.group.id < *(const u64 *)id;
}

static size_t place_of(const struct digest *digest, u64 id)
{
	return lower_bound(&id, digest->members, digest->nr_members, sizeof(struct member),
			   id_is_below);
}

static struct member *find(const struct digest *digest, u64 id)
{
	size_t i = place_of(digest, id);

	return i < digest->nr_members && digest->members[i].entry.group.id == id ?
	       &digest->members[i] : NULL;
}

static struct member *admit(struct digest *digest, const struct frame *frame,
			    const struct track *track)
{
	size_t place = place_of(digest, track->group.id);
	struct member *member = INSERT(digest->members, digest->nr_members, place);
	const struct usage *usage = &track->usage;

	member->entry.group = track->group;
	member->entry.group.path = xstrdup(track->group.path);
	member->from = digest->elapsed - MIN(digest->elapsed, frame->now - track->since);
	member->to = U64_MAX;
	member->used_before =
		usage->gauge[MEMORY_USED] - MIN(usage->gauge[MEMORY_USED], usage->grown);
	member->usage.gauge[MEMORY_HIGH] = NO_LIMIT;
	member->usage.gauge[MEMORY_MAX] = NO_LIMIT;
	return member;
}

static void add_devices(struct usage *sum, const struct usage *usage)
{
	for_each_of(device, usage->devices, usage->nr_devices) {
		struct device *known = usage_device(sum, device->number);

		if (!known) {
			*APPEND(sum->devices, sum->nr_devices) = *device;
			continue;
		}
		known->busy += device->busy;
		for (int rate = 0; rate < NR_IO_RATES; rate++)
			known->done[rate] += device->done[rate];
		if (*device->line) {
			memcpy(known->line, device->line, sizeof(known->line));
			memcpy(known->limit, device->limit, sizeof(known->limit));
		}
	}
}

/* Once a limit has been hit, only one that is hit too takes its place. */
static void take_limit(struct usage *sum, const struct usage *usage, enum gauge limit,
		       enum counter hits)
{
	if (usage->gauge[limit] != NO_LIMIT && (usage->counter[hits] || !sum->counter[hits]))
		sum->gauge[limit] = usage->gauge[limit];
}

static void add_usage(struct usage *sum, const struct usage *usage)
{
	for (int i = 0; usage->gauge[MEMORY_USED] >= sum->gauge[MEMORY_USED] && i < NR_GAUGES;
	     i++) {
		if (i != MEMORY_HIGH && i != MEMORY_MAX)
			sum->gauge[i] = usage->gauge[i];
	}
	take_limit(sum, usage, MEMORY_HIGH, HIGH_HITS);
	take_limit(sum, usage, MEMORY_MAX, MAX_HITS);
	if (*usage->cpu_max && (usage->counter[CPU_THROTTLES] || !sum->counter[CPU_THROTTLES])) {
		memcpy(sum->cpu_max, usage->cpu_max, sizeof(sum->cpu_max));
		sum->cpu_period = usage->cpu_period;
	}
	for (int i = 0; i < NR_COUNTERS; i++)
		sum->counter[i] += usage->counter[i];
	sum->cgroup = usage->cgroup;
	sum->descendants = MAX(sum->descendants, usage->descendants);
	sum->has_memory |= usage->has_memory;
	sum->idle = usage->idle;
}

static u64 some_stall(const struct member *member)
{
	u64 sum = 0;

	for (int wait = 0; member && wait < PSISCOPE_NR_WAITS; wait++)
		sum += member->entry.window.growth[state_of_wait(wait)];
	return sum;
}

static void free_member(struct member *member)
{
	free((char *)member->entry.group.path);
	free(member->usage.devices);
}

static void add_track(struct digest *digest, const struct frame *frame, const struct track *track)
{
	struct member *member = find(digest, track->group.id) ?: admit(digest, frame, track);
	bool news = track->parts & (PART_COUNTERS | PART_GAUGES | PART_LIMITS);

	member->states |= track->states;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		member->entry.window.growth[s] += track->growth[s];
		member->entry.avg10[s] = track->avg[s];
	}
	if (track->usage.cgroup && (news || !member->usage.cgroup))
		add_usage(&member->usage, &track->usage);
	if (track->usage.cgroup && digest->waits != BIT(PSISCOPE_WAIT_CPU))
		add_devices(&member->usage, &track->usage);
	if (!(track->parts & PART_GONE))
		return;

	member->to = digest->elapsed - frame->elapsed;
	if (!some_stall(member) && !track->nr_stalls) {
		free_member(member);
		digest->nr_members--;
		memmove(member, member + 1,
			(digest->members + digest->nr_members - member) * sizeof(*member));
	}
}

/* A holder's cgroup is wanted for its path, and for where it branches off. */
static void add_stalls(struct digest *digest, const struct frame *frame, const struct track *track)
{
	size_t hint = 0;

	for_each_of(line, track->stalls, track->nr_stalls) {
		if (!(digest->waits & BIT(line->wait)) ||
		    !stalls_add(&digest->evidence.stalls, line, &hint) || !line->behind)
			continue;
		for (const struct track *above = frame_find(frame, line->holder.cgroup);
		     above && !find(digest, above->group.id); above = above->parent)
			admit(digest, frame, above);
	}
}

void digest_add(struct digest *digest, const struct frame *frame, const struct track *top)
{
	/* Most episodes are waits for a CPU in a leaf, and need no other cgroup's counters. */
	bool narrow = digest->waits == BIT(PSISCOPE_WAIT_CPU) && !top->children &&
		      frame->setting.has_host;
	struct track **tracks = digest->elapsed ? frame->changed : frame->tracks;
	size_t nr = narrow ? 0 : digest->elapsed ? frame->nr_changed : frame->nr_tracks;
	const struct setting *setting = &frame->setting;
	struct evidence *evidence = &digest->evidence;

	if (!frame->elapsed)
		return;
	evidence->has_stalls = setting->has_stalls && (evidence->has_stalls || !digest->elapsed);
	evidence->has_host = setting->has_host;
	evidence->sees_limits = setting->sees_limits;
	evidence->cpus = setting->cpus;
	evidence->page_size = setting->page_size;
	evidence->self = setting->self;
	evidence->stalls.lost += frame->lost;
	digest->cgroup = top->group.id;
	digest->elapsed += frame->elapsed;

	for (const struct track *above = top; narrow && above; above = above->parent)
		add_track(digest, frame, above);
	if (narrow)
		add_stalls(digest, frame, top);
	for_each_of(track, tracks, nr) {
		add_track(digest, frame, *track);
		if (track_within(*track, top))
			add_stalls(digest, frame, *track);
	}
	if (evidence->stalls.nr > LINES_MAX)
		stalls_keep(&evidence->stalls, LINES_KEPT, 0);

	for_each_of(thread, frame->threads, frame->nr_threads)
		evidence_add_thread(evidence, thread);
	if (evidence->nr_threads > THREADS_MAX)
		evidence_keep_threads(evidence, THREADS_KEPT);
}

u64 digest_stall(const struct digest *digest)
{
	return some_stall(find(digest, digest->cgroup));
}

static void move_member(struct scene *scene, struct member *member, u64 elapsed)
{
	struct cgroup_entry *entry = APPEND(scene->table.entries, scene->table.nr);
	struct window window = member->entry.window;
	struct usage *usage = &member->usage;

	window.exact = true;
	window.elapsed = MIN(member->to, elapsed) - MIN(member->from, member->to);
	window.gap = member->states ? NULL : "accounting was switched off";
	*entry = member->entry;
	cgroup_entry_set_window(entry, &window);
	if (entry->group.id == scene->cgroup)
		window_copy(&scene->window, &window);

	usage->elapsed = window.elapsed;
	usage->grown =
		usage->gauge[MEMORY_USED] - MIN(usage->gauge[MEMORY_USED], member->used_before);
	if (usage->cgroup)
		*APPEND(scene->evidence.usages, scene->evidence.nr_usages) = *usage;
}

void digest_to_scene(struct digest *digest, struct scene *scene)
{
	struct evidence *evidence = &scene->evidence;

	scene->cgroup = digest->cgroup;
	*evidence = digest->evidence;
	evidence->unread = true;
	evidence->stalls.elapsed = digest->elapsed;
	for_each_of(thread, evidence->threads, evidence->nr_threads)
		thread->elapsed = digest->elapsed;
	for_each_of(member, digest->members, digest->nr_members)
		move_member(scene, member, digest->elapsed);
	free(digest->members);
	*digest = (struct digest){ .waits = digest->waits };
}

void digest_free(struct digest *digest)
{
	for_each_of(member, digest->members, digest->nr_members)
		free_member(member);
	free(digest->members);
	evidence_free(&digest->evidence);
	*digest = (struct digest){ .waits = digest->waits };
}
