// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/clock.h>

#include "core/names.h"
#include "symbols.h"
#include "triggers.h"
#include "views.h"

static void describe(struct psiscope_trigger *to, const struct psi_trigger *from,
		     const struct psiscope_ref *ref)
{
	u32 state = psiscope_layout_active(&psiscope_kernel_layout,
					   BIT(from->state));

	*to = (struct psiscope_trigger) {
		.cgroup = ref->id,
		.state = __ffs(state),
		.aggregator = from->aggregator == PSI_AVGS ? PSISCOPE_AVGS :
							     PSISCOPE_POLL,
		.threshold = from->threshold,
		.window = from->win.size,
		.window_start = from->win.start_time,
		.window_value = from->win.start_value,
		.prev_growth = from->win.prev_growth,
		.last_event = from->last_event_time,
		.pending = from->pending_event,
		.now = sched_clock(),
		.total = { ref->group->total[PSI_AVGS][from->state],
			   ref->group->total[PSI_POLL][from->state] },
		.avg_total = ref->group->avg_total[from->state],
	};
}

int psiscope_next_triggers(struct psiscope_triggers *list,
			   const struct psiscope_ref *ref,
			   struct psiscope_patience *patience)
{
	struct list_head *head = list->aggregator == PSISCOPE_AVGS ?
				 &ref->group->avg_triggers :
				 &ref->group->rtpoll_triggers;
	unsigned int held, skip = list->done;
	struct psi_trigger *trigger;
	int n = 0;

	if (list_empty(head))
		return 0;
	held = psiscope_lock(ref->group, BIT(list->aggregator), patience);
	if (!held)
		return -EBUSY;

	/* Oldest first, so that a trigger armed meanwhile moves no other. */
	list_for_each_entry_reverse(trigger, head, node) {
		if (skip) {
			skip--;
			continue;
		}
		describe(&list->batch[n], trigger, ref);
		if (++n == PSISCOPE_TRIGGER_BATCH)
			break;
	}
	psiscope_unlock(ref->group, held);

	list->done += n;
	return n;
}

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

	n = psiscope_next_triggers(list, &state->ref, &reader->patience);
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
