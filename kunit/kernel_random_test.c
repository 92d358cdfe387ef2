// SPDX-License-Identifier: GPL-2.0
/* The core against the running kernel, on seeded random states. */
#include "../module/core/delta.h"
#include "kernel_compare.h"
#include "rng.h"

/* In batches, since KUnit's time limit holds for each parameter. */
#define BATCH_STATES	10000

static u32 threshold_of(const struct psiscope_snapshot *snap)
{
	return 3 * snap->period_ns / 2;
}

static u32 random_delta(struct rng *rng, const struct psiscope_snapshot *snap)
{
	switch (rng_upto(rng, 11)) {
	case 0:
	case 1:
		return 0;
	case 2:
		return rng_upto(rng, 2 * TICK_NSEC);
	case 3:
		/* Around a whole number of jiffies. */
		return div_u64(rng_upto(rng, 2 * HZ) * SEC, HZ) + rng_upto(rng, 1);
	case 4:
		return threshold_of(snap) - 1 + rng_upto(rng, 2);
	case 5:
		return -rng_upto(rng, 1000);
	case 6:
		return rng_u32(rng);
	default:
		return rng_upto(rng, snap->period_ns);
	}
}

/* With @quiet, the CPU was busy for less than a jiffy. */
static void random_cpu(struct rng *rng, const struct psiscope_snapshot *snap,
		       struct psiscope_cpu *cpu, bool quiet)
{
	u64 live = rng_u64(rng) >> 30;
	int s;

	cpu->state_start = rng_one_in(rng, 8) ? cpu->now + live : cpu->now - live;
	cpu->active = rng_u32(rng) & (EVERY_STATE | STATE(ONCPU)) & ~STATE(IRQ_FULL);
	if (rng_one_in(rng, 2))
		cpu->active &= STATE(ONCPU);

	for (s = 0; s < PSISCOPE_NR_STATES; s++) {
		u32 prev, delta;

		if (!(snap->states & BIT(s)))
			continue;
		prev = rng_u32(rng);
		delta = random_delta(rng, snap);
		if (quiet && s == PSISCOPE_NONIDLE)
			delta = rng_upto(rng, TICK_NSEC - 1);

		cpu->times_prev[PSISCOPE_AVGS][s] = prev;
		cpu->times_prev[PSISCOPE_POLL][s] = ~prev;
		cpu->times[s] = prev + delta;
		if (cpu->active & BIT(s))
			cpu->times[s] -= cpu->now - cpu->state_start;
	}
}

static void random_stall(struct rng *rng, struct psiscope_snapshot *snap, int s)
{
	/* Any higher, and a 32-bit kernel's arithmetic would overflow. */
	u32 most = rng_one_in(rng, 16) ? 1000000 : 204800;
	u64 backlog = rng_one_in(rng, 4) ? rng_u64(rng) >> 30 : 0;
	u64 total = rng_u64(rng);
	int w;

	total >>= rng_upto(rng, 63);
	snap->avg_total[s] = total;
	snap->total[PSISCOPE_AVGS][s] = total + backlog;
	snap->total[PSISCOPE_POLL][s] = ~total;
	for (w = 0; w < PSISCOPE_NR_WINDOWS; w++)
		snap->avg[w][s] = rng_upto(rng, most >> (rng_one_in(rng, 4) ? 14 : 0));
}

/*
 * The kernel divides by the low half of the time since the last update, less
 * the missed periods. That is @gap plus under one period, and must never be 0.
 */
static void random_schedule(struct rng *rng, struct psiscope_snapshot *snap)
{
	u32 period = snap->period_ns;
	/* Half stay few, or a long uptime would make those too rare to be met. */
	u32 most = rng_one_in(rng, 2) ? 2 : div_u64(snap->now, period);
	u32 missed = rng_upto(rng, most);
	u64 overdue = rng_upto(rng, period - 1);
	u64 gap = 1 + rng_upto(rng, period - 1);

	if (rng_one_in(rng, 4))
		overdue = 0;
	if (rng_one_in(rng, 2))
		overdue += (u64)missed * period;
	snap->next_update = snap->now - min(overdue, snap->now);
	if (rng_one_in(rng, 8))
		snap->next_update = snap->now + 1 + overdue;

	if (rng_one_in(rng, 2))
		gap = period;
	if (rng_one_in(rng, 32))
		gap = (1ULL << 32) + period;
	snap->last_update = snap->next_update - gap;
}

