// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/clock.h>

#include "owners.h"
#include "symbols.h"
#include "triggers.h"

static void describe(struct psiscope_trigger *to, const struct psi_trigger *from,
		     const struct psiscope_ref *ref, enum psiscope_aggregator aggregator)
{
	u32 state = psiscope_layout_active(&psiscope_kernel_layout,
					   BIT(from->state));

	*to = (struct psiscope_trigger) {
		.cgroup = ref->id,
		.state = __ffs(state),
		.aggregator = aggregator,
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
		.key = psiscope_file_key(psiscope_trigger_handle(from)),
	};
}

int psiscope_next_triggers(struct psiscope_triggers *list,
			   const struct psiscope_ref *ref,
			   struct psiscope_wait_budget *budget)
{
	struct list_head *head = psiscope_triggers_of(ref->group, list->aggregator);
	struct mutex *lock = psiscope_lock_of(ref->group, list->aggregator);
	unsigned int skip = list->done;
	struct psi_trigger *trigger;
	int n = 0;

	if (!head || list_empty(head))
		return 0;
	if (!psiscope_lock(lock, budget))
		return -EBUSY;

	/* Oldest first, so that a trigger armed meanwhile moves no other. */
	list_for_each_entry_reverse(trigger, head, node) {
		if (skip) {
			skip--;
			continue;
		}
		describe(&list->batch[n], trigger, ref, list->aggregator);
		if (++n == PSISCOPE_TRIGGER_BATCH)
			break;
	}
	mutex_unlock(lock);

	list->done += n;
	return n;
}
