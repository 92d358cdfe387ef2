// SPDX-License-Identifier: GPL-2.0
/* Watching a group for a moment. */
#include <stdlib.h>
#include <unistd.h>

#include "core/aggregate.h"
#include "explain.h"
#include "sampler.h"
#include "util/units.h"
#include "util/util.h"

#define LOOK_NS		(300 * NSEC_PER_MSEC)
/* At least this long, and then until the averages are seen to take a sample. */
#define SHORTEST_NS	NSEC_PER_SEC
#define LONGEST_NS	(2400 * NSEC_PER_MSEC)

/**
 * struct watch - an observation under way
 * @seen: the observation
 * @sampler: its sampler
 * @start: the snapshot at which the interval begins
 * @mark: in a recording, the one that will take over from @start
 */
struct watch {
	struct observation *seen;
	struct sampler sampler;
	struct psiscope_snapshot *start;
	struct psiscope_snapshot *mark;
};

static int add_suspect(const struct psiscope_task *task, void *arg)
{
	struct observation *seen = arg;
	bool io = task->flags & BIT(PSISCOPE_IOWAIT);
	bool mem = task->flags & BIT(PSISCOPE_MEMSTALL);
	bool cpu = task->flags & BIT(PSISCOPE_RUNNING);
	bool waits = cpu && !(task->flags & BIT(PSISCOPE_TASK_ONCPU));

	if (!seen->opts->from && task->tid == getpid())
		return 0;
	/* A task on the CPU has no stall of its own, but makes the others wait. */
	*APPEND(seen->scene.suspects, seen->scene.nr_suspects) = (struct suspect){
		*task, { io, io, mem, mem, cpu, waits }
	};
	return 0;
}

static int by_task(const void *left, const void *right)
{
	const struct psiscope_task *a = left, *b = right;

	if (a->tid != b->tid)
		return a->tid < b->tid ? -1 : 1;
	return (a->cpu > b->cpu) - (a->cpu < b->cpu);
}

static int look_at_tasks(struct observation *seen)
{
	struct source *src = seen->opts->src;
	struct suspect *list;
	size_t last = 0;

	if (!(src->gives & SOURCE_TASKS))
		return 0;
	if (src->ops->tasks(src, add_suspect, seen))
		return -1;
	seen->looks++;
	if (!seen->scene.nr_suspects)
		return 0;

	list = seen->scene.suspects;
	qsort(list, seen->scene.nr_suspects, sizeof(*list), by_task);
	for (size_t i = 1; i < seen->scene.nr_suspects; i++) {
		if (by_task(&list[last], &list[i])) {
			list[++last] = list[i];
			continue;
		}
		for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
			list[last].seen[s] += list[i].seen[s];
	}
	seen->scene.nr_suspects = last + 1;
	return 0;
}

/* Between snapshots less than a period apart there is at most one update. */
static void note_sample(struct observation *seen, const struct psiscope_snapshot *a,
			const struct psiscope_snapshot *b)
{
	u64 missed, period;

	if (b->last_update == a->last_update)
		return;
	seen->sampled = b->now - a->now < b->period_ns && b->last_update >= a->next_update;
	if (!seen->sampled)
		return;

	missed = (b->last_update - a->next_update) / b->period_ns;
	period = b->last_update - a->last_update - missed * b->period_ns;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		/* The kernel floors it to a whole percent. */
		seen->sample[s] = ratio(b->avg_total[s] - a->avg_total[s], period) / 100 * 100;
		seen->backlog[s] = psiscope_backlog(b, s);
	}
}

static int watch_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct watch *watch = arg;
	struct observation *seen = watch->seen;

	if (seen->scene.snap)
		note_sample(seen, seen->scene.snap, snap);
	copy_snapshot(&seen->scene.snap, snap);
	if (!watch->start) {
		copy_snapshot(&watch->start, snap);
		copy_snapshot(&watch->mark, snap);
	}

	if (seen->opts->src->kind != SOURCE_REPLAY)
		return look_at_tasks(seen) ? -1 :
		       (seen->sampled || seen->opts->src->rounded) &&
		       watch->sampler.elapsed >= SHORTEST_NS;

	/* Keep the last one to two seconds. */
	if (snap->now - watch->mark->now >= SHORTEST_NS) {
		copy_snapshot(&watch->start, watch->mark);
		copy_snapshot(&watch->mark, snap);
	}
	return 0;
}

static int watch_event(const struct psiscope_event *event, void *watch)
{
	return checker_event(&((struct watch *)watch)->seen->checker, event);
}

static int watch_group(struct watch *watch, const struct options *opts)
{
	struct observation *seen = watch->seen;
	bool live = opts->src->kind == SOURCE_LIVE;

	/* Check before as well: a stale trigger does not stay so for long. */
	if (live) {
		const struct psiscope_snapshot *snap;

		sampler_watch(opts);
		if (options_snapshot(opts, &snap) || checker_check(&seen->checker, snap) ||
		    sample_cgroups(&seen->scene.table, opts->src))
			return -1;
	}
	watch->sampler.duration = live ? LONGEST_NS : opts->duration;
	if (sampler_run(&watch->sampler, opts) || options_enabled(opts, seen->scene.snap) ||
	    sample_cgroups(&seen->scene.table, opts->src) ||
	    checker_check(&seen->checker, seen->scene.snap))
		return -1;

	interval_measure(&seen->scene.interval, watch->start, seen->scene.snap);
	for (int s = 0; !seen->sampled && s < PSISCOPE_NR_STALLS; s++)
		seen->backlog[s] = psiscope_backlog(seen->scene.snap, s);
	return 0;
}

int observe(struct observation *seen, const struct options *opts)
{
	struct watch watch = {
		.seen = seen,
		.sampler = {
			.interval = options_interval(opts, LOOK_NS),
			.sample = watch_sample,
			.events.event = watch_event,
			.arg = &watch,
		},
	};
	int err;

	seen->opts = opts;
	seen->scene.cgroup = opts->group.id;
	seen->checker.opts = opts;
	err = options_enabled(opts, NULL) ? -1 : watch_group(&watch, opts);
	free(watch.start);
	free(watch.mark);
	return err;
}

void observation_free(struct observation *seen)
{
	free(seen->scene.snap);
	free(seen->scene.suspects);
	interval_free(&seen->scene.interval);
	cgroup_table_free(&seen->scene.table);
	checker_free(&seen->checker);
}
