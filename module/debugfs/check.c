// SPDX-License-Identifier: GPL-2.0
/* The check of the live kernel, in steps whose output is bounded. */
#include "../kernel/capture.h"
#include "../kernel/recount.h"
#include "../kernel/symbols.h"
#include "../kernel/triggers.h"
#include "../watch/pollers.h"
#include "files.h"

enum check_step {
	BEGIN,
	GROUP,
	TRIGGERS,
	TASK_COUNTS,
};

struct check_state {
	enum check_step step;
	struct psiscope_report report;
	struct psiscope_ref ref;
	struct psiscope_triggers triggers;
	struct psiscope_recount recount;
};

static void check_group(struct psiscope_reader *reader)
{
	struct check_state *state = reader->state;
	struct psiscope_report *report = &state->report;

	psiscope_capture(reader->snap, state->ref.group, &reader->budget);
	PSISCOPE_EXAMINE(report, GROUP, state->ref.id, .snap = reader->snap);
	psiscope_recount_compare(&state->recount, &state->ref, reader->snap);
}

/* Return whether the group has more. Only avgs triggers have faults to find. */
static bool check_triggers(struct psiscope_reader *reader)
{
	struct check_state *state = reader->state;
	int i, n = -EBUSY;

	/* Do not wait twice for one lock. */
	if (!(reader->snap->unlocked & BIT(PSISCOPE_AVGS)))
		n = psiscope_next_triggers(&state->triggers, &state->ref,
					   &reader->budget);
	if (n < 0)
		psiscope_unexamined(&state->report, PSISCOPE_OF_TRIGGER, PSISCOPE_WHY_LOCK_HELD);
	for (i = 0; i < n; i++)
		PSISCOPE_EXAMINE(&state->report, TRIGGER, state->ref.id, .snap = reader->snap,
				 .trigger = &state->triggers.batch[i]);
	return n == PSISCOPE_TRIGGER_BATCH;
}

static int check_next(struct psiscope_reader *reader)
{
	struct check_state *state = reader->state;
	struct psiscope_report *report = &state->report;

	switch (state->step) {
	case BEGIN:
		report->emit = psiscope_append_finding;
		report->arg = &reader->text;
		psiscope_recount_begin(&state->recount, report);
		state->step = GROUP;
		break;
	case GROUP:
		if (psiscope_next_group(&state->ref)) {
			check_group(reader);
			state->triggers.done = 0;
			state->step = TRIGGERS;
		} else {
			psiscope_recount_settle(&state->recount);
			state->step = TASK_COUNTS;
		}
		break;
	case TRIGGERS:
		if (!check_triggers(reader))
			state->step = GROUP;
		break;
	case TASK_COUNTS:
		if (psiscope_recount_report(&state->recount))
			break;
		PSISCOPE_EXAMINE(report, KERNEL, PSISCOPE_ROOT_CGROUP,
				 .psi_bug = psiscope_read_flag(psiscope_kernel.bug));
		psiscope_pollers_check(report);
		psiscope_format_result(&reader->text, report);
		return 0;
	}
	return 1;
}

static void check_stop(struct psiscope_reader *reader)
{
	struct check_state *state = reader->state;

	psiscope_ref_put(&state->ref);
	if (state->step != BEGIN)
		psiscope_recount_end(&state->recount);
}

static size_t check_size(u32 nr_cpus)
{
	size_t lines = max(PSISCOPE_TRIGGER_BATCH, PSISCOPE_MAX_POLLERS + 2);

	return max(psiscope_check_size(nr_cpus), lines * PSISCOPE_LINE_MAX);
}

const struct psiscope_view psiscope_check_view = {
	.name		= "check",
	.needs		= PSISCOPE_HAS_PSI,
	.state_size	= sizeof(struct check_state),
	.record_size	= check_size,
	.next		= check_next,
	.stop		= check_stop,
};
