// SPDX-License-Identifier: GPL-2.0
/* Watching for a moment, and sharing each pressure out among its causes. */
#include <stdlib.h>
#include <unistd.h>

#include "core/aggregate.h"
#include "core/decode.h"
#include "explain.h"
#include "sampler.h"
#include "util/units.h"
#include "util/util.h"

#define LOOK_NS		(300 * NSEC_PER_MSEC)
/* At least this long, and then until the averages have taken a sample. */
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
	seen->suspects = xgrow(seen->suspects, seen->nr_suspects, sizeof(*seen->suspects));
	seen->suspects[seen->nr_suspects++] = (struct suspect){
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
	if (!seen->nr_suspects)
		return 0;

	list = seen->suspects;
	qsort(list, seen->nr_suspects, sizeof(*list), by_task);
	for (size_t i = 1; i < seen->nr_suspects; i++) {
		if (by_task(&list[last], &list[i])) {
			list[++last] = list[i];
			continue;
		}
		for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
			list[last].seen[s] += list[i].seen[s];
	}
	seen->nr_suspects = last + 1;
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

	if (seen->snap)
		note_sample(seen, seen->snap, snap);
	copy_snapshot(&seen->snap, snap);
	if (!watch->start) {
		copy_snapshot(&watch->start, snap);
		copy_snapshot(&watch->mark, snap);
	}

	if (seen->opts->src->kind != SOURCE_REPLAY)
		return look_at_tasks(seen) ? -1 :
		       seen->sampled && watch->sampler.elapsed >= SHORTEST_NS;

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
		    sample_cgroups(&seen->table, opts->src))
			return -1;
	}
	watch->sampler.duration = live ? LONGEST_NS : opts->duration;
	if (sampler_run(&watch->sampler, opts) || options_enabled(opts, seen->snap) ||
	    sample_cgroups(&seen->table, opts->src) || checker_check(&seen->checker, seen->snap))
		return -1;

	interval_measure(&seen->interval, watch->start, seen->snap);
	for (int s = 0; !seen->sampled && s < PSISCOPE_NR_STALLS; s++)
		seen->backlog[s] = psiscope_backlog(seen->snap, s);
	return 0;
}

int observe(struct observation *seen, const struct options *opts)
{
	struct watch watch = {
		.seen = seen,
		.sampler = {
			.interval = LOOK_NS,
			.sample = watch_sample,
			.events.event = watch_event,
			.arg = &watch,
		},
	};
	int err;

	seen->opts = opts;
	seen->checker.opts = opts;
	err = options_enabled(opts, NULL) ? -1 : watch_group(&watch, opts);
	free(watch.start);
	free(watch.mark);
	return err;
}

void observation_free(struct observation *seen)
{
	free(seen->snap);
	free(seen->suspects);
	interval_free(&seen->interval);
	cgroup_table_free(&seen->table);
	checker_free(&seen->checker);
}

static int by_share(const void *left, const void *right)
{
	const struct contribution *a = left, *b = right;

	if (a->share != b->share)
		return a->share > b->share ? -1 : 1;
	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	return a->id < b->id ? -1 : 1;
}

static void account_cpus(struct account *account, const struct interval *interval)
{
	const struct psiscope_snapshot *snap = interval->snap;
	u64 sum = 0;

	for (u32 i = 0; i < snap->nr_cpus; i++)
		sum += (u64)interval_stall(interval, i, account->state) *
		       interval_weight(interval, i);

	account->cpus = xzalloc(snap->nr_cpus * sizeof(*account->cpus));
	for (u32 i = 0; i < snap->nr_cpus; i++) {
		u32 stall = interval_stall(interval, i, account->state);
		u64 weight = interval_weight(interval, i);

		if (weight)
			account->cpus[account->nr_cpus++] = (struct contribution){
				snap->cpu[i].id, stall, ratio(stall, interval->elapsed),
				ratio(weight, interval->weights), ratio(stall * weight, sum),
			};
	}
	qsort(account->cpus, account->nr_cpus, sizeof(*account->cpus), by_share);
}

/* How much of the pressure a task can answer for: by its CPU, and how often it was seen. */
static u64 blame(const struct account *account, const struct suspect *suspect)
{
	u64 seen = suspect->seen[account->state];

	if (!account->level)
		return seen;
	for (size_t i = 0; seen && i < account->nr_cpus; i++) {
		if (account->cpus[i].id == suspect->task.cpu)
			return seen * account->cpus[i].share;
	}
	return 0;
}

static void account_tasks(struct account *account, const struct observation *seen)
{
	u64 blames[CULPRITS + 1] = {};

	for (size_t i = 0; i < seen->nr_suspects; i++) {
		const struct suspect *suspect = &seen->suspects[i];
		u64 own = blame(account, suspect);
		size_t place = account->nr_tasks;

		if (!own || !cgroup_table_within(&seen->table, suspect->task.cgroup,
						 seen->opts->group.id))
			continue;
		for (; place && blames[place - 1] < own; place--) {
			blames[place] = blames[place - 1];
			if (place < CULPRITS)
				account->tasks[place] = account->tasks[place - 1];
		}
		blames[place] = own;
		if (place < CULPRITS)
			account->tasks[place] = suspect;
		account->nr_tasks += account->nr_tasks < CULPRITS;
	}

	/* Leave out those that were only passing through. */
	while (account->nr_tasks && blames[account->nr_tasks - 1] * 4 < blames[0])
		account->nr_tasks--;
}

void account_for(struct account *account, const struct observation *seen,
		 enum psiscope_state state)
{
	struct psiscope_snapshot *current = NULL;

	*account = (struct account){ .state = state };
	account->level = interval_level(&seen->interval, state);
	copy_snapshot(&current, seen->snap);
	psiscope_aggregate(current);
	for (int w = 0; w < PSISCOPE_NR_WINDOWS; w++)
		account->avg[w] = psiscope_percent(current->avg[w][state]);
	free(current);

	account_cpus(account, &seen->interval);
	account_tasks(account, seen);
	account->nr_cgroups = cgroup_table_worst(&seen->table, seen->opts->group.id, BIT(state),
						 account->cgroups, CULPRITS);
}
