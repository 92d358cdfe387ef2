// SPDX-License-Identifier: GPL-2.0
#include "core/monitor.h"
#include "firing.h"
#include "interval.h"
#include "util/util.h"

/* An unprivileged event that is due just after an update of the averages waits for the next. */
#define DEFERRAL_NS	(2500 * NSEC_PER_MSEC)

/* Saved text from before there were keys has 0 in all, and only one look. */
static int order(const struct psiscope_trigger *a, const struct psiscope_trigger *b)
{
	return compare(a->cgroup, b->cgroup) ?: compare(a->state, b->state) ?:
	       compare(a->threshold, b->threshold) ?: compare(a->window, b->window) ?:
	       compare(a->key, b->key) ?: a->key ? 0 : -1;
}

static bool comes_before(const void *firing, const void *trigger)
{
	return order(&((const struct firing *)firing)->trigger, trigger) < 0;
}

static struct firing *recall(struct firings *firings, const struct psiscope_trigger *trigger)
{
	size_t i = lower_bound(trigger, firings->list, firings->nr, sizeof(struct firing),
			       comes_before);

	if (i == firings->nr || order(&firings->list[i].trigger, trigger))
		*INSERT(firings->list, firings->nr, i) =
			(struct firing){ *trigger, .first = trigger->now };
	return &firings->list[i];
}

void firings_add(struct firings *firings, const struct psiscope_trigger *t)
{
	struct firing *firing = recall(firings, t);
	u64 patience = t->window + t->window / 2;

	if (t->pending && t->aggregator == PSISCOPE_AVGS)
		patience = MAX(patience, t->window + DEFERRAL_NS);
	firing->first_event = firing->fired ? firing->first_event : t->last_event;
	firing->fired += t->last_event > firing->trigger.last_event;
	firing->rested |= t->now > MAX(t->last_event, firing->first) + patience;
	firing->trigger = *t;
	firing->look = firings->looks;
}

bool fires_always(const struct firing *firing)
{
	return firing->fired >= 2 && !firing->rested;
}

u64 firing_growth(const struct firing *firing, const struct psiscope_snapshot *snap)
{
	const struct psiscope_trigger *t = &firing->trigger;
	u64 total[PSISCOPE_NR_STALLS], now = t->total[t->aggregator];

	/* A poller that has gone to sleep begins a new window when it wakes. */
	if (t->aggregator == PSISCOPE_POLL && snap && snap->poll_until < snap->now)
		return 0;
	/* The averages' total is up to 2 s old. */
	if (t->aggregator == PSISCOPE_AVGS && snap) {
		current_totals(total, snap);
		now = MAX(now, total[t->state]);
	}
	return psiscope_trigger_growth(t, t->now, MAX(now, t->window_value));
}
