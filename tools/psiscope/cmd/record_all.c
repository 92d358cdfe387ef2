// SPDX-License-Identifier: GPL-2.0
/* psiscope record --all: the flight recorder. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd.h"
#include "gather.h"
#include "provenance.h"
#include "sampler.h"
#include "source/cgroup.h"
#include "source/flight/writer.h"
#include "util/calendar.h"
#include "util/util.h"

struct recorder {
	struct gatherer gatherer;
	struct writer writer;
	struct sampler sampler;
};

static int record_frame(const struct psiscope_snapshot *snap, void *arg)
{
	struct recorder *r = arg;
	const struct frame *frame;

	if (gather(&r->gatherer, snap, &frame))
		return -1;
	/* The pace of the pressure files counts from the last of them that was read. */
	r->sampler.taken = monotonic_ns();
	return frame ? writer_add(&r->writer, &r->gatherer.frame) : 0;
}

static int open_output(struct writer *writer, const struct options *opts)
{
	bool resumes = opts->max_size && !opts->force && !access(opts->output, F_OK);

	writer->name = opts->output;
	writer->limit = opts->max_size;
	writer->fd = resumes ? open(opts->output, O_WRONLY | O_CLOEXEC | O_NONBLOCK) :
			       options_create(opts);
	if (writer->fd < 0)
		return resumes ? fail("cannot write %s: %m", opts->output) : -1;
	return resumes ? writer_resume(writer, opts->group.path) : writer_begin(writer);
}

/* Across a gap only the time of day says how long it was, and that may have been set back. */
static u64 time_after(const struct ring_record *last)
{
	u64 wall = wall_ns();

	return last->now + (wall > last->wall ? wall - last->wall : NSEC_PER_SEC);
}

/* The top group sets the pace, since the chosen one may come and go. */
static int record(struct recorder *r, const struct options *opts)
{
	struct options whole = *opts;
	int err;

	if (cgroup_find(opts->src, NULL, &whole.group))
		return -1;
	provenance_notice(opts);
	gatherer_open(&r->gatherer, opts->src, opts->group.path);
	if (r->gatherer.no_stalls)
		notice("recording without the tasks' stalls: %s", r->gatherer.no_stalls);
	if (r->writer.last.serial)
		r->gatherer.frame.now = time_after(&r->writer.last);
	err = sampler_run(&r->sampler, &whole);
	gatherer_close(&r->gatherer);
	free((char *)whole.group.path);
	return err;
}

int record_all(const struct options *opts)
{
	struct recorder r = {
		.sampler = {
			.interval = options_interval(opts, NSEC_PER_SEC),
			.duration = opts->duration,
			.sample = record_frame,
			.arg = &r,
		},
	};
	int err;

	if (opts->src->kind != SOURCE_LIVE)
		return fail("--all and --max-size record a running kernel, which %s is not",
			    *opts->from);
	if (opts->max_size && !strcmp(opts->output, "-"))
		return fail("--max-size needs a file, not standard output");
	err = open_output(&r.writer, opts) ?: record(&r, opts);
	if (writer_close(&r.writer) || err)
		return -1;
	notice("recorded %llu sample%s over %s", r.sampler.samples, plural(r.sampler.samples),
	       long_duration(r.sampler.elapsed).s);
	return sampler_verdict(&r.sampler, opts);
}
