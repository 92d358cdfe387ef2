// SPDX-License-Identifier: GPL-2.0
/* A limit has changed when a frame gives it another value than the cgroup's history has. */
#include "timeline_parts.h"

/* Each is a gauge or a tunable. @unset is what 0 stands for, as where the controller is off. */
static const struct number_limit {
	const char *file;
	u32 part;
	int index;
	u64 unset;
} number_limits[NR_NUMBER_LIMITS] = {
	{ "memory.max",		PART_GAUGES,	MEMORY_MAX,	0 },
	{ "memory.high",	PART_GAUGES,	MEMORY_HIGH,	0 },
	{ "memory.swap.high",	PART_GAUGES,	SWAP_HIGH,	0 },
	{ "memory.low",		PART_TUNING,	MEMORY_LOW,	0 },
	{ "memory.min",		PART_TUNING,	MEMORY_MIN,	0 },
	{ "cpu.weight",		PART_TUNING,	CPU_WEIGHT,	USUAL_WEIGHT },
	{ "io.weight",		PART_TUNING,	IO_WEIGHT,	USUAL_WEIGHT },
	{ "pids.max",		PART_TUNING,	PIDS_MAX,	NO_LIMIT },
};

/* The arguments of limits_compare(), and the @parts in which a difference is a change. */
struct comparison {
	struct history *history;
	struct timeline *timeline;
	const struct frame *frame;
	const struct track *track;
	u32 parts;
};

static char *spell(u64 value)
{
	struct word word = { "max" };

	if (value != NO_LIMIT)
		snprintf(word.s, sizeof(word.s), "%llu", value);
	return xstrdup(word.s);
}

void entry_set_limit(struct entry *entry, const char *file, struct cgroup *cgroup, u64 value)
{
	entry->limit = (struct limit){ file, cgroup_hold(cgroup), spell(value) };
}

/* The entry takes over both texts. */
static void add_change(const struct comparison *c, const char *file, char *before, char *after)
{
	struct cgroup *cgroup = c->track->cgroup;
	struct entry *entry = event_make(ENTRY_LIMIT_CHANGED, cgroup, c->frame);

	entry->limit = (struct limit){ file, cgroup_hold(cgroup), after };
	entry->before = before;
	timeline_append(c->timeline, entry);
}

static u64 value_of(const struct track *track, const struct number_limit *limit)
{
	if (limit->part == PART_GAUGES)
		return track->usage.gauge[limit->index];
	if (track->tuning.value[limit->index] == TUNED_TO_MAX)
		return NO_LIMIT;
	if (!track->tuning.value[limit->index])
		return limit->unset;
	return track->tuning.value[limit->index];
}

static void compare_numbers(const struct comparison *c)
{
	for (int i = 0; i < NR_NUMBER_LIMITS; i++) {
		u64 before = c->history->numbers[i], after = value_of(c->track, &number_limits[i]);

		if (before != after && c->parts & number_limits[i].part)
			add_change(c, number_limits[i].file, spell(before), spell(after));
		c->history->numbers[i] = after;
	}
}

/* @after is "" for no limit, which the file spells as @none. */
static void compare_text(const struct comparison *c, char **before, u32 part, const char *file,
			 const char *after, const char *none)
{
	char *copy = NULL;

	if (!strcmp(text_or(*before, ""), after))
		return;
	if (*after)
		copy = xstrdup(after);
	if (c->parts & part)
		add_change(c, file, xstrdup(text_or(*before, none)), xstrdup(text_or(copy, none)));
	free(*before);
	*before = copy;
}

/* The lines of io.max, as many as fit. */
static void join_io_limits(char *text, size_t size, const struct usage *usage)
{
	const char *between = "";
	size_t len = 0;

	*text = '\0';
	for_each_of(device, usage->devices, usage->nr_devices) {
		if (!*device->line || len >= size)
			continue;
		len += snprintf(text + len, size - len, "%s%s", between, device->line);
		between = ", ";
	}
}

void limits_compare(struct history *history, struct timeline *timeline, const struct frame *frame,
		    const struct track *track)
{
	struct comparison c = { history, timeline, frame, track, 0 };
	const char *cpu_max = track->usage.cpu_max;
	char io_max[8 * LIMIT_LEN];

	if (frame->now > history->settled_at)
		c.parts = history->known;
	if (track->usage.known)
		history->known |= PART_LIMITS | PART_DEVICES;
	/* No size is 0 together with both of its limits, unless it has yet to be read. */
	if (track->usage.gauge[MEMORY_HIGH] || track->usage.gauge[MEMORY_MAX])
		history->known |= PART_GAUGES;
	if (track->tuning.known)
		history->known |= PART_TUNING;

	if (begins(cpu_max, "max"))
		cpu_max = "";
	join_io_limits(io_max, sizeof(io_max), &track->usage);
	compare_numbers(&c);
	compare_text(&c, &history->texts[0], PART_LIMITS, "cpu.max", cpu_max, "max");
	compare_text(&c, &history->texts[1], PART_DEVICES, "io.max", io_max, "max");
	compare_text(&c, &history->texts[2], PART_TUNING, "cpuset.cpus", track->tuning.cpus, "");
}
