// SPDX-License-Identifier: GPL-2.0
/* Only a capture can prove these. One that merely gave up has proved nothing. */
#include "checks.h"

static void examine_sequences(struct psiscope_report *report, const struct psiscope_subject *of,
			      struct psiscope_finding *f)
{
	const struct psiscope_cpu *cpu;

	psiscope_for_each_cpu(cpu, of->snap) {
		if (cpu->stuck) {
			f->cpu = cpu->id;
			f->online = cpu->online;
			psiscope_report_finding(report, f);
		} else if (!cpu->coherent) {
			psiscope_report_doubt(report, f->check->kind, PSISCOPE_WHY_TORN);
		}
	}
}

static const struct psiscope_field sequence_evidence[] = {
	PSISCOPE_CPU_FIELD,
	PSISCOPE_FIELD("online", online, NUMBER),
	{}
};

const struct psiscope_check psiscope_check_stuck_sequence = {
	.kind		= PSISCOPE_FIND_STUCK_SEQUENCE,
	.name		= "stuck-sequence",
	.error		= true,
	.subject	= PSISCOPE_OF_GROUP,
	.examine	= examine_sequences,
	.evidence	= sequence_evidence,
	.meaning	= "the sequence counter of CPU {cpu} stays odd, and aggregators spin on it",
	.next		= "Read no pressure file, as that would hang. Take a crash dump and report it.",
};

static void examine_locks(struct psiscope_report *report, const struct psiscope_subject *of,
			  struct psiscope_finding *f)
{
	f->locks = of->snap->stuck;
	if (f->locks)
		psiscope_report_finding(report, f);
	if (of->snap->unlocked & ~of->snap->stuck)
		psiscope_report_doubt(report, f->check->kind, PSISCOPE_WHY_LOCK_HELD);
}

static const struct psiscope_field lock_evidence[] = {
	PSISCOPE_FIELD("aggregator", locks, SET, .names = psiscope_aggregator_names,
		       .identifies = true),
	{}
};

const struct psiscope_check psiscope_check_stuck_lock = {
	.kind		= PSISCOPE_FIND_STUCK_LOCK,
	.name		= "stuck-lock",
	.error		= true,
	.subject	= PSISCOPE_OF_GROUP,
	.examine	= examine_locks,
	.evidence	= lock_evidence,
	.meaning	= "the lock of the {aggregator} aggregator stays held",
	.next		= "Find its holder in the stacks from 'echo t > /proc/sysrq-trigger'.",
};
