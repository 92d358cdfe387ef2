// SPDX-License-Identifier: GPL-2.0
/* The settings that have no counters, and the names of containers. Both are read seldom. */
#include <fcntl.h>
#include <unistd.h>

#include "collect.h"
#include "source/labels.h"
#include "util/util.h"

#define TUNING_FRAMES	64
/* A stall is a new one after so many frames without it. */
#define QUIET_FRAMES	8
/* A disk must have been busy for this long, for its totals to tell what it can do. */
#define TELLING_NS	(200 * NSEC_PER_MSEC)

static u64 number_in(int dir, const char *name)
{
	const char *text = text_file(dir, name);

	if (begins(text, "max"))
		return TUNED_TO_MAX;
	if (begins(text, "default "))
		text += strlen("default ");
	return (u64)MAX(strtoll(text, NULL, 0), 0);
}

static void read_list(char list[CPUS_LEN], int dir, const char *name)
{
	const char *text = text_file(dir, name);

	snprintf(list, CPUS_LEN, "%.*s", (int)strcspn(text, "\n"), text);
}

static struct disk_tuning *add_disk(struct tuning *tuning, const char *line)
{
	struct disk_tuning *disk = APPEND(tuning->disks, tuning->nr_disks);

	snprintf(disk->number, DEVICE_LEN, "%.*s", (int)strcspn(line, " "), line);
	return disk;
}

static void read_cgroup(struct tuning *tuning, int dir)
{
	char *text = text_file(dir, "cgroup.controllers"), *line;
	u64 *value = tuning->value;

	for (int i = 0; i < NR_CONTROLLERS; i++) {
		if (has_word(text, controller_names[i]))
			value[CONTROLLERS] |= BIT(i);
	}
	if (value[CONTROLLERS] & BIT(CONTROLLER_CPU))
		value[CPU_WEIGHT] = number_in(dir, "cpu.weight");
	if (value[CONTROLLERS] & BIT(CONTROLLER_CPUSET)) {
		read_list(tuning->cpus, dir, "cpuset.cpus");
		read_list(tuning->effective, dir, "cpuset.cpus.effective");
	}
	if (value[CONTROLLERS] & BIT(CONTROLLER_MEMORY)) {
		value[MEMORY_LOW] = number_in(dir, "memory.low");
		value[MEMORY_MIN] = number_in(dir, "memory.min");
	}
	if (value[CONTROLLERS] & BIT(CONTROLLER_PIDS))
		value[PIDS_MAX] = number_in(dir, "pids.max");
	if (!(value[CONTROLLERS] & BIT(CONTROLLER_IO)))
		return;
	value[IO_WEIGHT] = number_in(dir, "io.weight");
	for (text = text_file(dir, "io.latency"); (line = strsep(&text, "\n")) && *line;)
		add_disk(tuning, line)->latency_us = strtoull(line + strcspn(line, "=") +
							      !!strchr(line, '='), NULL, 10);
}

/* @totals are those since the boot, so a disk that has done better once keeps that on record. */
static void note_best(struct disk_tuning *disk, const struct device *totals,
		      const struct tuning *before)
{
	const struct disk_tuning *known = tuning_disk(before, disk->number);

	for (int rate = 0; rate < NR_IO_RATES; rate++) {
		if (totals->busy >= TELLING_NS)
			disk->best[rate] = prorate(totals->done[rate], NSEC_PER_SEC, totals->busy);
		if (known)
			disk->best[rate] = MAX(disk->best[rate], known->best[rate]);
	}
}

