// SPDX-License-Identifier: GPL-2.0
/* psiscope record: one group's samples, each of which goes to the file whole. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cmd.h"
#include "core/binary.h"
#include "core/names.h"
#include "provenance.h"
#include "sampler.h"
#include "source/reading.h"
#include "source/recording.h"
#include "util/spool.h"
#include "util/units.h"
#include "util/util.h"

#define DEFAULT_INTERVAL	(100 * NSEC_PER_MSEC)

/* The "recording" and "group" lines, and the one that says "removed", need room too. */
#define EVENT_LINES_MAX		(RECORDING_LINES_MAX - 3)

/**
 * struct recorder - a recording under way
 * @opts: the options
 * @sampler: its samples
 * @payload: room for that of a record
 * @lines: the lines of events since the latest sample
 * @skipped: the samples for which @spool had no room
 * @spool: the records that wait for the disk
 * @out: the file. Once @spool has started, only its thread uses this and @written.
 * @written: the samples that are whole in it
 */
struct recorder {
	const struct options *opts;
	struct sampler sampler;
	void *payload;
	size_t lines;
	u64 skipped;
	struct spool spool;
	struct output out;
	u64 written;
};

static int put(struct recorder *r, const void *data, size_t len)
{
	if (!write_all(r->out.fd, data, len))
		return 0;
	return fail("cannot write %s: %m; it is cut short after %llu whole sample%s", r->out.name,
		    r->written, plural(r->written));
}

static int write_record(void *data, size_t len, void *arg)
{
	struct recorder *r = arg;
	u32 version = r->opts->src->rounded ? RECORDING_ROUNDED : RECORDING_VERSION;
	const struct recording_header header = { RECORDING_MAGIC, cpu_to_le32(version) };
	u32 type = le32_to_cpu(((struct record_header *)data)->type);

	if (!r->out.cleared && (output_clear(&r->out) || put(r, &header, sizeof(header))))
		return -1;
	if (put(r, data, len))
		return -1;
	if (type != RECORD_SNAPSHOT && type != RECORD_READING)
		return 0;
	return r->written++ ? 0 : output_sync_name(&r->out);
}

static int commit(struct recorder *r, enum record_type type, const void *payload, size_t len)
{
	struct record_header header = {
		.type = cpu_to_le32(type),
		.length = cpu_to_le32(len),
		.payload_crc = record_crc(payload, len),
	};

	header.header_crc = record_header_crc(&header);
	return spool_add(&r->spool, &header, sizeof(header), payload, len);
}

/* The counters in a later line tell of the events that a full spool has cost. */
static int record_event(char *text, void *arg)
{
	struct recorder *r = arg;

	if (r->lines == EVENT_LINES_MAX && r->opts->src->kind != SOURCE_LIVE)
		return fail("a recording holds at most %d events for one sample", EVENT_LINES_MAX);
	if (r->lines == EVENT_LINES_MAX || spool_full(&r->spool))
		return 0;
	r->lines++;
	return commit(r, RECORD_LINE, text, strlen(text));
}

static int record_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct recorder *r = arg;
	bool rounded = r->opts->src->rounded;
	size_t len = rounded ? sizeof(struct packed_reading) : psiscope_binary_size(snap->nr_cpus);

	if (!r->sampler.stopping && spool_full(&r->spool)) {
		r->skipped++;
		return 0;
	}
	r->lines = 0;
	r->payload = xrealloc(r->payload, len);
	if (rounded)
		reading_pack(r->payload, snap);
	else
		psiscope_binary_write(r->payload, snap);
	return commit(r, rounded ? RECORD_READING : RECORD_SNAPSHOT, r->payload, len);
}

static int start_writing(void *arg)
{
	struct recorder *r = arg;

	return spool_start(&r->spool, r->opts->src->kind == SOURCE_LIVE);
}