static void random_state(struct rng *rng, struct psiscope_snapshot *snap)
{
	bool quiet = rng_one_in(rng, 16);
	struct psiscope_cpu *cpu;
	int s;

	comparison_read_clocks(snap);
	random_schedule(rng, snap);
	for (s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (snap->states & BIT(s))
			random_stall(rng, snap, s);
	}
	psiscope_for_each_cpu(cpu, snap)
		random_cpu(rng, snap, cpu, quiet);
}

enum {
	CLASS_WRAP,
	CLASS_AT_THRESHOLD,
	CLASS_ABOVE_THRESHOLD,
	CLASS_NEGATIVE_DELTA,
	CLASS_ACTIVE_STATE,
	CLASS_NEGATIVE_LIVE,
	CLASS_LIVE_BEYOND_32_BITS,
	CLASS_IDLE_CPU,
	CLASS_STALL_WITHOUT_WEIGHT,
	CLASS_NOT_DUE,
	CLASS_ON_TIME,
	CLASS_ONE_MISSED,
	CLASS_SEVERAL_MISSED,
	CLASS_CARRY_OVER,
	CLASS_BACKLOG_BEYOND_32_BITS,
	CLASS_PERIOD_BEYOND_32_BITS,
	CLASS_RISING,
	CLASS_FALLING,
	CLASS_ABOVE_100_PERCENT,
	/* These need more than one CPU. */
	CLASS_IDLE_BESIDE_BUSY,
	CLASS_UNEQUAL_WEIGHTS,
	NR_CLASSES,
};

static const char *const class_names[] = {
	"wrap", "at-threshold", "above-threshold", "negative-delta",
	"active-state", "negative-live", "live-beyond-32-bits", "idle-cpu",
	"stall-without-weight", "not-due", "on-time", "one-missed",
	"several-missed", "carry-over", "backlog-beyond-32-bits", "period-beyond-32-bits",
	"rising", "falling", "above-100-percent", "idle-beside-busy",
	"unequal-weights",
};

static_assert(ARRAY_SIZE(class_names) == NR_CLASSES);

#define IF(name, condition)	((condition) ? BIT(CLASS_##name) : 0)

/* Classes go by what the kernel met, after the clocks have moved. */
static u32 classify_cpus(const struct psiscope_snapshot *in)
{
	const int s = PSISCOPE_IO_SOME;
	u32 classes = 0, weights = 0, last_weight = 0, last_delta = 0;
	u32 threshold = threshold_of(in);
	const struct psiscope_cpu *cpu;
	bool stalled = false;

	psiscope_for_each_cpu(cpu, in) {
		u32 busy = psiscope_pending(cpu, PSISCOPE_AVGS, PSISCOPE_NONIDLE);
		u32 delta = psiscope_pending(cpu, PSISCOPE_AVGS, s);
		u32 prev = cpu->times_prev[PSISCOPE_AVGS][s];
		u32 weight = nsecs_to_jiffies(busy);
		s64 live = psiscope_live(cpu);

		classes |= IF(IDLE_CPU, !busy);
		stalled |= delta && delta <= threshold;
		weights += weight;
		/* The rest reach the total only from a CPU that has weight. */
		if (!weight || busy > threshold)
			continue;

		classes |= IF(WRAP, delta < threshold && prev + delta < prev) |
			   IF(AT_THRESHOLD, delta == threshold) |
			   IF(ABOVE_THRESHOLD, delta == threshold + 1) |
			   IF(NEGATIVE_DELTA, delta >= -1000U) |
			   IF(UNEQUAL_WEIGHTS, last_weight && weight != last_weight &&
					       delta != last_delta && delta < threshold);
		if (cpu->active & BIT(s))
			classes |= IF(ACTIVE_STATE, live > 0) | IF(NEGATIVE_LIVE, live < 0) |
				   IF(LIVE_BEYOND_32_BITS, live > U32_MAX);
		last_weight = weight;
		last_delta = delta;
	}
	return classes | IF(STALL_WITHOUT_WEIGHT, stalled && !weights) |
	       IF(IDLE_BESIDE_BUSY, classes & BIT(CLASS_IDLE_CPU) && last_weight);
}

