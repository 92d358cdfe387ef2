// SPDX-License-Identifier: GPL-2.0
/* Watching a group for a moment. */
#include <stdlib.h>
#include <unistd.h>

#include "analysis/history.h"
#include "core/aggregate.h"
#include "explain.h"
#include "gather.h"
#include "inquiry.h"
#include "sampler.h"
#include "span.h"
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
 * @inquiry: for a live source
 * @marks: snapshots from which the window is pieced together, the first at its
 *	beginning. A recording's move on with it, until it ends.
 * @nr_marks: their number
 * @gatherer: for a recording of one group: its frames, which tell its gaps
 * @history: for a recording of all cgroups, the window's frames in place of the marks
 */
struct watch {
	struct observation *seen;
	struct sampler sampler;
	struct inquiry inquiry;
	struct psiscope_snapshot **marks;
	size_t nr_marks;
	struct gatherer gatherer;
	struct history history;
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

	return compare(a->tid, b->tid);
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

static void add_mark(struct watch *watch, const struct psiscope_snapshot *snap)
{
	copy_snapshot(APPEND(watch->marks, watch->nr_marks), snap);
}

static void drop_marks(struct watch *watch, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		free(watch->marks[i]);
	watch->nr_marks -= nr;
	for (size_t i = 0; i < watch->nr_marks; i++)
		watch->marks[i] = watch->marks[i + nr];
}

/* Add the time from the first mark to @snap to the window, and drop the marks before @next. */
static void add_piece(struct watch *watch, const struct psiscope_snapshot *snap, size_t next)
{
	const struct options *opts = watch->seen->opts;
	struct interval interval = {};

	interval_measure(&interval, watch->marks[0], snap);
	/* A time that was chosen has the stall of its holes too, though of no CPU. */
	if (opts->src->kind == SOURCE_REPLAY && (opts->end || opts->window))
		interval_bridge(&interval, watch->marks[0], snap);
	window_add(&watch->seen->scene.window, &interval);
	interval_free(&interval);
	drop_marks(watch, next);
}

static void add_last_pieces(struct watch *watch)
{
	const struct psiscope_snapshot *end = watch->seen->scene.snap;

	do {
		u64 from = watch->marks[0]->now;
		size_t next = 1;

		while (next + 1 < watch->nr_marks && watch->marks[next + 1]->now - from <= WINDOW_PIECE_NS)
			next++;
		if (next == watch->nr_marks || end->now - from <= WINDOW_PIECE_NS ||
		    !watch->seen->opts->window)
			add_piece(watch, end, watch->nr_marks);
		else
			add_piece(watch, watch->marks[next], next);
	} while (watch->nr_marks && watch->marks[0]->now != end->now);
}

static int watch_live(struct watch *watch, const struct psiscope_snapshot *snap)
{
	struct observation *seen = watch->seen;
	u64 elapsed = watch->sampler.elapsed;
	bool last = seen->opts->window ? elapsed + LOOK_NS / 10 >= seen->opts->window :
		    (seen->sampled || seen->opts->src->rounded) && elapsed >= SHORTEST_NS;

	if (last)
		return 1;
	/* The tasks of an image are on a walk of all cgroups, which the window has no time for. */
	if (!(watch->inquiry.crowded && seen->opts->src->via == VIA_KCORE) && look_at_tasks(seen))
		return -1;
	if (snap->now - watch->marks[0]->now + watch->sampler.interval < WINDOW_PIECE_NS)
		return inquiry_look(&watch->inquiry);

	add_piece(watch, snap, watch->nr_marks);
	add_mark(watch, snap);
	return inquiry_sweep(&watch->inquiry) ?: inquiry_look(&watch->inquiry);
}

/* Keep the last --duration, to a tenth of it or a second; or else the last one to two seconds. */
static void watch_replay(struct watch *watch, const struct psiscope_snapshot *snap)
{
	u64 window = watch->seen->opts->window ?: SHORTEST_NS;
	u64 step = watch->seen->opts->window ? MIN(window / 10, SHORTEST_NS) : SHORTEST_NS;

	if (snap->now - watch->marks[watch->nr_marks - 1]->now >= step)
		add_mark(watch, snap);
	while (watch->nr_marks > 1 && snap->now - watch->marks[1]->now >= window)
		drop_marks(watch, 1);
}

static int watch_frame(const struct psiscope_snapshot *snap, void *arg)
{
	struct watch *watch = arg;
	const struct options *opts = watch->seen->opts;
	const struct frame *frame = opts->src->ops->frame(opts->src);
	const struct track *top = frame_chosen(frame, &opts->group);

	copy_snapshot(&watch->seen->scene.snap, snap);
	history_add(&watch->history, frame, top);
	coverage_add(&watch->seen->coverage, frame, top);
	return 0;
}

static int note_coverage(struct watch *watch, const struct psiscope_snapshot *snap)
{
	struct observation *seen = watch->seen;
	const struct frame *frame;

	if (seen->opts->src->ops->frame)
		return 0;
	if (gather(&watch->gatherer, snap, &frame))
		return -1;
	if (frame)
		coverage_add(&seen->coverage, frame, frame_chosen(frame, &seen->opts->group));
	if (!seen->opts->end)
		coverage_forget(&seen->coverage, watch->marks[0]->now);
	return 0;
}

static int watch_sample(const struct psiscope_snapshot *sample, void *arg)
{
	struct watch *watch = arg;
	struct observation *seen = watch->seen;

	if (seen->scene.snap)
		note_sample(seen, seen->scene.snap, sample);
	copy_snapshot(&seen->scene.snap, sample);
	if (!watch->nr_marks)
		add_mark(watch, sample);

	if (seen->opts->src->kind == SOURCE_LIVE)
		return watch_live(watch, seen->scene.snap);
	if (seen->opts->src->kind == SOURCE_INSTANT)
		return look_at_tasks(seen);
	if (!seen->opts->end) {
		watch_replay(watch, sample);
	} else if (sample->now > watch->marks[0]->now) {
		add_piece(watch, sample, watch->nr_marks);
		add_mark(watch, sample);
	}
	return note_coverage(watch, sample);
}

static int watch_event(const struct psiscope_event *event, void *watch)
{
	return checker_event(&((struct watch *)watch)->seen->checker, event);
}

static int check(struct watch *watch, const struct psiscope_snapshot *snap)
{
	return watch->inquiry.crowded ? 0 : checker_check(&watch->seen->checker, snap->now);
}

static int watch_live_group(struct watch *watch, const struct options *opts)
{
	struct inquiry *inquiry = &watch->inquiry;
	const struct psiscope_snapshot *snap;
	int err;

	inquiry_open(inquiry, opts, &watch->seen->scene);
	if (inquiry->crowded)
		watch->sampler.events.event = NULL;
	else
		sampler_watch(opts);
	watch->sampler.duration = opts->window ?: LONGEST_NS;
	/* Check before as well: a stale trigger does not stay so for long. */
	err = options_snapshot(opts, &snap) || check(watch, snap) || inquiry_begin(inquiry) ||
	      sampler_run(&watch->sampler, opts) || inquiry_end(inquiry);
	watch->seen->crowd = inquiry->crowded ? inquiry->host.cgroups : 0;
	watch->seen->no_stalls = inquiry->no_stalls;
	inquiry_close(inquiry);
	return err ? -1 : 0;
}

/* Where the window begins is known only once the recording has ended, so go back for it. */
static int watch_frames(struct watch *watch, const struct options *opts)
{
	struct sampler sampler = { .duration = U64_MAX, .sample = watch_frame, .arg = watch };
	struct observation *seen = watch->seen;
	struct options part = *opts;

	if (!opts->end) {
		if (sampler_run(&watch->sampler, opts) || span_seek(opts, watch->marks[0]->now) < 0)
			return -1;
		part.end = seen->scene.snap->now;
		part.at = false;
	}
	if (sampler_run(&sampler, &part))
		return -1;
	if (opts->end)
		coverage_end(&seen->coverage);
	seen->left_out = watch->history.elapsed;
	history_to_scene(&watch->history, &seen->scene);
	seen->left_out -= MIN(seen->left_out, seen->scene.window.elapsed);
	return 0;
}

static int watch_group(struct watch *watch, const struct options *opts)
{
	struct observation *seen = watch->seen;
	struct cgroup_entry *chosen;

	if (opts->window && opts->src->kind == SOURCE_INSTANT)
		return fail("%s is of one instant, and has no --duration", *opts->from);
	watch->sampler.duration = opts->at ? opts->duration : U64_MAX;
	if (opts->src->ops->frame)
		return watch_frames(watch, opts);
	if (opts->src->kind == SOURCE_LIVE ? watch_live_group(watch, opts) :
	    sampler_run(&watch->sampler, opts) || sample_cgroups(&seen->scene.table, opts->src))
		return -1;
	if (options_enabled(opts, seen->scene.snap) || check(watch, seen->scene.snap))
		return -1;

	if (!opts->end)
		add_last_pieces(watch);
	chosen = cgroup_table_find(&seen->scene.table, opts->group.id);
	if (chosen)
		cgroup_entry_set_window(chosen, &seen->scene.window);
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
	seen->coverage.opts = opts;
	gatherer_open_alone(&watch.gatherer, opts->src, &opts->group);
	err = options_enabled(opts, NULL) ? -1 : watch_group(&watch, opts);
	if (opts->src->kind == SOURCE_REPLAY && !opts->at && !opts->end)
		seen->recorded = watch.sampler.elapsed;
	gatherer_close(&watch.gatherer);
	history_free(&watch.history);
	drop_marks(&watch, watch.nr_marks);
	free((void *)watch.marks);
	return err;
}

void observation_free(struct observation *seen)
{
	scene_free(&seen->scene);
	free(seen->no_stalls);
	coverage_free(&seen->coverage);
	checker_free(&seen->checker);
}