static void read_machine(struct tuning *tuning, const struct collector *c, const struct track *root)
{
	const struct usage *totals = &root->collected->reading;
	char *text, *line;

	tuning->value[RT_RUNTIME_US] = number_in(AT_FDCWD, "/proc/sys/kernel/sched_rt_runtime_us");
	tuning->value[RT_PERIOD_US] = number_in(AT_FDCWD, "/proc/sys/kernel/sched_rt_period_us");
	tuning->value[DIRTY_BYTES] = number_in(AT_FDCWD, "/proc/sys/vm/dirty_bytes");
	tuning->value[DIRTY_RATIO] = number_in(AT_FDCWD, "/proc/sys/vm/dirty_ratio");
	tuning->value[MULTI_GEN_LRU] = number_in(AT_FDCWD, "/sys/kernel/mm/lru_gen/enabled") & 1;
	cpu_list_format(tuning->cpus, &c->activity.isolated);
	read_list(tuning->effective, AT_FDCWD, "/sys/devices/system/cpu/online");

	for_each_of(device, totals->devices, totals->nr_devices) {
		struct disk_tuning *disk = add_disk(tuning, device->number);

		note_best(disk, device, &root->tuning);
		if (!disk_read_layer(disk))
			tuning->nr_disks--;
	}
	text = text_file(c->hierarchy.top, "io.cost.qos");
	while ((line = strsep(&text, "\n")) && *line) {
		struct disk_tuning *disk = tuning_disk(tuning, strsep(&line, " "));

		if (disk && line)
			disk->has_cost = has_word(line, "enable=1");
	}
}

static bool is_same(const struct tuning *a, const struct tuning *b)
{
	return a->known == b->known && !memcmp(a->value, b->value, sizeof(a->value)) &&
	       !strcmp(a->cpus, b->cpus) && !strcmp(a->effective, b->effective) &&
	       !a->nr_disks && !b->nr_disks;
}

static void collect_tuning(struct collector *c, struct track *track)
{
	struct tuning now = { .known = true };
	bool is_there = true;
	int dir;

	track->collected->tuning_due = c->frames + TUNING_FRAMES;
	if (track->group.id == PSISCOPE_ROOT_CGROUP) {
		read_machine(&now, c, track);
	} else {
		dir = hierarchy_open_cgroup(&c->hierarchy, &track->group);
		if (dir < 0)
			return;
		read_cgroup(&now, dir);
		is_there = *text_file(dir, "cgroup.type");
		close(dir);
	}
	if (!is_there) {
		free(now.disks);
		return;
	}
	if (!is_same(&now, &track->tuning))
		frame_mark(&c->frame, track, PART_TUNING);
	free(track->tuning.disks);
	track->tuning = now;
}

/*
 * The names are on a disk, which may be what stalls. So they are looked for when the cgroup is new,
 * and their files are likely to be cached; and since a runtime may write them later, once more.
 */
static void collect_labels(struct collector *c, struct track *track)
{
	const char *last = strrchr(track->group.path, '/');

	track->collected->label_tries++;
	if (track->container || !last)
		return;
	labels_find(last + 1, &track->container, &track->pod);
	if (!track->container && !track->pod)
		return;
	if (!track->container)
		track->container = xstrdup("");
	if (!track->pod)
		track->pod = xstrdup("");
	frame_mark(&c->frame, track, PART_LABELS);
}

static bool stalls(const struct collector *c, const struct track *track)
{
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		if (collected_level(c, track, state_of_wait(wait)) >= SIZEABLE_STALL)
			return true;
	}
	return false;
}

/* Returns whether any cgroup has begun to stall. Its tuning is then due at once. */
static bool find_new_stalls(struct collector *c)
{
	bool any = false;

	for_each_of(track, c->frame.changed, c->frame.nr_changed) {
		struct collected *collected = (*track)->collected;

		if (!collected || !stalls(c, *track))
			continue;
		if (!collected->stalled_in || c->frames - collected->stalled_in > QUIET_FRAMES) {
			collected->tuning_due = 0;
			any = true;
		}
		collected->stalled_in = c->frames;
	}
	return any;
}

/* A new stall may also come of a setting of any other cgroup, unless that was read just now. */
void tunings_collect(struct collector *c)
{
	u64 due = c->frames;

	if (find_new_stalls(c))
		due += TUNING_FRAMES - QUIET_FRAMES;
	for (size_t i = 0; i < c->frame.nr_tracks; i++) {
		struct track *track = c->frame.tracks[i];
		const struct collected *collected = track->collected;

		if (!collected)
			continue;
		if (collected->rereads || track->usage.counter[PIDS_HITS] ||
		    (collected->at_work && (c->thorough || collected->tuning_due <= due)))
			collect_tuning(c, track);
		if (collected->label_tries < collected->at_work + (c->plan.scope == SCOPE_ALL))
			collect_labels(c, track);
	}
}