static u32 classify_update(const struct psiscope_snapshot *in,
			   const struct psiscope_snapshot *out)
{
	const int s = PSISCOPE_IO_SOME;
	u64 backlog = out->total[PSISCOPE_AVGS][s] - in->avg_total[s];
	u64 before = in->avg[PSISCOPE_AVG10][s], after = out->avg[PSISCOPE_AVG10][s];
	u64 step = out->next_update - in->next_update;

	if (!step)
		return BIT(CLASS_NOT_DUE);
	return IF(ON_TIME, step == in->period_ns) |
	       IF(ONE_MISSED, step == 2 * in->period_ns) |
	       IF(SEVERAL_MISSED, step > 2 * in->period_ns) |
	       IF(CARRY_OVER, backlog <= U32_MAX &&
			      out->avg_total[s] != out->total[PSISCOPE_AVGS][s]) |
	       IF(BACKLOG_BEYOND_32_BITS, backlog > U32_MAX) |
	       IF(PERIOD_BEYOND_32_BITS, in->next_update - in->last_update > U32_MAX) |
	       IF(RISING, after > before) | IF(FALLING, after < before) |
	       IF(ABOVE_100_PERCENT, before > 204800);
}

static const struct batch {
	const char *name;
} batches[] = {
	{ "states 0 to 9999" }, { "states 10000 to 19999" },
	{ "states 20000 to 29999" }, { "states 30000 to 39999" },
	{ "states 40000 to 49999" }, { "states 50000 to 59999" },
	{ "states 60000 to 69999" }, { "states 70000 to 79999" },
	{ "states 80000 to 89999" }, { "states 90000 to 99999" },
};

DEFINE_TABLE(batches);

static void core_equals_the_kernel_bit_for_bit(struct kunit *test)
{
	int batch = (const struct batch *)test->param_value - batches;
	int needed = num_possible_cpus() > 1 ? NR_CLASSES : CLASS_IDLE_BESIDE_BUSY;
	u32 hits[NR_CLASSES] = {}, classes;
	struct comparison *cmp = test->priv;
	int i, c, rarest = 0;
	struct rng rng;

	rng_init(&rng, batch);
	comparison_await_uptime(cmp);
	for (i = 0; i < BATCH_STATES; i++) {
		random_state(&rng, cmp->input);
		KUNIT_ASSERT_TRUE_MSG(test, comparison_run(test, i % NR_PSI_RESOURCES),
				      "seed=%u state=%d", rng_seed, batch * BATCH_STATES + i);

		classes = classify_cpus(cmp->input) | classify_update(cmp->input, cmp->kernel);
		for (c = 0; c < NR_CLASSES; c++)
			hits[c] += classes >> c & 1;
		cond_resched();
	}

	for (c = 0; c < needed; c++) {
		KUNIT_EXPECT_GT_MSG(test, hits[c], 0, "seed=%u gave no state of the class %s",
				    rng_seed, class_names[c]);
		if (hits[c] < hits[rarest])
			rarest = c;
	}
	kunit_info(test, "seed=%u classes=%d rarest=%s hits=%u\n", rng_seed, needed,
		   class_names[rarest], hits[rarest]);
}

static struct kunit_case cases[] = {
	TABLE_CASE(core_equals_the_kernel_bit_for_bit, batches),
	{}
};

DEFINE_KERNEL_SUITE(kernel_random, cases);
