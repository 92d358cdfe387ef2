// SPDX-License-Identifier: GPL-2.0
/* The machine's disks: how they are stacked, and which of them a cgroup waits for. */
#include "causes.h"

/* So many layers below one disk are followed. */
#define STACKED_MAX	32
#define FEW_REQUESTS	16

const struct disk_tuning *tuning_of_disk(const struct analysis *a, const char *number)
{
	static const struct disk_tuning unknown;
	const struct disk_tuning *disk = NULL;

	if (a->root->cgroup->system)
		disk = tuning_disk(&a->root->tuning, number);
	if (!disk)
		return &unknown;
	return disk;
}

static bool is_whole(const struct analysis *a, const struct device *disk)
{
	return *tuning_of_disk(a, disk->number)->number;
}

bool is_lowest_layer(const struct analysis *a, const struct device *disk)
{
	return !*tuning_of_disk(a, disk->number)->lower;
}

bool disk_lies_over(const struct analysis *a, const struct device *upper,
		    const struct device *lower)
{
	const struct disk_tuning *met[STACKED_MAX] = { tuning_of_disk(a, upper->number) };
	size_t nr = 1;

	for (size_t i = 0; i < nr; i++) {
		if (!*met[i]->lower)
			continue;
		if (disk_rests_on(met[i], lower->number))
			return true;
		for_each_of(disk, a->root->tuning.disks, a->root->tuning.nr_disks) {
			if (*disk->lower && nr < STACKED_MAX && disk_rests_on(met[i], disk->number))
				met[nr++] = disk;
		}
	}
	return false;
}

/* As a layer and the disk below it are, or two disks of one RAID. */
bool in_one_stack(const struct analysis *a, const struct device *one, const struct device *other)
{
	for_each_of(top, a->machine->devices, a->machine->nr_devices) {
		if ((top == one || disk_lies_over(a, top, one)) &&
		    (top == other || disk_lies_over(a, top, other)))
			return true;
	}
	return false;
}

u64 io_total(const struct analysis *a, const struct usage *usage, enum io_rate rate)
{
	u64 sum = 0;

	for_each_of(device, usage->devices, usage->nr_devices) {
		if (is_lowest_layer(a, device) && (usage != a->machine || is_whole(a, device)))
			sum += device->done[rate];
	}
	return sum;
}

const struct series *io_counted_in(const struct series *series)
{
	while (series->parent && !series->usage.nr_devices)
		series = series->parent;
	return series;
}

/* A cgroup that is starved may get nothing through. Then any disk that it has ever used will do. */
bool may_use(const struct series *series, const char *number)
{
	const struct usage *counted = limits_of(io_counted_in(series));
	const struct device *used = usage_device(counted, number);

	if (!counted->nr_devices)
		return true;
	for_each_of(device, counted->devices, counted->nr_devices) {
		if (used && !device_requests(used) && device_requests(device) > FEW_REQUESTS)
			return false;
	}
	return used;
}

/* Below a layer such as dm-crypt the bios are a kernel thread's, so go by the layer with most. */
const struct traffic *traffic_on(const struct analysis *a, const struct series *series,
				 const struct device *disk)
{
	const struct traffic *most = NULL;

	for_each_of(traffic, series->traffics.list, series->traffics.nr) {
		const struct device *layer = usage_device(a->machine, traffic->number);

		if (layer && (layer == disk || disk_lies_over(a, layer, disk)) &&
		    (!most || traffic_bytes(traffic) > traffic_bytes(most)))
			most = traffic;
	}
	return most;
}

/* As may_use(): a cgroup that has got hardly anything through may be waiting for any disk. */
static bool works_elsewhere(const struct analysis *a, const struct series *series,
			    const struct device *disk)
{
	for_each_of(traffic, series->traffics.list, series->traffics.nr) {
		if (traffic->done[READS] + traffic->done[WRITES] > FEW_REQUESTS)
			return !traffic_on(a, series, disk);
	}
	return false;
}

static bool has_queue(const struct analysis *a, const struct device *disk, u64 stall)
{
	return is_whole(a, disk) && disk->busy >= stall / 2 && device_requests(disk) &&
	       disk->queued / device_requests(disk) >= QUEUEING_NS;
}

/* A layer is busy for as long as the one below it is, and so is full only if that one is not. */
static bool is_only_waiting(const struct analysis *a, const struct device *disk)
{
	for_each_of(lower, a->machine->devices, a->machine->nr_devices) {
		if (lower->busy >= disk->busy / 4 * 3 && has_queue(a, lower, 0) &&
		    disk_lies_over(a, disk, lower))
			return true;
	}
	return false;
}

static u64 requests_on(const struct series *series, const struct device *disk)
{
	const struct device *used = usage_device(limits_of(series), disk->number);

	if (!used)
		return 0;
	return device_requests(used);
}

/* Of two stacks, it is the one that @series uses more; of two layers, the busier. */
static bool is_likelier(const struct analysis *a, const struct series *series,
			const struct device *disk, const struct device *other)
{
	if (in_one_stack(a, disk, other) || requests_on(series, disk) == requests_on(series, other))
		return disk->busy > other->busy;
	return requests_on(series, disk) > requests_on(series, other);
}

const struct device *full_disk_of(const struct analysis *a, const struct series *series, u64 stall,
				  bool *is_certain)
{
	const struct device *found = NULL;

	*is_certain = true;
	for_each_of(disk, a->machine->devices, a->machine->nr_devices) {
		if (!has_queue(a, disk, stall) || !may_use(series, disk->number) ||
		    works_elsewhere(a, series, disk) || is_only_waiting(a, disk))
			continue;
		if (found && !limits_of(series)->nr_devices && !in_one_stack(a, found, disk))
			*is_certain = false;
		if (!found || is_likelier(a, series, disk, found))
			found = disk;
	}
	return found;
}

/* With @user, of those that it has used. NULL if none was busy. */
static const struct device *busiest_disk(const struct analysis *a, const struct usage *user)
{
	const struct device *busiest = NULL;

	for_each_of(disk, a->machine->devices, a->machine->nr_devices) {
		const struct device *used = NULL;

		if (user)
			used = usage_device(user, disk->number);
		if (user && !(used && device_requests(used)))
			continue;
		if (!busiest || disk->busy > busiest->busy)
			busiest = disk;
	}
	return busiest;
}

void describe_busy_disk(const struct analysis *a, struct draft *draft)
{
	const struct device *disk = busiest_disk(a, limits_of(draft->series));
	struct reason *reason = draft->reason;
	enum fact_kind kind = FACT_OWN_DISK;

	if (!disk) {
		disk = busiest_disk(a, NULL);
		kind = FACT_BUSIEST_DISK;
	}
	if (disk && ratio(disk->busy, a->summary->elapsed) >= NOTABLE)
		ADD_FACT(&reason->evidence, kind, TEXT(disk->name), TEXT(disk->number),
			 PERCENT(ratio(disk->busy, a->summary->elapsed)));
	else
		ADD_PLAIN_FACT(&reason->evidence, FACT_NO_BUSY_DISK);
	/* A layer that is busy above an idle disk may be waiting for its kernel threads. */
	for_each_of(lowest, a->machine->devices, a->machine->nr_devices) {
		if (is_lowest_layer(a, lowest) && lowest->busy >= reason->stall / 2 &&
		    may_use(draft->series, lowest->number))
			reason->trouble = TROUBLE_ITSELF;
	}
}
