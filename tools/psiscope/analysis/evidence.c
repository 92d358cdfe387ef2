// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "evidence.h"
#include "util/units.h"
#include "util/util.h"

static int by_cgroup(const void *left, const void *right)
{
	const struct usage *a = left, *b = right;

	return compare(a->cgroup, b->cgroup);
}

static int by_tid(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return compare(a->who.tid, b->who.tid);
}

struct usage *evidence_usage(const struct evidence *evidence, u64 cgroup)
{
	const struct usage key = { .cgroup = cgroup };

	if (!evidence->nr_usages)
		return NULL;
	return bsearch(&key, evidence->usages, evidence->nr_usages, sizeof(key), by_cgroup);
}

struct thread *evidence_thread(const struct evidence *evidence, u32 tid)
{
	const struct thread key = { .who.tid = tid };

	if (!evidence->nr_threads)
		return NULL;
	return bsearch(&key, evidence->threads, evidence->nr_threads, sizeof(key), by_tid);
}

struct device *usage_device(const struct usage *usage, const char *number)
{
	for (size_t i = 0; usage && i < usage->nr_devices; i++) {
		if (!strcmp(usage->devices[i].number, number))
			return &usage->devices[i];
	}
	return NULL;
}

u32 evidence_busy(const struct evidence *evidence)
{
	const struct usage *machine = evidence_usage(evidence, PSISCOPE_ROOT_CGROUP);

	return machine ? ratio(machine->counter[BUSY_TICKS], machine->counter[ALL_TICKS]) : 0;
}

void evidence_sort(struct evidence *evidence)
{
	if (evidence->nr_usages)
		qsort(evidence->usages, evidence->nr_usages, sizeof(struct usage), by_cgroup);
	if (evidence->nr_threads)
		qsort(evidence->threads, evidence->nr_threads, sizeof(struct thread), by_tid);
}

void evidence_add_thread(struct evidence *evidence, const struct thread *thread)
{
	struct thread *known = evidence_thread(evidence, thread->who.tid), before;
	size_t place = evidence->nr_threads;

	while (!known && place && evidence->threads[place - 1].who.tid > thread->who.tid)
		place--;
	known = known ?: INSERT(evidence->threads, evidence->nr_threads, place);
	before = *known;
	*known = *thread;
	known->memory = MAX(before.memory, thread->memory);
	known->waited += before.waited;
	known->turns += before.turns;
}

/* A nanosecond of waiting weighs as much as a byte. */
static int by_weight(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return compare(b->memory + b->waited, a->memory + a->waited);
}

void evidence_keep_threads(struct evidence *evidence, size_t nr)
{
	if (evidence->nr_threads)
		qsort(evidence->threads, evidence->nr_threads, sizeof(struct thread), by_weight);
	evidence->nr_threads = MIN(evidence->nr_threads, nr);
	evidence_sort(evidence);
}

void usage_copy(struct usage *to, const struct usage *from)
{
	*to = *from;
	to->devices = NULL;
	for (to->nr_devices = 0; to->nr_devices < from->nr_devices;) {
		const struct device *device = &from->devices[to->nr_devices];

		*APPEND(to->devices, to->nr_devices) = *device;
	}
}

/* A counter starts again when its controller is enabled anew. */
static void lessen(u64 *later, u64 earlier)
{
	*later -= MIN(*later, earlier);
}

void usage_subtract(struct usage *later, const struct usage *earlier)
{
	later->grown = later->gauge[MEMORY_USED];
	lessen(&later->grown, earlier->gauge[MEMORY_USED]);
	lessen(&later->elapsed, earlier->elapsed);
	for (int i = 0; i < NR_COUNTERS; i++)
		lessen(&later->counter[i], earlier->counter[i]);

	for (size_t i = 0; i < later->nr_devices; i++) {
		struct device *device = &later->devices[i];
		const struct device *before = usage_device(earlier, device->number);

		for (int rate = 0; before && rate < NR_IO_RATES; rate++)
			lessen(&device->done[rate], before->done[rate]);
		lessen(&device->busy, before ? before->busy : 0);
	}
}

void thread_subtract(struct thread *later, const struct thread *earlier)
{
	later->blocked = later->state == 'D' && earlier->state == 'D' && later->ran == earlier->ran;
	later->moved = earlier->state && later->cpu != earlier->cpu;
	later->grown = later->memory;
	lessen(&later->grown, earlier->memory);
	lessen(&later->elapsed, earlier->elapsed);
	lessen(&later->ran, earlier->ran);
	lessen(&later->waited, earlier->waited);
	lessen(&later->turns, earlier->turns);
}

void evidence_free(struct evidence *evidence)
{
	stalls_free(&evidence->stalls);
	for (size_t i = 0; i < evidence->nr_usages; i++)
		free(evidence->usages[i].devices);
	free(evidence->usages);
	free(evidence->threads);
}
