// SPDX-License-Identifier: GPL-2.0
/* Adding up usages, threads and sightings. */
#include <stdlib.h>

#include "evidence.h"
#include "util/util.h"

/* Further tasks are not noted. */
#define SIGHTINGS_MAX	4096
#define MUCH		16
#define MANY_DIRTY	(4 << 20)

struct device *usage_device(const struct usage *usage, const char *number)
{
	for_each_of(device, usage->devices, usage->nr_devices) {
		if (!strcmp(device->number, number))
			return device;
	}
	return NULL;
}

bool usage_does_much_io(const struct usage *usage, const struct usage *machine)
{
	for_each_of(device, usage->devices, usage->nr_devices) {
		const struct device *disk;

		if (!device_requests(device))
			continue;
		disk = usage_device(machine, device->number);
		if (*device->line || (disk && (device_bytes(device) >= device_bytes(disk) / MUCH ||
					       device_requests(device) >=
					       device_requests(disk) / MUCH)))
			return true;
	}
	return false;
}

bool usage_has_much_dirty(const struct usage *usage, const struct usage *machine)
{
	return machine->use[USE_DIRTY] >= MANY_DIRTY &&
	       usage->use[USE_DIRTY] >= machine->use[USE_DIRTY] / MUCH;
}

bool usage_was_throttled(const struct usage *usage)
{
	return usage->counter[CPU_THROTTLES] || usage->counter[CPU_THROTTLED_US];
}

bool usage_memory_is_scarce(const struct usage *machine)
{
	return machine->gauge[MEMORY_AVAILABLE] < machine->gauge[MEMORY_MAX] / 8;
}

bool size_has_moved(u64 before, u64 now)
{
	return abs_diff(before, now) >= MAX(before / MUCH, 1 << 20);
}

void logged_free(struct logged *logged)
{
	for_each_of(kill, logged->kills, logged->nr_kills) {
		free(kill->path);
		free(kill->limited);
	}
	for_each_of(path, logged->refusals, logged->nr_refusals)
		free(*path);
	free(logged->kills);
	free((void *)logged->refusals);
	*logged = (struct logged){};
}

u64 cpus_longest_busy(const struct cpu_times *cpus, size_t nr)
{
	u64 longest = 0;

	for_each_of(cpu, cpus, nr)
		longest = MAX(longest, cpu->time[PSISCOPE_NONIDLE]);
	return longest;
}

static void add_device(struct usage *sum, const struct device *device, u64 length)
{
	struct device *known = usage_device(sum, device->number);

	if (!known) {
		known = APPEND(sum->devices, sum->nr_devices);
		memcpy(known->number, device->number, sizeof(known->number));
		memcpy(known->name, device->name, sizeof(known->name));
		memcpy(known->limit, device->limit, sizeof(known->limit));
	}
	known->busy += device->busy;
	known->queued += device->queued;
	for (int rate = 0; rate < NR_IO_RATES; rate++)
		known->done[rate] += device->done[rate];
	if (!*device->line)
		return;

	memcpy(known->line, device->line, sizeof(known->line));
	memcpy(known->limit, device->limit, sizeof(known->limit));
	known->limited += length;
	for (int rate = 0; rate < NR_IO_RATES; rate++)
		known->passed[rate] += device->done[rate];
}

/* A limit that is lifted stays in the sum, since a task can sleep above it with no new hit. */
static u64 limit_to_keep(const struct usage *sum, const struct usage *usage, enum gauge limit,
			 enum counter hits)
{
	if (!sum->known)
		return usage->gauge[limit];
	if (usage->gauge[limit] == NO_LIMIT || (sum->counter[hits] && !usage->counter[hits]))
		return sum->gauge[limit];
	return usage->gauge[limit];
}

void usage_add(struct usage *sum, const struct usage *usage, u64 length)
{
	u64 high = limit_to_keep(sum, usage, MEMORY_HIGH, HIGH_HITS);
	u64 max = limit_to_keep(sum, usage, MEMORY_MAX, MAX_HITS);
	u64 swap_high = limit_to_keep(sum, usage, SWAP_HIGH, SWAP_HIGH_HITS);
	u64 swap = usage->gauge[SWAP_USED];

	if (sum->known && sum->gauge[SWAP_USED] != NO_LIMIT &&
	    (swap == NO_LIMIT || swap < sum->gauge[SWAP_USED]))
		swap = sum->gauge[SWAP_USED];
	if (usage->gauge[MEMORY_USED] >= sum->gauge[MEMORY_USED])
		memcpy(sum->gauge, usage->gauge, sizeof(sum->gauge));
	sum->gauge[MEMORY_HIGH] = high;
	sum->gauge[MEMORY_MAX] = max;
	sum->gauge[SWAP_HIGH] = swap_high;
	sum->gauge[SWAP_USED] = swap;
	for (int i = 0; i < NR_USES; i++)
		sum->use[i] = MAX(sum->use[i], usage->use[i]);
	if (*usage->cpu_max && (usage_was_throttled(usage) || !usage_was_throttled(sum))) {
		memcpy(sum->cpu_max, usage->cpu_max, sizeof(sum->cpu_max));
		sum->cpu_period = usage->cpu_period;
	}

	for (int i = 0; i < NR_COUNTERS; i++)
		sum->counter[i] += usage->counter[i];
	for_each_of(device, usage->devices, usage->nr_devices)
		add_device(sum, device, length);
	sum->known = true;
	sum->has_memory |= usage->has_memory;
	sum->idle = usage->idle;
}

