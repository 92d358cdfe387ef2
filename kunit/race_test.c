// SPDX-License-Identifier: GPL-2.0
/*
 * A scheduler and an aggregator whose clocks are not kept in step, against a
 * 64-bit record of the truth: see Documentation/developing/model.rst. Nothing here
 * depends on the running kernel, so a seed always gives the same figures.
 */
#include "../module/core/aggregate.h"
#include "fixture.h"
#include "rng.h"

#define CPUS		4
#define ROUNDS		10000
/* How long the scheduler may take from reading its clock to publishing. */
#define MAX_LAG		1000
/* A late aggregator takes this long for one round in LATE_EVERY. */
#define LATE		(3500 * MSEC)
#define LATE_EVERY	100
#define STALL		PSISCOPE_MEM_SOME

/* One at a time, so that each figure has one cause. */
enum fault { RACING, RUNNING_LATE };

/**
 * struct account - one CPU's stall time, ns
 * @truth: all that it really stalled, up to the latest sample
 * @taken: the sum of the deltas that the aggregator used
 * @oversampled: the sum of the times by which a sample overshot a stall's end
 * @ahead: the latest sample's part of that
 * @negative: how many of its deltas were negative
 * @late: the part of @truth that fell in late rounds
 */
struct account {
	u64 truth;
	u64 taken;
	u64 oversampled;
	u32 ahead;
	u32 negative;
	u64 late;
};

/**
 * struct world - a run of the simulation
 * @fault: what goes wrong in it
 * @snap: what the scheduler has published, and the aggregator's state
 * @rng: the scheduler's whims
 * @account: per CPU
 * @spikes: rounds in which the total grew by more than the time that passed
 * @largest: the largest growth of the total in a round
 * @late_growth: its growth in late rounds
 */
struct world {
	enum fault fault;
	struct psiscope_snapshot *snap;
	struct rng rng;
	struct account account[CPUS];
	u32 spikes;
	u64 largest;
	u64 late_growth;
};

/* The scheduler concludes the CPU's states at @when, and begins new ones. */
static void publish(struct psiscope_cpu *cpu, u64 when, bool stalled)
{
	u32 lasted = when - cpu->state_start;

	if (cpu->active & BIT(STALL))
		cpu->times[STALL] += lasted;
	cpu->times[PSISCOPE_NONIDLE] += lasted;
	cpu->state_start = when;
	cpu->active = STATE(NONIDLE) | (stalled ? BIT(STALL) : 0);
}

/*
 * One CPU's life during the @length ns up to cpu->now. It is always busy, and
 * stalls at most once. The stall ends well before the sample, or so shortly
 * before it that the scheduler has yet to say so. Returns its true length.
 */
static u32 live_a_round(struct world *world, int index, u32 length)
{
	struct psiscope_cpu *cpu = &world->snap->cpu[index];
	struct account *account = &world->account[index];
	struct rng *rng = &world->rng;
	u32 stall = MSEC + rng_upto(rng, length - 3 * MSEC);

	/* What the last sample came too early to see. */
	if (account->ahead)
		publish(cpu, cpu->now - length - account->ahead, false);
	account->ahead = 0;

	switch (rng_upto(rng, world->fault == RACING ? 2 : 1)) {
	case 0:
		return 0;
	case 1:
		publish(cpu, cpu->now - MSEC - stall, true);
		publish(cpu, cpu->now - MSEC, false);
		return stall;
	default:
		account->ahead = 1 + rng_upto(rng, MAX_LAG - 1);
		publish(cpu, cpu->now - account->ahead - stall, true);
		return stall;
	}
}

static void run_round(struct world *world, u32 length)
{
	struct psiscope_snapshot *snap = world->snap;
	u64 growth = -snap->total[PSISCOPE_AVGS][STALL];
	int i;

	fixture_wait(snap, length);
	for (i = 0; i < CPUS; i++) {
		struct account *account = &world->account[i];
		bool was_ahead = account->ahead;
		u32 stall = live_a_round(world, i, length);

		account->truth += stall;
		account->oversampled += account->ahead;
		account->negative += was_ahead && !stall;
		account->late += length == LATE ? stall : 0;
		account->taken += psiscope_taken(snap, &snap->cpu[i], PSISCOPE_AVGS, STALL);
	}

	psiscope_aggregate(snap);
	growth += snap->total[PSISCOPE_AVGS][STALL];
	world->spikes += growth > length;
	world->largest = max(world->largest, growth);
	world->late_growth += length == LATE ? growth : 0;
}

