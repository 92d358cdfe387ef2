// SPDX-License-Identifier: GPL-2.0
/* The scheduler's side: the task counts, and the states that follow from them. */
#include "checks.h"

static void examine_count(struct psiscope_report *report, const struct psiscope_subject *of,
			  struct psiscope_finding *f)
{
	const struct psiscope_recounted *count = of->count;

	if (count->value == count->holders)
		return;
	if (!count->steady) {
		psiscope_report_doubt(report, f->check->kind, PSISCOPE_WHY_MOVING);
		return;
	}
	if (count->value > count->holders && count->value - count->holders <= count->hidden) {
		psiscope_report_doubt(report, f->check->kind, PSISCOPE_WHY_AMBIGUOUS);
		return;
	}

	f->cpu = count->cpu;
	f->count.counter = count->counter;
	f->count.value = count->value;
	f->count.holders = count->holders;
	psiscope_report_finding(report, f);
}

static const struct psiscope_field count_evidence[] = {
	PSISCOPE_CPU_FIELD,
	PSISCOPE_FIELD("counter", count.counter, ENUM, .names = psiscope_flag_names,
		       .identifies = true),
	PSISCOPE_FIELD("value", count.value, NUMBER),
	PSISCOPE_FIELD("holders", count.holders, NUMBER),
	{}
};

const struct psiscope_check psiscope_check_task_count = {
	.kind		= PSISCOPE_FIND_TASK_COUNT,
	.name		= "task-count",
	.error		= true,
	.subject	= PSISCOPE_OF_COUNT,
	.examine	= examine_count,
	.evidence	= count_evidence,
	.meaning	= "the {counter} count of CPU {cpu} is {value}, but the tasks with that flag number {holders}",
	.next		= "Look for 'psi:' in dmesg, and report it. The count will not right itself.",
};

static u32 implied_states(const struct psiscope_cpu *cpu)
{
	u32 oncpu = !!(cpu->active & BIT(PSISCOPE_ONCPU));
	u32 running = cpu->tasks[PSISCOPE_RUNNING];
	bool io = cpu->tasks[PSISCOPE_IOWAIT];
	bool mem = cpu->tasks[PSISCOPE_MEMSTALL];
	bool productive = running != cpu->tasks[PSISCOPE_MEMSTALL_RUNNING];

	return io << PSISCOPE_IO_SOME |
	       (io && !running) << PSISCOPE_IO_FULL |
	       mem << PSISCOPE_MEM_SOME |
	       (mem && !productive) << PSISCOPE_MEM_FULL |
	       (running > oncpu) << PSISCOPE_CPU_SOME |
	       (running && !oncpu) << PSISCOPE_CPU_FULL |
	       (io || mem || running) << PSISCOPE_NONIDLE |
	       oncpu << PSISCOPE_ONCPU;
}

static void compare_mask(struct psiscope_report *report, const struct psiscope_cpu *cpu,
			 struct psiscope_finding *f)
{
	u32 expected = implied_states(cpu);

	/* The task on the CPU may be in a memstall, which no count shows. */
	if (cpu->active & BIT(PSISCOPE_ONCPU))
		expected |= cpu->active & BIT(PSISCOPE_MEM_FULL);
	if (cpu->active == expected)
		return;

	/* A group that was just enabled has no state until each CPU is restarted. */
	if (!(cpu->active & ~BIT(PSISCOPE_ONCPU))) {
		psiscope_report_doubt(report, f->check->kind, PSISCOPE_WHY_AMBIGUOUS);
		return;
	}

	f->cpu = cpu->id;
	f->mask.mask = cpu->mask;
	f->mask.active = cpu->active;
	f->mask.expected = expected;
	psiscope_report_finding(report, f);
}

static void examine_masks(struct psiscope_report *report, const struct psiscope_subject *of,
			  struct psiscope_finding *f)
{
	const struct psiscope_cpu *cpu;

	if (!of->snap->enabled)
		return;
	psiscope_for_each_cpu(cpu, of->snap) {
		if (cpu->coherent)
			compare_mask(report, cpu, f);
		else
			psiscope_report_skip(report, f->check->kind, PSISCOPE_WHY_TORN);
	}
}

static const struct psiscope_field mask_evidence[] = {
	PSISCOPE_CPU_FIELD,
	PSISCOPE_FIELD("mask", mask.mask, NUMBER),
	PSISCOPE_FIELD("active", mask.active, SET, .names = psiscope_state_names),
	PSISCOPE_FIELD("expected", mask.expected, SET, .names = psiscope_state_names),
	{}
};

const struct psiscope_check psiscope_check_state_mask = {
	.kind		= PSISCOPE_FIND_STATE_MASK,
	.name		= "state-mask",
	.error		= true,
	.subject	= PSISCOPE_OF_GROUP,
	.examine	= examine_masks,
	.evidence	= mask_evidence,
	.meaning	= "CPU {cpu} is in the states {active}, but its task counts imply {expected}",
	.next		= "Save 'psiscope show --raw' and report it; suspect psi_group_change().",
};

static void examine_psi_bug(struct psiscope_report *report, const struct psiscope_subject *of,
			    struct psiscope_finding *f)
{
	f->psi_bug = 1;
	if (of->psi_bug == PSISCOPE_UNKNOWN)
		psiscope_report_skip(report, f->check->kind, PSISCOPE_WHY_NO_DATA);
	if (of->psi_bug == PSISCOPE_YES)
		psiscope_report_finding(report, f);
}

static const struct psiscope_field psi_bug_evidence[] = {
	PSISCOPE_FIELD("psi_bug", psi_bug, NUMBER, .optional = true),
	{}
};

const struct psiscope_check psiscope_check_psi_bug = {
	.kind		= PSISCOPE_FIND_PSI_BUG,
	.name		= "psi-bug",
	.error		= true,
	.subject	= PSISCOPE_OF_KERNEL,
	.examine	= examine_psi_bug,
	.evidence	= psi_bug_evidence,
	.meaning	= "the kernel has logged a task underflow or an inconsistent task state",
	.next		= "Type 'dmesg | grep psi:' for the task and the CPU.",
};