static int record_head(struct recorder *r)
{
	const struct psiscope_group *group = &r->opts->group;
	const struct source *src = r->opts->src;
	size_t size = PSISCOPE_LINE_MAX + 4 * strlen(group->path);
	struct psiscope_text text = { xzalloc(size), size, 0 };

	r->payload = text.data;
	psiscope_put(&text, "recording");
	psiscope_pair_string(&text, "release", src->release);
	psiscope_pair_u64(&text, "watched", src->watched);
	psiscope_pair_string(&text, "psi_bug", psiscope_answer_names[src->psi_bug]);
	psiscope_pair_string(&text, "irq_accounting", psiscope_answer_names[src->irq_accounting]);
	if (source_origin(src) != VIA_RECORDING)
		psiscope_pair_string(&text, "via", source_via_names[source_origin(src)]);
	if (src->interval)
		psiscope_pair_u64(&text, "interval_ns", src->interval);
	if (commit(r, RECORD_LINE, text.data, text.len))
		return -1;

	text.len = 0;
	psiscope_put(&text, "group");
	psiscope_pair_u64(&text, "id", group->id);
	psiscope_pair_string(&text, "path", group->path);
	if (group->parent)
		psiscope_pair_u64(&text, "parent", group->parent);
	return commit(r, RECORD_LINE, text.data, text.len);
}

/* So that the write fails instead. Unlike SIG_IGN, a command does not inherit it. */
static void survive(int sig)
{
}

/* Before a file is replaced with a copy of a recording, see that the recording can be read. */
static int check_input(const struct options *opts)
{
	struct source *src = opts->src;
	struct stat st;
	int more;

	if (src->kind != SOURCE_REPLAY || stat(*opts->from, &st) || !S_ISREG(st.st_mode))
		return 0;
	do {
		more = src->ops->next(src);
	} while (more > 0);
	return more < 0 || src->ops->rewind(src, 0) < 0 ? -1 : 0;
}

static int record(struct recorder *r)
{
	const struct options *opts = r->opts;
	struct source *src = opts->src;
	int err;

	if (r->out.size && opts->duration == U64_MAX && check_input(opts))
		return -1;
	provenance_notice(opts);
	if (sampler_watch(opts) && src->kind == SOURCE_LIVE && !provenance_nr_better(opts))
		notice("recording samples but no events: %s", failure());
	if (src->kind == SOURCE_LIVE)
		src->interval = r->sampler.interval;
	if (record_head(r))
		return -1;

	/* A module that fails leaves a whole recording; a cut input does not. */
	err = sampler_run(&r->sampler, opts);
	if (!err && src->removed)
		err = commit(r, RECORD_LINE, RECORDING_REMOVED, strlen(RECORDING_REMOVED));
	if ((err && opts->from) || src->cut)
		return err;
	return commit(r, RECORD_END, "", 0) ? -1 : err;
}

void record_summary(u64 samples, u64 lost, u64 elapsed)
{
	if (lost)
		notice("%llu sample%s could not be kept, as the disk took none for too long", lost,
		       plural(lost));
	notice("recorded %llu sample%s over %s", samples, plural(samples),
	       long_duration(elapsed).s);
}

int record_main(struct options *opts)
{
	struct recorder r = {
		.opts = opts,
		.sampler = {
			.interval = options_interval(opts, DEFAULT_INTERVAL),
			.duration = opts->duration,
			.sample = record_sample,
			.started = start_writing,
			.events.line = record_event,
			.arg = &r,
			.urgent = true,
		},
	};
	int err;

	if (!opts->output)
		return fail("record needs --output FILE, or '--output -' for standard output");
	signal(SIGXFSZ, survive);
	signal(SIGPIPE, survive);
	if (opts->all || opts->max_size)
		return record_all(opts);
	if (opts->src->ops->frame)
		return fail("a recording of all cgroups cannot be recorded again; copy its file");
	if (options_enabled(opts, NULL) || options_output(opts, &r.out))
		return -1;

	spool_init(&r.spool, write_record, &r);
	err = record(&r);
	if (spool_end(&r.spool))
		err = -1;
	free(r.payload);
	if (!r.written) {
		output_abandon(&r.out);
		return -1;
	}
	if (output_close(&r.out) || err)
		return -1;
	record_summary(r.written, r.skipped, r.sampler.elapsed);
	return sampler_verdict(&r.sampler, opts);
}
