// SPDX-License-Identifier: GPL-2.0
/*
 * States go to and from the kernel by this file's own mapping, not by the
 * module's, so that a mistake in one cannot hide the same mistake in the other.
 */
#include <linux/delay.h>
#include <linux/preempt.h>
#include <linux/sched/clock.h>

#include "../module/core/aggregate.h"
#include "../module/core/format.h"
#include "../module/kernel/scratch_group.h"
#include "../module/kernel/symbols.h"
#include "kernel_compare.h"

static const enum psiscope_state ours[NR_PSI_STATES] = {
	[PSI_IO_SOME] = PSISCOPE_IO_SOME,
	[PSI_IO_FULL] = PSISCOPE_IO_FULL,
	[PSI_MEM_SOME] = PSISCOPE_MEM_SOME,
	[PSI_MEM_FULL] = PSISCOPE_MEM_FULL,
	[PSI_CPU_SOME] = PSISCOPE_CPU_SOME,
	[PSI_CPU_FULL] = PSISCOPE_CPU_FULL,
#ifdef CONFIG_IRQ_TIME_ACCOUNTING
	[PSI_IRQ_FULL] = PSISCOPE_IRQ_FULL,
#endif
	[PSI_NONIDLE] = PSISCOPE_NONIDLE,
};

static struct psiscope_snapshot *idle_input(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, num_possible_cpus());
	struct psiscope_cpu *cpu = snap->cpu;
	int id, s;

	snap->hz = HZ;
	snap->states = 0;
	for (s = 0; s < NR_PSI_STATES; s++)
		snap->states |= BIT(ours[s]);
	snap->period_ns = psiscope_kernel.period_ns;
	snap->kernel_clamp = psiscope_kernel.clamp;
	snap->next_update = U64_MAX;
	for_each_possible_cpu(id) {
		cpu->id = id;
		cpu->online = cpu_online(id);
		cpu++;
	}
	comparison_read_clocks(snap);
	return snap;
}

int comparison_init(struct kunit *test)
{
	struct comparison *cmp = fixture_alloc(test, sizeof(*cmp));
	int err = psiscope_symbols_init();
	struct psi_group *group;

	if (err)
		return err;
	if (!psiscope_kernel.system)
		kunit_skip(test, "PSI is off: boot with psi=1");
	psiscope_kernel.clamp = psiscope_kernel_clamps();

	cmp->input = idle_input(test);
	cmp->size = psiscope_snapshot_size(cmp->input->nr_cpus);
	cmp->kernel = fixture_alloc(test, cmp->size);
	cmp->core = fixture_alloc(test, cmp->size);
	group = psiscope_scratch_alloc();
	if (IS_ERR(group))
		return PTR_ERR(group);
	cmp->group = group;
	test->priv = cmp;
	return 0;
}

void comparison_exit(struct kunit *test)
{
	struct comparison *cmp = test->priv;

	/* This runs after a skip in comparison_init() too. */
	if (cmp)
		psiscope_scratch_free(cmp->group);
	test->priv = NULL;
}

seqcount_t __percpu *comparison_alloc_sequences(struct kunit *test)
{
	seqcount_t __percpu *seq = alloc_percpu(seqcount_t);
	int id;

	KUNIT_ASSERT_TRUE(test, !!seq);
	for_each_possible_cpu(id)
		seqcount_init(per_cpu_ptr(seq, id));
	return seq;
}

void comparison_read_clocks(struct psiscope_snapshot *snap)
{
	struct psiscope_cpu *cpu;

	snap->now = sched_clock();
	psiscope_for_each_cpu(cpu, snap)
		cpu->now = cpu_clock(cpu->id);
}

void comparison_await_uptime(struct comparison *cmp)
{
	while (sched_clock() < 2 * cmp->input->period_ns + 500 * MSEC)
		msleep(50);
	comparison_read_clocks(cmp->input);
}

