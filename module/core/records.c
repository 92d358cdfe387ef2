// SPDX-License-Identifier: GPL-2.0
#include "format.h"
#include "names.h"
#include "records.h"

void psiscope_format_group(struct psiscope_text *text,
			   const struct psiscope_group *group,
			   const struct psiscope_snapshot *snap)
{
	psiscope_put(text, "group");
	psiscope_pair_u64(text, "id", group->id);
	psiscope_pair_string(text, "path", group->path);
	if (group->parent)
		psiscope_pair_u64(text, "parent", group->parent);
	if (group->truncated)
		psiscope_pair_u64(text, "truncated", 1);
	if (!snap->enabled) {
		psiscope_pair_string(text, "absent", "disabled");
		psiscope_pair_string(text, "remedy", "write-1-to-cgroup.pressure");
	}
	psiscope_put_char(text, '\n');
	psiscope_format_snapshot(text, snap);
}

void psiscope_format_task(struct psiscope_text *text,
			  const struct psiscope_task *task)
{
	psiscope_put(text, "task");
	psiscope_pair_u64(text, "tid", task->tid);
	psiscope_pair_u64(text, "cpu", task->cpu);
	psiscope_pair_bits(text, "flags", task->flags, psiscope_flag_names);
	psiscope_pair_u64(text, "cgroup", task->cgroup);
	psiscope_pair_string(text, "comm", task->comm);
	psiscope_put_char(text, '\n');
}

void psiscope_format_trigger(struct psiscope_text *text,
			     const struct psiscope_trigger *trigger)
{
	psiscope_put(text, "trigger");
	psiscope_pair_u64(text, "cgroup", trigger->cgroup);
	psiscope_pair_string(text, "state", psiscope_state_names[trigger->state]);
	psiscope_pair_string(text, "aggregator",
			     psiscope_aggregator_names[trigger->aggregator]);
	psiscope_pair_u64(text, "threshold_ns", trigger->threshold);
	psiscope_pair_u64(text, "window_ns", trigger->window);
	psiscope_pair_u64(text, "window_start", trigger->window_start);
	psiscope_pair_u64(text, "window_value", trigger->window_value);
	psiscope_pair_u64(text, "prev_growth", trigger->prev_growth);
	psiscope_pair_u64(text, "total_avgs", trigger->total[PSISCOPE_AVGS]);
	psiscope_pair_u64(text, "total_poll", trigger->total[PSISCOPE_POLL]);
	psiscope_pair_u64(text, "avg_total", trigger->avg_total);
	psiscope_pair_u64(text, "last_event", trigger->last_event);
	psiscope_pair_u64(text, "pending", trigger->pending);
	psiscope_pair_u64(text, "now", trigger->now);
	if (trigger->key)
		psiscope_pair_u64(text, "key", trigger->key);
	psiscope_put_char(text, '\n');
}

void psiscope_format_owner(struct psiscope_text *text,
			   const struct psiscope_owner *owner)
{
	psiscope_put(text, "owner");
	psiscope_pair_u64(text, "key", owner->key);
	psiscope_pair_u64(text, "pid", owner->pid);
	psiscope_pair_u64(text, "fd", owner->fd);
	psiscope_pair_string(text, "comm", owner->comm);
	psiscope_put_char(text, '\n');
}

void psiscope_format_event(struct psiscope_text *text,
			   const struct psiscope_event *event)
{
	s64 delta = event->delta;

	if (event->underflow)
		delta -= 1LL << 32;

	psiscope_put(text, event->underflow ? "underflow" : "late");
	psiscope_pair_u64(text, "seq", event->seq);
	psiscope_pair_u64(text, "time", event->time);
	psiscope_pair_u64(text, "cgroup", event->cgroup);
	psiscope_pair_u64(text, "cpu", event->cpu);
	psiscope_pair_string(text, "state", psiscope_state_names[event->state]);
	psiscope_pair_string(text, "aggregator",
			     psiscope_aggregator_names[event->aggregator]);
	psiscope_pair_s64(text, "delta", delta);
	psiscope_pair_u64(text, "added_ns", event->added_ns);
	psiscope_pair_u64(text, "tid", event->tid);
	psiscope_pair_string(text, "comm", event->comm);
	psiscope_put_char(text, '\n');
}
