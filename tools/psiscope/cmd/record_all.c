// SPDX-License-Identifier: GPL-2.0
/* psiscope record --all: the flight recorder. */
#include <stdlib.h>

#include "cmd.h"
#include "gather.h"
#include "provenance.h"
#include "sampler.h"
#include "source/cgroup.h"
#include "source/flight/writer.h"
#include "util/calendar.h"
#include "util/spool.h"
#include "util/util.h"

/**
 * struct recorder - a recording under way
 * @sampler: its samples
 * @gatherer: their frames
 * @encoded: the latest frame, as bytes
 * @spool: the frames that wait for the disk, each after its struct instant
 * @writer: the file. Once @spool has started, only its thread uses this.
 * @skipped: the samples for which @spool had no room
 */
struct recorder {
	struct sampler sampler;
	struct gatherer gatherer;
	struct bytes encoded;
	struct spool spool;
	struct writer writer;
	u64 skipped;
};

static int write_frame(void *data, size_t len, void *writer)
{
	struct instant time;
	struct bytes frame = { .data = (u8 *)data + sizeof(time), .len = len - sizeof(time) };

	memcpy(&time, data, sizeof(time));
	return writer_add(writer, time, &frame);
}

/* A sample that is not gathered leaves a hole, whose stall time the next frame has. */
static int record_frame(const struct psiscope_snapshot *snap, void *arg)
{
	struct recorder *r = arg;
	bool first = r->sampler.samples == 1;
	const struct frame *frame;
	struct instant time;

	if (!r->sampler.stopping && spool_full(&r->spool)) {
		r->skipped++;
		return 0;
	}
	if (gather(&r->gatherer, snap, &frame))
		return -1;
	/* The pace of the pressure files counts from the last of them that was read. */
	r->sampler.taken = monotonic_ns();
	if (!frame)
		return 0;

	frame_encode(&r->encoded, &r->gatherer.frame, first);
	if (first && writer_check(&r->writer, &r->encoded, frame->nr_tracks))
		return -1;
	time = frame_end(frame);
	return spool_add(&r->spool, &time, sizeof(time), r->encoded.data, r->encoded.len);
}

static int start_writing(void *recorder)
{
	return spool_start(&((struct recorder *)recorder)->spool, true);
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

	if (writer_open(&r->writer, opts->max_size))
		return -1;
	if (r->writer.out.size && !opts->force &&
	    writer_resume(&r->writer, opts->group.path, opts->shrink))
		return -1;
	if (cgroup_find(opts->src, NULL, &whole.group))
		return -1;
	provenance_notice(opts);
	gatherer_open(&r->gatherer, opts->src, opts->group.path);
	if (r->gatherer.no_stalls)
		notice("recording without the tasks' stalls: %s", r->gatherer.no_stalls);
	if (r->writer.last.serial)
		r->gatherer.frame.now = time_after(&r->writer.last);

	spool_init(&r->spool, write_frame, &r->writer);
	err = sampler_run(&r->sampler, &whole);
	if (spool_end(&r->spool))
		err = -1;
	gatherer_close(&r->gatherer);
	free(r->encoded.data);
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
			.started = start_writing,
			.arg = &r,
			.urgent = true,
		},
	};
	int err;

	if (opts->src->kind != SOURCE_LIVE)
		return fail("--all and --max-size record a running kernel, which %s is not",
			    *opts->from);
	if (options_output(opts, &r.writer.out))
		return -1;
	err = record(&r, opts);
	if (writer_close(&r.writer) || err)
		return -1;
	if (!r.writer.written)
		return fail("cannot write %s: its disk has no room for a sample", opts->output);
	record_summary(r.writer.written, r.skipped + r.writer.frames - r.writer.written,
		       r.sampler.elapsed);
	return sampler_verdict(&r.sampler, opts);
}
