// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel does not count the time for which io.max holds a request back. But
 * a cgroup that is held gets just its limit, and leaves the disk idle meanwhile.
 * Where BPF has measured that time, the measurement takes the place of this inference.
 */
#include "causes.h"

/* A rate is at its limit from this part of it. */
#define AT_LIMIT	8500
/* A limit is raised by a factor between these two: to what the disk could do in its idle time. */
#define LEAST_RISE	4
#define MOST_RISE	50
/* A hold is measured when it ends. With fewer requests, the one under way matters too much. */
#define ENOUGH_REQUESTS	8

static const struct rate {
	const char *key;
	enum io_rate requests;
	enum fact_kind fact;
	enum unit unit;
} rates[NR_IO_RATES] = {
	[READ_BYTES]	= { "rbps",  READS,  FACT_BYTES_READ,    UNIT_BYTES },
	[WRITE_BYTES]	= { "wbps",  WRITES, FACT_BYTES_WRITTEN, UNIT_BYTES },
	[READS]		= { "riops", READS,  FACT_READS,         UNIT_COUNT },
	[WRITES]	= { "wiops", WRITES, FACT_WRITES,        UNIT_COUNT },
};

/* Whether a limit above @own is in its way: it used that device so, or nothing is known. */
static bool concerns(const struct usage *own, const struct cause *cause)
{
	const struct device *used = usage_device(own, cause->device->number);

	if (cause->device->limit[cause->rate] == NO_LIMIT)
		return false;
	if (used && used->done[rates[cause->rate].requests])
		return true;
	for_each_of(device, own->devices, own->nr_devices) {
		if (device_requests(device))
			return false;
	}
	return true;
}

/* The least time in which the limit lets pass what did, and the request that is waiting. */
static u64 time_to_pass(const struct cause *cause)
{
	const struct device *device = cause->device;
	u64 requests = device->passed[rates[cause->rate].requests];

	return prorate(prorate(NSEC_PER_SEC, device->passed[cause->rate],
			       device->limit[cause->rate]),
		       requests + 1, requests);
}

/* For how long io.max held back bios of @series; or NULL, unless most of those were seen. */
static const u64 *measured_hold(const struct series *series, const struct cause *cause)
{
	const struct traffic *seen = traffics_find(&series->traffics, cause->device->number);
	const struct device *counted = usage_device(&series->usage, cause->device->number);
	int direction = rates[cause->rate].requests - READS;
	enum io_rate bytes = READ_BYTES + direction;

	if (!seen || seen->done[READS + direction] < ENOUGH_REQUESTS ||
	    (counted && seen->done[bytes] < counted->done[bytes] / 2))
		return NULL;
	return &seen->held[direction];
}

/* How much of @stall, the time of @series in iowait, this one limit accounts for. */
static u64 held_by(const struct analysis *a, const struct series *series, const struct cause *cause,
		   u64 stall)
{
	const u64 *measured = measured_hold(series, cause);
	const struct device *device = cause->device;
	const struct device *disk = usage_device(a->machine, device->number);
	u64 takes = time_to_pass(cause), idle;

	/* The limit may have been set or lifted within the summary. */
	stall = MIN(stall, device->limited);
	if (measured)
		return MIN(stall, *measured);
	if (ratio(takes, device->limited) >= AT_LIMIT)
		return stall;
	if (!disk)
		return 0;
	idle = less(stall, disk->busy);
	if (idle < stall / 2 || takes < idle / 2)
		return 0;
	return idle;
}

/* Of two that account for as much, it is the fuller. */
u64 find_io_max(const struct analysis *a, const struct series *series, u64 stall,
		struct cause *found)
{
	struct cause cause = { .kind = CAUSE_IO_LIMIT, .file = LIMIT_IO_MAX };
	u64 most = 0, fullest = 0;

	for (cause.setter = series; cause.setter; cause.setter = cause.setter->parent) {
		const struct usage *limits = limits_of(cause.setter);

		for (size_t i = 0; i < limits->nr_devices * NR_IO_RATES; i++) {
			u64 held, full;

			cause.device = &limits->devices[i / NR_IO_RATES];
			cause.rate = i % NR_IO_RATES;
			if (!concerns(limits_of(series), &cause))
				continue;
			held = held_by(a, series, &cause, stall);
			full = prorate(WHOLE, cause.device->passed[cause.rate],
				       cause.device->limit[cause.rate]);
			if (held > most || (held && held == most && full > fullest)) {
				most = held;
				fullest = full;
				*found = cause;
			}
		}
	}
	return most;
}

