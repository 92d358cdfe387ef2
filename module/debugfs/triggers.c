// SPDX-License-Identifier: GPL-2.0
#include "../core/names.h"
#include "../kernel/triggers.h"
#include "files.h"

struct triggers_state {
	struct psiscope_ref ref;
	struct psiscope_triggers list;
};

static void put_unreadable(struct psiscope_text *text,
			   const struct triggers_state *state)
{
	psiscope_put(text, "unreadable");
	psiscope_pair_u64(text, "cgroup", state->ref.id);
	psiscope_pair_string(text, "aggregator",
			     psiscope_aggregator_names[state->list.aggregator]);
	psiscope_pair_u64(text, "locked", 0);
	psiscope_put_char(text, '\n');
}

static int triggers_next(struct psiscope_reader *reader)
{
	struct triggers_state *state = reader->state;
	struct psiscope_triggers *list = &state->list;
	int i, n;

	if (!state->ref.group || list->aggregator == PSISCOPE_NR_AGGREGATORS) {
		list->aggregator = PSISCOPE_AVGS;
		return psiscope_next_group(&state->ref);
	}

	n = psiscope_next_triggers(list, &state->ref, &reader->budget);
	if (n < 0)
		put_unreadable(&reader->text, state);
	for (i = 0; i < n; i++)
		psiscope_format_trigger(&reader->text, &list->batch[i]);
	if (n < PSISCOPE_TRIGGER_BATCH) {
		list->aggregator++;
		list->done = 0;
	}
	return 1;
}

static void triggers_stop(struct psiscope_reader *reader)
{
	struct triggers_state *state = reader->state;

	psiscope_ref_put(&state->ref);
}

static size_t triggers_size(u32 nr_cpus)
{
	return PSISCOPE_TRIGGER_BATCH * PSISCOPE_LINE_MAX;
}

const struct psiscope_view psiscope_triggers_view = {
	.name		= "triggers",
	.needs		= PSISCOPE_HAS_PSI,
	.state_size	= sizeof(struct triggers_state),
	.record_size	= triggers_size,
	.next		= triggers_next,
	.stop		= triggers_stop,
};
