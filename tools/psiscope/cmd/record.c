// SPDX-License-Identifier: GPL-2.0
/* psiscope record: one group's samples; or with --all, the frames of every cgroup. */
#include <signal.h>
#include <sys/stat.h>

#include "record_reports.h"
#include "store/recorder.h"

#define GROUP_INTERVAL	(100 * NSEC_PER_MSEC)

/*
 * @spool is that of the recorder in use, and @skipped counts the
 * samples that it had no room for.
 */
struct run {
	struct sampler sampler;
	struct group_recorder group;
	struct flight_recorder flight;
	struct reports reports;
	struct spool *spool;
	u64 skipped;
};

static int start_writing(void *arg)
{
	struct run *run = arg;

	if (spool_start(run->spool, run->sampler.src->kind == SOURCE_LIVE))
		return -1;
	return reports_start(&run->reports);
}

/* A sample that is skipped leaves a hole, whose stall time the next one has. */
static int take_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct run *run = arg;

	if (!run->sampler.stopping && spool_full(run->spool)) {
		run->skipped++;
		return 0;
	}
	if (run->sampler.frame)
		return sampler_frame(&run->sampler, false);
	return group_recorder_add(&run->group, snap);
}

static int add_frame(const struct frame *frame, const struct track *top, void *arg)
{
	struct run *run = arg;

	if (flight_recorder_add(&run->flight, &run->sampler.collector.frame))
		return -1;
	reports_add(&run->reports, frame, top);
	return 0;
}

static int conclude(const struct run *run, u64 written, u64 lost)
{
	if (lost)
		notice("%llu sample%s could not be kept, as the disk took none for too long", lost,
		       plural(lost));
	notice("recorded %llu sample%s over %s", written, plural(written),
	       long_duration(run->sampler.elapsed).s);
	return sampler_verdict(&run->sampler);
}

static int record_all(struct run *run, const struct options *opts)
{
	const struct origin origin = options_origin(opts, NULL);
	const struct writer *writer = &run->flight.writer;
	const char *continued = opts->group.path;
	int err;

	if (!origin.live)
		return fail("--all and --max-size record a running kernel, which %s is not", *opts->from);
	if (opts->force)
		continued = NULL;
	if (sampler_follow_path(&run->sampler) || options_output(opts, &run->flight.writer.out) ||
	    flight_recorder_open(&run->flight, opts->max_size, continued, opts->shrink))
		return -1;
	if (reports_open(&run->reports, opts)) {
		flight_recorder_close(&run->flight);
		return -1;
	}
	origin_notice(&origin);
	run->spool = &run->flight.spool;
	run->sampler.frame = add_frame;
	sampler_open(&run->sampler, &(struct plan){ .scope = SCOPE_ALL,
						    .top = opts->group.path,
						    .stalls = opts->stalls,
						    .start = flight_recorder_start(&run->flight) });
	if (opts->no_stalls)
		notice("recording without the tasks' stalls: %s", opts->no_stalls);

	err = sampler_run(&run->sampler);
	if (flight_recorder_close(&run->flight))
		err = -1;
	reports_close(&run->reports, &run->sampler.collector.frame);
	sampler_close(&run->sampler);
	if (err)
		return -1;
	if (!writer->written)
		return fail("cannot write %s: its disk has no room for a sample", opts->output);
	return conclude(run, writer->written, run->skipped + writer->frames - writer->written);
}

/* Before a file is replaced with a copy of a recording, see that the recording can be read. */
static int check_input(const struct options *opts)
{
	struct source *src = opts->src;
	struct stat st;
	int more;

	if (src->kind != SOURCE_REPLAY || opts->duration != U64_MAX || stat(*opts->from, &st) ||
	    !S_ISREG(st.st_mode))
		return 0;
	do {
		more = src->ops->next(src);
	} while (more > 0);
	if (more < 0 || src->ops->rewind(src, 0) < 0)
		return -1;
	return 0;
}

static int record_group(struct run *run, const struct options *opts)
{
	const struct origin origin = options_origin(opts, NULL);
	int err;

	if (origin.flight)
		return fail("a recording of all cgroups cannot be recorded again; copy its file");
	if (options_enabled(opts, NULL) || options_output(opts, &run->group.out))
		return -1;
	if (run->group.out.size && check_input(opts)) {
		output_abandon(&run->group.out);
		return -1;
	}
	origin_notice(&origin);
	if (sampler_watch(&run->sampler) && origin.live && !origin.nr_better)
		notice("recording samples but no events: %s", failure());
	if (origin.live)
		opts->src->interval = run->sampler.interval;
	run->spool = &run->group.spool;
	run->sampler.events = (struct events){ .line = group_recorder_event, .arg = &run->group };

	err = group_recorder_open(&run->group, opts->src, &opts->group);
	if (!err)
		err = sampler_run(&run->sampler);
	/* A module that fails leaves a whole recording; a cut input does not. */
	if (!(err && opts->from) && !opts->src->cut && group_recorder_end(&run->group))
		err = -1;
	if (group_recorder_close(&run->group) || err)
		return -1;
	return conclude(run, run->group.written, run->skipped);
}

/* So that the write fails instead. Unlike SIG_IGN, a command does not inherit it. */
static void survive(int sig)
{
}

int record_main(struct options *opts)
{
	bool all = opts->all || opts->max_size;
	struct run run = {};

	if (!opts->output)
		return fail("record needs --output FILE, or '--output -' for standard output");
	if (opts->metrics && !all)
		return fail("--metrics goes with --all");
	signal(SIGXFSZ, survive);
	signal(SIGPIPE, survive);
	if (all)
		run.sampler = options_sampler(opts, NSEC_PER_SEC, &run);
	else
		run.sampler = options_sampler(opts, GROUP_INTERVAL, &run);
	run.sampler.sample = take_sample;
	run.sampler.started = start_writing;
	run.sampler.urgent = true;
	if (all)
		return record_all(&run, opts);
	return record_group(&run, opts);
}