/* For all cgroups at once: the limits that hold writeback, and those of io.latency. */
static void find_shared_limits(struct analysis *a)
{
	if (a->knows_shared_limits)
		return;
	a->knows_shared_limits = true;
	for_each_of(each, a->summary->list, a->summary->nr) {
		struct cause cause = { .kind = CAUSE_IO_LIMIT,
				       .file = LIMIT_IO_MAX,
				       .setter = *each };
		const struct usage *usage = limits_of(*each);

		for (size_t i = 0; usage->use[USE_DIRTY] && i < usage->nr_devices * NR_IO_RATES;
		     i++) {
			cause.device = &usage->devices[i / NR_IO_RATES];
			cause.rate = i % NR_IO_RATES;
			if (rates[cause.rate].requests == WRITES && cause.device->limited &&
			    cause.device->limit[cause.rate] != NO_LIMIT &&
			    ratio(time_to_pass(&cause), cause.device->limited) >= WHOLE / 2)
				*APPEND(a->shared_limits, a->nr_shared_limits) = cause;
		}
		for_each_of(disk, (*each)->tuning.disks, (*each)->tuning.nr_disks) {
			cause = (struct cause){ .kind = CAUSE_IO_LIMIT, .file = LIMIT_IO_LATENCY,
						.setter = *each,
						.device = usage_device(a->machine, disk->number) };
			if (disk->latency_us && cause.device && (*each)->parent)
				*APPEND(a->shared_limits, a->nr_shared_limits) = cause;
		}
	}
}

/* A journal's commit waits for the data of all who have a part in it, whoever is held back. */
u64 find_neighbours_io_max(struct analysis *a, const struct series *series, u64 stall,
			   struct cause *found)
{
	find_shared_limits(a);
	for_each_of(cause, a->shared_limits, a->nr_shared_limits) {
		const struct device *disk = usage_device(a->machine, cause->device->number);

		if (cause->file != LIMIT_IO_MAX || !disk || disk->busy > stall / 2 ||
		    cgroup_within(series->cgroup, cause->setter->cgroup) ||
		    !may_use(series, disk->number))
			continue;
		*found = *cause;
		return MIN(stall, cause->device->limited);
	}
	return 0;
}

static u64 latency_of(const struct series *series, const char *number)
{
	const struct disk_tuning *disk = tuning_disk(&series->tuning, number);

	if (!disk || !disk->latency_us)
		return U64_MAX;
	return disk->latency_us;
}

/* A cgroup that misses its target throttles those of its siblings whose targets are looser. */
bool find_io_latency(struct analysis *a, const struct series *series, struct cause *found)
{
	find_shared_limits(a);
	for_each_of(cause, a->shared_limits, a->nr_shared_limits) {
		const char *number = cause->device->number;
		const struct series *sibling = series;

		if (cause->file != LIMIT_IO_LATENCY || !may_use(series, number))
			continue;
		while (sibling && sibling->parent != cause->setter->parent)
			sibling = sibling->parent;
		if (sibling && latency_of(sibling, number) > latency_of(cause->setter, number)) {
			*found = *cause;
			return true;
		}
	}
	return false;
}

bool find_io_cost(const struct analysis *a, const struct series *series, struct cause *found)
{
	const struct device *most_used = NULL;

	for_each_of(disk, a->machine->devices, a->machine->nr_devices) {
		if (tuning_of_disk(a, disk->number)->has_cost && may_use(series, disk->number) &&
		    device_requests(disk) &&
		    (!most_used || device_requests(disk) > device_requests(most_used)))
			most_used = disk;
	}
	if (most_used)
		*found = (struct cause){ .kind = CAUSE_IO_LIMIT, .file = LIMIT_IO_COST,
					 .setter = a->root, .device = most_used };
	return most_used;
}

/* Each limit in that direction rises alike, or the next would take the place of the first. */
static void raise_io_max(const struct analysis *a, struct draft *draft, const struct device *disk)
{
	const struct device *device = draft->cause.device;
	struct proposal proposal = propose_to_raise(a, draft);
	struct change change = { .text = device->number };
	u64 rise = MOST_RISE;

	if (disk) {
		change.disk = disk->name;
		rise = MIN(MAX(device->limited / MAX(disk->busy, 1), LEAST_RISE), MOST_RISE);
	}
	for (int rate = 0; rate < NR_IO_RATES; rate++) {
		if (rates[rate].requests != rates[draft->cause.rate].requests ||
		    device->limit[rate] > U64_MAX / MOST_RISE)
			continue;
		change.knob = KNOB_IO_MAX + rate;
		change.value = round_figure(device->limit[rate] * rise);
		propose_change(&proposal, draft->cause.setter, change);
	}
}