/* For any element that begins with a struct psiscope_who. */
static bool tid_is_below(const void *who, const void *tid)
{
	return ((const struct psiscope_who *)who)->tid < *(const u32 *)tid;
}

const struct thread *threads_find(const struct threads *threads, u32 tid)
{
	size_t i = lower_bound(&tid, threads->list, threads->nr, sizeof(struct thread),
			       tid_is_below);

	if (i < threads->nr && threads->list[i].who.tid == tid)
		return &threads->list[i];
	return NULL;
}

/* A function that has most of the time is the one that is left. */
static void vote_on_wchan(struct thread *sum, const struct thread *thread)
{
	u64 ns = MAX(thread->blocked, thread->seen_blocked);

	if (!*thread->wchan)
		return;
	if (!strcmp(sum->wchan, thread->wchan)) {
		sum->wchan_lead += ns;
		return;
	}
	if (!*sum->wchan || ns >= sum->wchan_lead)
		memcpy(sum->wchan, thread->wchan, sizeof(sum->wchan));
	sum->wchan_lead = abs_diff(sum->wchan_lead, ns);
}

void threads_add(struct threads *threads, const struct thread *thread)
{
	size_t i = lower_bound(&thread->who.tid, threads->list, threads->nr, sizeof(*thread),
			       tid_is_below);
	struct thread *sum;

	if (i == threads->nr || threads->list[i].who.tid != thread->who.tid) {
		*INSERT(threads->list, threads->nr, i) = *thread;
		threads->list[i].wchan_lead = MAX(thread->blocked, thread->seen_blocked);
		return;
	}
	sum = &threads->list[i];
	sum->who = thread->who;
	sum->flags |= thread->flags;
	sum->process = MAX(sum->process, thread->process);
	if (thread->waited || thread->ran)
		sum->cpu = thread->cpu;
	sum->memory = MAX(sum->memory, thread->memory);
	sum->grown += thread->grown;
	sum->waited += thread->waited;
	sum->turns += thread->turns;
	sum->ran += thread->ran;
	sum->beside_idle += thread->beside_idle;
	if (thread->beside_idle) {
		sum->idle_cpu = thread->idle_cpu;
		memcpy(sum->allowed, thread->allowed, sizeof(sum->allowed));
	}
	sum->blocked += thread->blocked;
	sum->looks += thread->looks;
	sum->seen_blocked += thread->seen_blocked;
	vote_on_wchan(sum, thread);
	sum->read += thread->read;
	sum->written += thread->written;
	sum->calls += thread->calls;
}

/* A nanosecond weighs as much as a byte. */
static u64 weight_of(const struct thread *thread)
{
	return thread->memory + thread->read + thread->written + thread->ran +
	       MAX(thread->waited, thread->beside_idle) +
	       MAX(thread->blocked, thread->seen_blocked);
}

static int heaviest_first(const void *left, const void *right)
{
	return compare(weight_of(right), weight_of(left));
}

static int by_tid(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return compare(a->who.tid, b->who.tid);
}

void threads_keep(struct threads *threads, size_t nr)
{
	if (threads->nr <= nr)
		return;
	SORT(threads->list, threads->nr, heaviest_first);
	threads->nr = nr;
	SORT(threads->list, threads->nr, by_tid);
}

void sightings_add(struct sightings *all, const struct sighting *sighting)
{
	size_t i = lower_bound(&sighting->who.tid, all->list, all->nr, sizeof(*sighting),
			       tid_is_below);

	if (i < all->nr && all->list[i].who.tid == sighting->who.tid) {
		all->list[i].cpu = sighting->cpu;
		for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
			all->list[i].seen[s] += sighting->seen[s];
	} else if (all->nr < SIGHTINGS_MAX) {
		*INSERT(all->list, all->nr, i) = *sighting;
	}
}
