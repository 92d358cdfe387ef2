// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sizes.h>

#include "fixture.h"

void *fixture_alloc(struct kunit *test, size_t size)
{
	void *memory = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	return memory;
}

struct psiscope_snapshot *fixture_snapshot(struct kunit *test, u32 nr_cpus)
{
	struct psiscope_snapshot *snap;
	u32 i;

	snap = fixture_alloc(test, psiscope_snapshot_size(nr_cpus));
	snap->hz = 250;
	snap->states = EVERY_STATE;
	snap->period_ns = PERIOD;
	snap->kernel_clamp = PSISCOPE_NO;
	snap->clock = PSISCOPE_CLOCK_KERNEL;
	snap->enabled = true;
	snap->now = EPOCH;
	snap->last_update = EPOCH;
	snap->next_update = EPOCH + PERIOD;
	snap->nr_cpus = nr_cpus;
	for (i = 0; i < nr_cpus; i++) {
		snap->cpu[i].id = i;
		snap->cpu[i].now = EPOCH;
		snap->cpu[i].state_start = EPOCH;
		snap->cpu[i].online = true;
		snap->cpu[i].coherent = true;
	}
	return snap;
}

struct psiscope_snapshot *fixture_widest(struct kunit *test, u32 nr_cpus)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, nr_cpus);
	struct psiscope_cpu *cpu;

	snap->hz = 100000;
	snap->period_ns = U32_MAX;
	snap->kernel_clamp = PSISCOPE_UNKNOWN;
	snap->unlocked = BIT(PSISCOPE_AVGS) | BIT(PSISCOPE_POLL);
	snap->now = U64_MAX;
	snap->last_update = U64_MAX;
	snap->next_update = U64_MAX;
	snap->poll_next_update = U64_MAX;
	snap->poll_until = U64_MAX;
	memset(snap->total, 0xff, sizeof(snap->total));
	memset(snap->avg, 0xff, sizeof(snap->avg));
	memset(snap->avg_total, 0xff, sizeof(snap->avg_total));

	psiscope_for_each_cpu(cpu, snap) {
		cpu->id += PSISCOPE_MAX_CPUS - nr_cpus;
		/* Twenty digits each, and nineteen and a sign for live. */
		cpu->now = 10000000000000000000ULL;
		cpu->state_start = cpu->now + (1ULL << 62);
		cpu->mask = U32_MAX;
		cpu->active = U32_MAX;
		/* Ten digits each, and ten for their difference. */
		memset32(cpu->times, 2000000000, PSISCOPE_NR_STATES);
		memset(cpu->times_prev, 0x88, sizeof(cpu->times_prev));
		memset(cpu->tasks, 0xff, sizeof(cpu->tasks));
	}
	return snap;
}

void fixture_wait(struct psiscope_snapshot *snap, u64 ns)
{
	struct psiscope_cpu *cpu;

	snap->now += ns;
	psiscope_for_each_cpu(cpu, snap)
		cpu->now += ns;
}

struct psiscope_text *fixture_text(struct kunit *test)
{
	struct psiscope_text *text = fixture_alloc(test, sizeof(*text));

	text->data = fixture_alloc(test, SZ_32K);
	text->size = SZ_32K - 1;
	return text;
}

void fixture_expect_cuts(struct kunit *test,
			 void (*put)(struct psiscope_text *text, const void *arg),
			 const void *arg, const char *whole)
{
	size_t size, len = strlen(whole), room = len + 32;
	char *data = fixture_alloc(test, room);

	for (size = 0; size <= len; size++) {
		struct psiscope_text text = { data, size };

		memset(data, '#', room);
		put(&text, arg);
		KUNIT_ASSERT_EQ_MSG(test, text.len, len, "size %zu", size);
		KUNIT_ASSERT_EQ_MSG(test, memcmp(data, whole, size), 0, "size %zu", size);
		KUNIT_ASSERT_NULL_MSG(test, memchr_inv(data + size, '#', room - size),
				      "size %zu", size);
	}
}

MODULE_DESCRIPTION("KUnit tests for psiscope");
MODULE_LICENSE("GPL");