static void describe_io_max(struct analysis *a, struct draft *draft)
{
	const struct cause *cause = &draft->cause;
	const struct device *device = cause->device;
	const struct device *disk = usage_device(a->machine, device->number);
	struct value name = ABSENT, busy = ABSENT, done = { .unit = rates[cause->rate].unit };
	bool is_own = cgroup_within(victim_of(a, draft)->cgroup, cause->setter->cgroup);
	const u64 *measured = measured_hold(victim_of(a, draft), cause);
	enum fact_kind held = HELD_BY_WRITEBACK;
	char shown[LIMIT_LEN];

	if (is_own)
		held = HELD_UNDER_LIMIT;
	snprintf(shown, sizeof(shown), "%s %s=%llu", device->number, rates[cause->rate].key,
		 device->limit[cause->rate]);
	draft_limit(draft, held, device->line, TEXT(shown));
	raise_io_max(a, draft, disk);
	if (is_own)
		PROPOSE_PLAINLY(a, draft, ADVICE_ASK_LESS);
	else
		draft_culprit(draft, a, &(struct psiscope_who){ .cgroup = cause->setter->key });

	done.number = prorate(device->passed[cause->rate], NSEC_PER_SEC, device->limited);
	if (disk) {
		name = TEXT(disk->name);
		busy = PERCENT(ratio(disk->busy, a->summary->elapsed));
	}
	ADD_FACT(&draft->reason->evidence, rates[cause->rate].fact, CGROUP(cause->setter->cgroup),
		 done, PERCENT(prorate(WHOLE, done.number, device->limit[cause->rate])), name,
		 busy);
	if (is_own && measured)
		ADD_FACT(&draft->reason->evidence, FACT_HELD_BACK,
			 PERCENT(ratio(MIN(*measured, a->summary->elapsed), a->summary->elapsed)));
}

static void describe_io_latency(struct analysis *a, struct draft *draft)
{
	const struct series *setter = draft->cause.setter;
	const struct device *disk = draft->cause.device;
	u64 target = latency_of(setter, disk->number);
	u64 mean = disk->queued / MAX(device_requests(disk), 1);
	struct proposal proposal;
	char value[LIMIT_LEN];

	snprintf(value, sizeof(value), "%s target=%llu", disk->number, target);
	draft_limit(draft, HELD_FOR_OTHER, value, TEXT(value));
	ADD_FACT(&draft->reason->evidence, FACT_LATENCY, TEXT(disk->name), TIME(mean));
	target = MAX(target, mean / NSEC_PER_USEC);
	proposal = propose_to_raise(a, draft);
	propose_change(&proposal, setter,
		       (struct change){ .knob = KNOB_IO_LATENCY,
					.value = round_figure(4 * target),
					.text = disk->number,
					.disk = disk->name });
}

/* Its share of the disk grows with its weight; but where it is alone, the model is too tight. */
static void describe_io_cost(struct analysis *a, struct draft *draft)
{
	const struct device *disk = draft->cause.device;
	struct proposal proposal;
	char value[LIMIT_LEN];

	snprintf(value, sizeof(value), "%s enable=1", disk->number);
	draft_limit(draft, HELD_BY_COST, value, TEXT(disk->name));
	ADD_FACT(&draft->reason->evidence, FACT_COST, TEXT(disk->name),
		 PERCENT(ratio(disk->busy, a->summary->elapsed)));
	describe_disk_rivals(a, draft, disk);
	proposal = PROPOSE(a, draft, ADVICE_END_COST, TEXT(disk->name));
	propose_for_machine(&proposal,
			    (struct change){ .knob = KNOB_IO_COST, .text = disk->number });
	PROPOSE_PLAINLY(a, draft, ADVICE_CORRECT_COST);
}

void describe_io_limit(struct analysis *a, struct draft *draft)
{
	if (draft->cause.file == LIMIT_IO_MAX) {
		describe_io_max(a, draft);
	} else if (draft->cause.file == LIMIT_IO_LATENCY) {
		describe_io_latency(a, draft);
	} else if (draft->cause.file == LIMIT_IO_COST) {
		describe_io_cost(a, draft);
	} else {
		ADD_PLAIN_FACT(&draft->reason->evidence, FACT_NO_LIMIT_HIT);
		PROPOSE_PLAINLY(a, draft, ADVICE_IO_WEIGHT);
		draft->reason->trouble = TROUBLE_SETTING;
	}
}
