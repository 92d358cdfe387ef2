// SPDX-License-Identifier: GPL-2.0
/* psiscope explain: the frames of a short time, summed and explained. */
#include "cmd.h"
#include "store/recorder.h"

/* Of a live source, the tasks are looked at this often, and a frame is at least this long. */
#define LOOK_NS		(300 * NSEC_PER_MSEC)
#define FRAME_NS	NSEC_PER_SEC
/* Unasked, it takes one such frame, and goes on until the averages are updated, or this long. */
#define LONGEST_NS	(2400 * NSEC_PER_MSEC)
/* A short run can afford more names in a frame than a recorder can. */
#define NAMED_STALLS	512

/**
 * struct run - of "explain"
 * @opts: the options
 * @sampler: the samples
 * @checker: what an audit has found
 * @summary: the frames
 * @event_search: for their events
 * @events: those
 * @recorder: with --output: those frames, until the run is over
 * @snap: the latest sample
 * @updated: whether the averages have been updated since the first
 * @framed: how far into a live run the latest frame ends, ns
 * @marks: times at which the window in a recording may begin; the first is the best so far
 * @nr_marks: their number
 */
struct run {
	const struct options *opts;
	struct sampler sampler;
	struct checker checker;
	struct summary summary;
	struct event_search event_search;
	struct timeline events;
	struct flight_recorder recorder;
	struct psiscope_snapshot *snap;
	bool updated;
	u64 framed;
	u64 *marks;
	size_t nr_marks;
};

static int add_frame(const struct frame *frame, const struct track *top, void *arg)
{
	struct run *run = arg;

	summary_add(&run->summary, frame, top);
	events_add(&run->event_search, &run->events, frame);
	if (run->opts->output)
		return flight_recorder_add(&run->recorder, &run->sampler.collector.frame);
	return 0;
}

static bool is_last(const struct run *run)
{
	if (run->sampler.stopping)
		return true;
	if (run->opts->window)
		return run->sampler.elapsed + LOOK_NS / 10 >= run->opts->window;
	return run->sampler.elapsed >= FRAME_NS && (run->updated || run->opts->src->rounded);
}

static int sample_live(const struct psiscope_snapshot *snap, void *arg)
{
	struct run *run = arg;
	struct sampler *sampler = &run->sampler;
	/* In a crowd, a cgroup is followed only from the frame that shows its tasks' stalls. */
	bool searching = sampler->collector.crowd && sampler->collector.stalls &&
			 sampler->samples > 1;

	run->updated |= run->snap && snap->last_update != run->snap->last_update;
	copy_snapshot(&run->snap, snap);
	if (is_last(run) && sampler_frame(sampler, true))
		return -1;
	if (is_last(run))
		return 1;
	if (collect_look(&sampler->collector))
		return -1;
	if (sampler->elapsed - run->framed < FRAME_NS && !searching)
		return 0;
	run->framed = sampler->elapsed;
	return sampler_frame(sampler, false);
}

/* An audit of very many cgroups would take longer than the window. */
static int audit(struct run *run)
{
	if (run->sampler.collector.crowd)
		return 0;
	return checker_check(&run->checker, run->snap->now);
}

static int watch_live(struct run *run)
{
	struct sampler *sampler = &run->sampler;
	struct source *src = sampler->src;
	const struct psiscope_snapshot *snap;

	if (sampler->collector.crowd)
		sampler->events.event = NULL;
	else
		sampler_watch(sampler);
	sampler->sample = sample_live;
	sampler->duration = LONGEST_NS;
	if (run->opts->window)
		sampler->duration = run->opts->window;

	/* Audit before as well: a stale trigger does not stay so for long. */
	if (src->ops->snapshot(src, run->opts->group.id, &snap))
		return -1;
	copy_snapshot(&run->snap, snap);
	if (audit(run) || sampler_frame(sampler, true) || sampler_run(sampler))
		return -1;
	/* It was removed before its first frame was over. */
	if (src->removed && run->summary.instant)
		return -1;
	/* One more frame tells of the OOM kill that may have ended it. */
	if (src->removed)
		return sampler_frame(sampler, false);
	return 0;
}

static int sample_saved(const struct psiscope_snapshot *snap, void *arg)
{
	struct run *run = arg;

	/* Where the cgroup is gone, the snapshot has nothing but its time. */
	if (!run->snap || snap->states || !run->opts->src->every_frame)
		copy_snapshot(&run->snap, snap);
	return sampler_frame(&run->sampler, false);
}

/* Keep the last --duration, to a tenth of it or a second; or else the last one to two seconds. */
static int mark_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct run *run = arg;
	u64 window = FRAME_NS, step = FRAME_NS;

	if (run->opts->window) {
		window = run->opts->window;
		step = MIN(window / 10, FRAME_NS);
	}
	if (!run->nr_marks || snap->now - run->marks[run->nr_marks - 1] >= step)
		*APPEND(run->marks, run->nr_marks) = snap->now;
	while (run->nr_marks > 1 && snap->now - run->marks[1] >= window)
		memmove(run->marks, run->marks + 1, --run->nr_marks * sizeof(*run->marks));
	return 0;
}