static void store_cpu(struct psi_group_cpu *to, struct psiscope_cpu *from)
{
	int a, s;

	from->mask = from->active & STATE(ONCPU) ? PSI_ONCPU : 0;
	for (s = 0; s < NR_PSI_STATES; s++) {
		if (from->active & BIT(ours[s]))
			from->mask |= BIT(s);
		to->times[s] = from->times[ours[s]];
		for (a = 0; a < NR_PSI_AGGREGATORS; a++)
			to->times_prev[a][s] = from->times_prev[a][ours[s]];
	}
	to->state_mask = from->mask;
	to->state_start = from->state_start;
	to->tasks[NR_IOWAIT] = from->tasks[PSISCOPE_IOWAIT];
	to->tasks[NR_MEMSTALL] = from->tasks[PSISCOPE_MEMSTALL];
	to->tasks[NR_RUNNING] = from->tasks[PSISCOPE_RUNNING];
	to->tasks[NR_MEMSTALL_RUNNING] = from->tasks[PSISCOPE_MEMSTALL_RUNNING];
}

void comparison_store(struct comparison *cmp)
{
	struct psiscope_snapshot *from = cmp->input;
	struct psi_group *to = cmp->group;
	struct psiscope_cpu *cpu;
	int i, s;

	to->enabled = from->enabled;
	to->avg_last_update = from->last_update;
	to->avg_next_update = from->next_update;
	to->rtpoll_next_update = from->poll_next_update;
	to->rtpoll_until = from->poll_until;
	for (s = 0; s < PSI_NONIDLE; s++) {
		for (i = 0; i < NR_PSI_AGGREGATORS; i++)
			to->total[i][s] = from->total[i][ours[s]];
		for (i = 0; i < PSISCOPE_NR_WINDOWS; i++)
			to->avg[s][i] = from->avg[i][ours[s]];
		to->avg_total[s] = from->avg_total[ours[s]];
	}
	psiscope_for_each_cpu(cpu, from)
		store_cpu(per_cpu_ptr(to->pcpu, cpu->id), cpu);
}

/* All that an aggregation writes, of either aggregator. */
static void fetch(struct psiscope_snapshot *to, const struct psi_group *from)
{
	struct psiscope_cpu *cpu;
	int i, s;

	to->last_update = from->avg_last_update;
	to->next_update = from->avg_next_update;
	for (s = 0; s < PSI_NONIDLE; s++) {
		for (i = 0; i < NR_PSI_AGGREGATORS; i++)
			to->total[i][ours[s]] = from->total[i][s];
		for (i = 0; i < PSISCOPE_NR_WINDOWS; i++)
			to->avg[i][ours[s]] = from->avg[s][i];
		to->avg_total[ours[s]] = from->avg_total[s];
	}
	psiscope_for_each_cpu(cpu, to) {
		const struct psi_group_cpu *groupc = per_cpu_ptr(from->pcpu, cpu->id);

		for (s = 0; s < NR_PSI_STATES; s++) {
			for (i = 0; i < NR_PSI_AGGREGATORS; i++)
				cpu->times_prev[i][ours[s]] = groupc->times_prev[i][s];
		}
	}
}

/* A clock value taken from the kernel's output must lie between our own two. */
static bool recover(struct kunit *test, const char *clock, u64 *before,
		    u64 recovered, u64 after)
{
	bool bracketed = *before <= recovered && recovered <= after;

	if (!bracketed)
		KUNIT_FAIL(test, "the kernel's result implies %s() = %llu, outside %llu to %llu",
			   clock, recovered, *before, after);
	*before = recovered;
	return bracketed;
}

/*
 * The kernel's clock readings show only where they mattered: sched_clock() in
 * avg_last_update if an update was due, and the low half of cpu_clock() in the
 * times_prev of an active state. Elsewhere, our reading from before serves.
 */
static bool recover_clocks(struct kunit *test, struct psiscope_snapshot *input,
			   struct psiscope_snapshot *output)
{
	bool ok = true;
	u32 i;

