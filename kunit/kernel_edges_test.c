// SPDX-License-Identifier: GPL-2.0
/* The core against the running kernel, on states chosen for being awkward. */
#include <linux/jiffies.h>
#include <linux/sched/loadavg.h>
#include <linux/static_call.h>

#include "../module/core/aggregate.h"
#include "../module/core/names.h"
#include "../module/kernel/symbols.h"
#include "kernel_compare.h"

#define STALL		PSISCOPE_MEM_SOME
#define total_of(snap)	((snap)->total[PSISCOPE_AVGS][STALL])

/* The same concluded times on every CPU; returns what the kernel added. */
static u64 aggregate(struct kunit *test, u32 nonidle, u32 stall)
{
	struct comparison *cmp = test->priv;
	struct psiscope_cpu *cpu;

	psiscope_for_each_cpu(cpu, cmp->input) {
		cpu->times[PSISCOPE_NONIDLE] = nonidle;
		cpu->times[STALL] = stall;
	}
	KUNIT_ASSERT_TRUE(test, comparison_run(test, PSI_MEM));
	return total_of(cmp->kernel) - total_of(cmp->input);
}

/* What should be left of a delta above the threshold. */
static u64 unless_clamped(u32 delta)
{
	return psiscope_kernel.clamp == PSISCOPE_YES ? 0 : delta;
}

static void kernel_either_clamps_or_does_not(struct kunit *test)
{
	kunit_info(test, "kernel_clamp=%s hz=%d cpus=%u\n",
		   psiscope_answer_names[psiscope_kernel.clamp], HZ, num_possible_cpus());
	KUNIT_EXPECT_NE(test, psiscope_kernel.clamp, PSISCOPE_UNKNOWN);
	KUNIT_EXPECT_EQ(test, psiscope_kernel.period_ns, jiffies_to_nsecs(2 * HZ + 1));
}

static void threshold_is_the_last_delta_to_pass(struct kunit *test)
{
	u32 at = 3 * psiscope_kernel.period_ns / 2;

	KUNIT_EXPECT_EQ(test, aggregate(test, SEC, 2500 * MSEC), 2500 * MSEC);
	KUNIT_EXPECT_EQ(test, aggregate(test, SEC, at - 1), at - 1);
	KUNIT_EXPECT_EQ(test, aggregate(test, SEC, at), at);
	KUNIT_EXPECT_EQ(test, aggregate(test, SEC, at + 1), unless_clamped(at + 1));
	KUNIT_EXPECT_EQ(test, aggregate(test, at, 1000), 1000);
	KUNIT_EXPECT_EQ(test, aggregate(test, at + 1, 1000), unless_clamped(1000));
}

static void oversample_spikes_unless_clamped_and_is_rewound(struct kunit *test)
{
	struct comparison *cmp = test->priv;
	struct psiscope_cpu *cpu;

	psiscope_for_each_cpu(cpu, cmp->input)
		cpu->times_prev[PSISCOPE_AVGS][STALL] = 1500;
	KUNIT_EXPECT_EQ(test, aggregate(test, SEC, 1000), unless_clamped(4294966796U));

	memcpy(cmp->input, cmp->kernel, cmp->size);
	KUNIT_EXPECT_EQ(test, aggregate(test, 2 * SEC, 1300), 300);
}

static void wrap_loses_nothing(struct kunit *test)
{
	struct comparison *cmp = test->priv;
	struct psiscope_cpu *cpu;

	psiscope_for_each_cpu(cpu, cmp->input) {
		cpu->times_prev[PSISCOPE_AVGS][STALL] = U32_MAX - 5;
		cpu->times_prev[PSISCOPE_AVGS][PSISCOPE_NONIDLE] = U32_MAX;
	}
	KUNIT_EXPECT_EQ(test, aggregate(test, SEC, 4), 10);
}

static void less_than_a_jiffy_adds_nothing(struct kunit *test)
{
	u32 jiffy = DIV_ROUND_UP(NSEC_PER_SEC, HZ);

	KUNIT_EXPECT_EQ(test, aggregate(test, 0, 0), 0);
	KUNIT_EXPECT_EQ(test, aggregate(test, jiffy - 1, 1000), 0);
	KUNIT_EXPECT_EQ(test, aggregate(test, jiffy, 1000), 1000);
}

/* Both step up by one, so equal values around each step make them equal. */
static void weight_equals_the_kernels_for_every_delta(struct kunit *test)
{
	u64 n, step;

	for (n = 1; (step = DIV_ROUND_UP_ULL(n * SEC, HZ)) <= U32_MAX; n++) {
		KUNIT_ASSERT_EQ(test, nsecs_to_jiffies(step - 1), n - 1);
		KUNIT_ASSERT_EQ(test, nsecs_to_jiffies(step), n);
		KUNIT_ASSERT_EQ(test, psiscope_weight(step - 1, HZ), n - 1);
		KUNIT_ASSERT_EQ(test, psiscope_weight(step, HZ), n);
	}
	KUNIT_EXPECT_EQ(test, psiscope_weight(U32_MAX, HZ), nsecs_to_jiffies(U32_MAX));
}

static void busier_cpu_counts_for_more(struct kunit *test)
{
	struct comparison *cmp = test->priv;
	struct psiscope_cpu *cpu = cmp->input->cpu;

	if (cmp->input->nr_cpus < 2)
		kunit_skip(test, "on one CPU the weights cancel");

	cpu[0].times[PSISCOPE_NONIDLE] = 3 * SEC;
	cpu[0].times[STALL] = 1000;
	cpu[1].times[PSISCOPE_NONIDLE] = SEC;
	cpu[1].times[STALL] = 5000;
	KUNIT_ASSERT_TRUE(test, comparison_run(test, PSI_MEM));
	KUNIT_EXPECT_EQ(test, total_of(cmp->kernel), 2000);
}