/* Where the window begins is known only once the recording has ended, so go back for it. */
static int find_last_window(struct run *run, struct explanation *ex)
{
	struct sampler search = options_sampler(run->opts, 0, run);

	if (!run->opts->at)
		search.duration = U64_MAX;
	search.sample = mark_sample;
	search.events = run->sampler.events;
	if (options_run(run->opts, &search))
		return -1;
	if (!run->opts->at)
		ex->recorded = search.elapsed;
	run->sampler.from = run->marks[0];
	/* Unless a time is given, the frame in which the cgroup went follows its last sample. */
	run->sampler.end = search.first + search.elapsed;
	if (!run->opts->at && search.src->ops->frame)
		run->sampler.end += search.src->interval * 3 / 2;
	run->sampler.events.event = NULL;
	run->summary.counters_only = !run->opts->window;
	if (search.src->ops->rewind(search.src, run->marks[0]) < 0)
		return -1;
	return 0;
}

static int watch_saved(struct run *run, struct explanation *ex)
{
	const struct options *opts = run->opts;

	if (opts->window && opts->src->kind == SOURCE_INSTANT)
		return fail("%s is of one instant, and has no --duration", *opts->from);
	if (opts->src->kind == SOURCE_REPLAY && !opts->span.end && find_last_window(run, ex))
		return -1;
	opts->src->every_frame = opts->src->ops->frame;
	run->sampler.sample = sample_saved;
	run->sampler.duration = U64_MAX;
	if (sampler_run(&run->sampler))
		return -1;
	if (opts->span.end)
		options_cover_damage(opts, &run->sampler.coverage);
	return 0;
}

static void add_lacks(struct explanation *ex, const struct run *run)
{
	const struct collector *collector = &run->sampler.collector;

	if (run->opts->no_stalls)
		ADD_FACT(&ex->lacks, LACK_STALLS, TEXT(run->opts->no_stalls));
	if (ex->recorded > ex->elapsed)
		ADD_FACT(&ex->lacks, LACK_EARLIER_TIME, PERCENT(ratio(ex->elapsed, ex->recorded)),
			 TIME(ex->recorded));
	else if (run->opts->span.end && ex->elapsed > NSEC_PER_MINUTE)
		ADD_PLAIN_FACT(&ex->lacks, LACK_SHORT_STALLS);
	if (collector->unread_tasks)
		ADD_PLAIN_FACT(&ex->lacks, LACK_THREADS);
	if (collector->crowd)
		ADD_FACT(&ex->lacks, LACK_CGROUPS, COUNT(collector->crowd),
			 COUNT(collector->frame.nr_tracks));
}

static int watch(struct run *run, struct explanation *ex)
{
	int err;

	if (run->opts->src->kind == SOURCE_LIVE)
		err = watch_live(run);
	else
		err = watch_saved(run, ex);
	events_end(&run->event_search, &run->events);
	timeline_arrange(&run->events, NULL);
	return err;
}

static int answer(struct run *run, struct explanation *ex)
{
	const struct options *opts = run->opts;
	struct origin origin;
	const struct explained all = { &origin, ex, &run->checker.findings, &run->events,
				       opts->verbose };

	if (watch(run, ex))
		return -1;
	if (!run->summary.top)
		return fail("it takes two samples of cgroup %s in a row to explain it", opts->group.path);
	if ((run->summary.gap && options_enabled(opts, run->snap)) || audit(run))
		return -1;

	explain_summary(ex, &run->summary);
	events_advise(ex, &run->events);
	add_lacks(ex, run);
	origin = options_origin(opts, &run->sampler);
	if (origin.live)
		origin.began = run->sampler.first;
	if (opts->format == FORMAT_JSON)
		explain_json(&all);
	else
		explain_text(&all, run->snap);
	/* Closing the source takes the kernel some grace periods. */
	fflush(stdout);
	if (opts->output)
		return spool_start(&run->recorder.spool, false);
	return 0;
}

int explain_main(struct options *opts)
{
	struct run run = {
		.opts = opts, .summary.waits = ALL_WAITS, .event_search.chosen = &opts->group
	};
	struct explanation ex = {};
	int err;

	if (opts->output && (opts->src->kind != SOURCE_LIVE || !strcmp(opts->output, "-")))
		return fail("--output saves what explain sees of a running kernel, in a file");
	if (options_enabled(opts, NULL))
		return -1;
	if (opts->output && (options_output(opts, &run.recorder.writer.out) ||
			     flight_recorder_open(&run.recorder, 0, NULL, false)))
		return -1;
	run.sampler = options_sampler(opts, LOOK_NS, &run);
	run.sampler.frame = add_frame;
	options_checker(opts, &run.checker, &run.sampler);
	sampler_open(&run.sampler, &(struct plan){ .scope = SCOPE_STALLED,
						   .stalls = opts->stalls,
						   .named_stalls = NAMED_STALLS });
	err = answer(&run, &ex);

	if (opts->output && flight_recorder_close(&run.recorder))
		err = -1;
	explanation_free(&ex);
	timeline_free(&run.events);
	summary_clear(&run.summary);
	checker_free(&run.checker);
	sampler_close(&run.sampler);
	free(run.marks);
	free(run.snap);
	return err;
}