	if (output->next_update != input->next_update)
		ok = recover(test, "sched_clock", &input->now, output->last_update,
			     output->now);
	output->now = input->now;

	for (i = 0; i < input->nr_cpus; i++) {
		struct psiscope_cpu *in = &input->cpu[i], *out = &output->cpu[i];

		if (in->active & EVERY_STATE) {
			int s = __ffs(in->active);
			u32 live = out->times_prev[PSISCOPE_AVGS][s] - in->times[s];
			u32 later = in->state_start + live - in->now;

			ok &= recover(test, "cpu_clock", &in->now, in->now + later, out->now);
		}
		out->now = in->now;
	}
	return ok;
}

static int run_kernel(struct comparison *cmp, enum psi_res res)
{
	int len;

	comparison_store(cmp);
	memcpy(cmp->kernel, cmp->input, cmp->size);

	/* sched_clock() need not agree between CPUs. */
	migrate_disable();
	comparison_read_clocks(cmp->input);
	len = psiscope_scratch_show(cmp->group, res, cmp->kernel_text,
				    sizeof(cmp->kernel_text));
	comparison_read_clocks(cmp->kernel);
	migrate_enable();

	fetch(cmp->kernel, cmp->group);
	return len;
}

static void run_core(struct comparison *cmp, enum psi_res res)
{
	struct psiscope_text text = { cmp->core_text, sizeof(cmp->core_text) - 1 };
	int state = ours[2 * res];

	memcpy(cmp->core, cmp->input, cmp->size);
	psiscope_aggregate(cmp->core);

	memset(cmp->core_text, 0, sizeof(cmp->core_text));
	if (state != PSISCOPE_IRQ_FULL) {
		psiscope_put(&text, "some");
		psiscope_format_stall(&text, cmp->core, state++, false);
	}
	psiscope_put(&text, "full");
	psiscope_format_stall(&text, cmp->core, state, false);
}

/* By the line, as a whole snapshot is more than one printk() takes. */
static void show_lines(struct kunit *test, const char *whose, char *lines)
{
	const char *line;

	while ((line = strsep(&lines, "\n")) && *line)
		kunit_err(test, "%s: %s\n", whose, line);
}

static char *as_text(struct kunit *test, const struct psiscope_snapshot *snap)
{
	struct psiscope_text text = { .size = psiscope_format_size(snap->nr_cpus) };

	text.data = fixture_alloc(test, text.size + 1);
	psiscope_format_snapshot(&text, snap);
	return text.data;
}

static void show_difference(struct kunit *test, struct comparison *cmp)
{
	char *kernel = as_text(test, cmp->kernel);
	char *core = as_text(test, cmp->core);

	show_lines(test, "input", as_text(test, cmp->input));
	while (kernel && core) {
		char *theirs = strsep(&kernel, "\n"), *mine = strsep(&core, "\n");

		if (strcmp(theirs, mine)) {
			show_lines(test, "kernel", theirs);
			show_lines(test, "core", mine);
		}
	}
	show_lines(test, "kernel's text", cmp->kernel_text);
	show_lines(test, "core's text", cmp->core_text);
}

bool comparison_run(struct kunit *test, enum psi_res res)
{
	struct comparison *cmp = test->priv;
	int len = run_kernel(cmp, res);
	bool bracketed;

	/* Newer kernels refuse the irq file while its accounting is off. */
	if (len == -EOPNOTSUPP && res > PSI_CPU) {
		res = PSI_CPU;
		len = run_kernel(cmp, res);
	}
	KUNIT_ASSERT_GT_MSG(test, len, 0, "psi_show() failed");

	bracketed = recover_clocks(test, cmp->input, cmp->kernel);
	run_core(cmp, res);
	if (bracketed && !memcmp(cmp->kernel, cmp->core, cmp->size) &&
	    !strcmp(cmp->kernel_text, cmp->core_text))
		return true;

	KUNIT_FAIL(test, "the kernel and the core disagree");
	show_difference(test, cmp);
	return false;
}