/* The clock moves on before the kernel reads it, so the skew is a long one. */
static void start_in_the_future_spikes_unless_clamped(struct kunit *test)
{
	struct comparison *cmp = test->priv;
	struct psiscope_cpu *cpu = cmp->input->cpu;
	u32 delta;

	cpu->active = BIT(STALL);
	cpu->state_start = cpu->now + 14 * (1ULL << 32) + SEC;
	cpu->times[PSISCOPE_NONIDLE] = SEC;
	KUNIT_ASSERT_TRUE(test, comparison_run(test, PSI_MEM));

	KUNIT_ASSERT_LT(test, cpu->now, cpu->state_start);
	delta = cpu->now - cpu->state_start;
	KUNIT_EXPECT_EQ(test, total_of(cmp->kernel),
			delta > 3 * cmp->input->period_ns / 2 ? unless_clamped(delta) : delta);
}

static void backlog_is_carried_over_and_missed_periods_decay(struct kunit *test)
{
	struct comparison *cmp = test->priv;
	struct psiscope_snapshot *in = cmp->input, *out = cmp->kernel;
	u32 missed;

	comparison_await_uptime(cmp);
	for (missed = 0; missed <= 2; missed++) {
		in->next_update = in->now - missed * in->period_ns;
		in->last_update = in->next_update - in->period_ns;
		in->avg[PSISCOPE_AVG300][PSISCOPE_MEM_FULL] = 204800;
		total_of(in) = U32_MAX;
		KUNIT_ASSERT_TRUE(test, comparison_run(test, PSI_MEM));

		KUNIT_EXPECT_EQ(test, out->avg[PSISCOPE_AVG10][STALL], 37100);
		KUNIT_EXPECT_GE(test, out->avg_total[STALL], in->period_ns);
		KUNIT_EXPECT_LT(test, out->avg_total[STALL], 2 * in->period_ns);
		/* At this height, each period takes over 1,300. */
		KUNIT_EXPECT_LT(test, out->avg[PSISCOPE_AVG300][PSISCOPE_MEM_FULL],
				204800 - 1300 * (missed + 1));
	}
}

static void text_of_extreme_values_is_the_kernels(struct kunit *test)
{
	static const u64 values[] = { 0, 20, 21, 999, 1000, 2047, 204800, 204821, U64_MAX };
	struct comparison *cmp = test->priv;
	int i, res, s, w;

	for (i = 0; i < ARRAY_SIZE(values); i++) {
		for (s = 0; s < PSISCOPE_NR_STALLS; s++) {
			if (!(cmp->input->states & BIT(s)))
				continue;
			cmp->input->total[PSISCOPE_AVGS][s] = values[i];
			for (w = 0; w < PSISCOPE_NR_WINDOWS; w++)
				cmp->input->avg[w][s] = (unsigned long)values[i];
		}
		for (res = 0; res < NR_PSI_RESOURCES; res++)
			KUNIT_ASSERT_TRUE(test, comparison_run(test, res));
	}
}

DECLARE_STATIC_CALL(psiscope_call_decay, calc_load_n);
DEFINE_STATIC_CALL_NULL(psiscope_call_decay, calc_load_n);

/* psi_show() cannot miss more periods than have passed since boot. */
static void long_sleep_decays_as_calc_load_n(struct kunit *test)
{
	static const unsigned long factor[] = { 1677, 1981, 2034 };
	unsigned long decay = psiscope_lookup("calc_load_n");
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	u32 missed;
	int w;

	KUNIT_ASSERT_NE_MSG(test, decay, 0, "this kernel has no calc_load_n()");
	static_call_update(psiscope_call_decay, (void *)decay);

	for (missed = 1; missed <= 2048; missed++) {
		unsigned long start = 204800 - missed, want;

		for (w = 0; w < PSISCOPE_NR_WINDOWS; w++)
			snap->avg[w][STALL] = start;
		fixture_wait(snap, (missed + 1) * PERIOD);
		psiscope_average(snap);

		for (w = 0; w < PSISCOPE_NR_WINDOWS; w++) {
			want = static_call(psiscope_call_decay)(start, factor[w], 0, missed);
			want = calc_load(want, factor[w], 0);
			KUNIT_ASSERT_EQ_MSG(test, snap->avg[w][STALL], want,
					    "window %d, %u missed", w, missed);
		}
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(kernel_either_clamps_or_does_not),
	KUNIT_CASE(threshold_is_the_last_delta_to_pass),
	KUNIT_CASE(oversample_spikes_unless_clamped_and_is_rewound),
	KUNIT_CASE(wrap_loses_nothing),
	KUNIT_CASE(less_than_a_jiffy_adds_nothing),
	KUNIT_CASE(weight_equals_the_kernels_for_every_delta),
	KUNIT_CASE(busier_cpu_counts_for_more),
	KUNIT_CASE(start_in_the_future_spikes_unless_clamped),
	KUNIT_CASE(text_of_extreme_values_is_the_kernels),
	KUNIT_CASE(long_sleep_decays_as_calc_load_n),
	KUNIT_CASE(backlog_is_carried_over_and_missed_periods_decay),
	{}
};

DEFINE_KERNEL_SUITE(kernel_edges, cases);