static struct world *simulate(struct kunit *test, enum psiscope_answer clamp,
			      enum fault fault)
{
	struct world *world = fixture_alloc(test, sizeof(*world));
	int i;

	world->fault = fault;
	world->snap = fixture_snapshot(test, CPUS);
	world->snap->kernel_clamp = clamp;
	for (i = 0; i < CPUS; i++)
		publish(&world->snap->cpu[i], EPOCH, false);

	rng_init(&world->rng, 0);
	for (i = 1; i <= ROUNDS; i++) {
		run_round(world, fault == RUNNING_LATE && i % LATE_EVERY == 0 ? LATE : PERIOD);
		cond_resched();
	}
	return world;
}

static s64 error_of(const struct account *account)
{
	return account->taken - account->truth;
}

static void with_the_clamp_the_error_is_at_most_the_oversampling(struct kunit *test)
{
	struct world *world = simulate(test, PSISCOPE_YES, RACING);
	const struct account *cpu;

	KUNIT_EXPECT_EQ(test, world->spikes, 0);
	for (cpu = world->account; cpu < world->account + CPUS; cpu++) {
		KUNIT_EXPECT_GT(test, cpu->negative, 0);
		KUNIT_EXPECT_GT(test, error_of(cpu), 0);
		KUNIT_EXPECT_LE(test, error_of(cpu), cpu->oversampled);
	}

	cpu = world->account;
	kunit_info(test, "seed=%u spikes=%u largest=%llu cpu0: truth=%llu negative=%u oversampled=%llu error=%lld\n",
		   rng_seed, world->spikes, world->largest, cpu->truth, cpu->negative,
		   cpu->oversampled, error_of(cpu));
}

static void without_the_clamp_each_negative_delta_adds_4_seconds(struct kunit *test)
{
	struct world *world = simulate(test, PSISCOPE_NO, RACING);
	const struct account *cpu;

	KUNIT_EXPECT_GT(test, world->spikes, 0);
	for (cpu = world->account; cpu < world->account + CPUS; cpu++) {
		KUNIT_EXPECT_GT(test, cpu->negative, 0);
		KUNIT_EXPECT_EQ(test, error_of(cpu), ((u64)cpu->negative << 32) + cpu->ahead);
	}

	cpu = world->account;
	kunit_info(test, "seed=%u spikes=%u largest=%llu cpu0: error=%lld\n",
		   rng_seed, world->spikes, world->largest, error_of(cpu));
}

/* The non-idle delta is dropped too, so even a short stall has no weight. */
static void late_aggregator_loses_its_whole_round_to_the_clamp(struct kunit *test)
{
	struct world *clamped = simulate(test, PSISCOPE_YES, RUNNING_LATE);
	struct world *plain = simulate(test, PSISCOPE_NO, RUNNING_LATE);
	u64 truth = 0;
	int i;

	for (i = 0; i < CPUS; i++) {
		KUNIT_EXPECT_EQ(test, error_of(&plain->account[i]), 0);
		truth += plain->account[i].late;
	}
	truth = div_u64(truth, CPUS);

	KUNIT_EXPECT_GT(test, truth, SEC);
	KUNIT_EXPECT_EQ(test, clamped->late_growth, 0);
	/* Without it, all that is lost is the fraction of a ns in each mean. */
	KUNIT_EXPECT_LE(test, truth - plain->late_growth, ROUNDS / LATE_EVERY);
	KUNIT_EXPECT_EQ(test, clamped->snap->total[PSISCOPE_AVGS][STALL],
			plain->snap->total[PSISCOPE_AVGS][STALL] - plain->late_growth);

	kunit_info(test, "seed=%u late rounds: truth=%llu clamped=%llu unclamped=%llu\n",
		   rng_seed, truth, clamped->late_growth, plain->late_growth);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(with_the_clamp_the_error_is_at_most_the_oversampling),
	KUNIT_CASE(without_the_clamp_each_negative_delta_adds_4_seconds),
	KUNIT_CASE(late_aggregator_loses_its_whole_round_to_the_clamp),
	{}
};

DEFINE_SUITE(race, cases);
