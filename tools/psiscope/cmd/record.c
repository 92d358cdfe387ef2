// SPDX-License-Identifier: GPL-2.0
/* psiscope record: each record goes to the file whole, and at once. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd.h"
#include "core/binary.h"
#include "core/names.h"
#include "provenance.h"
#include "sampler.h"
#include "source/reading.h"
#include "source/recording.h"
#include "util/units.h"
#include "util/util.h"

#define DEFAULT_INTERVAL	(100 * NSEC_PER_MSEC)

/**
 * struct recorder - a recording under way
 * @opts: the options
 * @fd: the file
 * @broken: whether a write has failed, after which nothing may be added
 * @samples: the samples that are whole in it
 * @record: a header, then room for a payload
 * @room: the size of that room
 */
struct recorder {
	const struct options *opts;
	int fd;
	bool broken;
	u64 samples;
	struct record_header *record;
	size_t room;
};

static int put(struct recorder *r, const void *data, size_t len)
{
	if (!write_all(r->fd, data, len))
		return 0;
	r->broken = true;
	return fail("cannot write %s: %m; it is cut short after %llu whole sample%s",
		    r->opts->output, r->samples, plural(r->samples));
}

static void *payload(struct recorder *r, size_t len)
{
	if (!r->record || len > r->room) {
		r->record = xrealloc(r->record, sizeof(*r->record) + len);
		r->room = len;
	}
	return r->record + 1;
}

/* Write the first @len bytes of payload(). */
static int commit(struct recorder *r, enum record_type type, size_t len)
{
	struct record_header *header = (struct record_header *)payload(r, len) - 1;

	header->type = cpu_to_le32(type);
	header->length = cpu_to_le32(len);
	header->payload_crc = record_crc(header + 1, len);
	header->header_crc = record_header_crc(header);
	return put(r, header, sizeof(*header) + len);
}

static int record_line(char *text, void *r)
{
	size_t len = strlen(text);

	memcpy(payload(r, len + 1), text, len + 1);
	return commit(r, RECORD_LINE, len);
}

static int record_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct recorder *r = arg;
	bool rounded = r->opts->src->rounded;
	size_t len = rounded ? sizeof(struct packed_reading) : psiscope_binary_size(snap->nr_cpus);

	if (rounded)
		reading_pack(payload(r, len), snap);
	else
		psiscope_binary_write(payload(r, len), snap);
	if (commit(r, rounded ? RECORD_READING : RECORD_SNAPSHOT, len))
		return -1;
	r->samples++;
	return 0;
}

static int record_head(struct recorder *r)
{
	const struct psiscope_group *group = &r->opts->group;
	const struct source *src = r->opts->src;
	const struct recording_header header = {
		RECORDING_MAGIC, cpu_to_le32(src->rounded ? RECORDING_ROUNDED : RECORDING_VERSION)
	};
	size_t size = PSISCOPE_LINE_MAX + 4 * strlen(group->path);
	struct psiscope_text text = { payload(r, size), size, 0 };

	psiscope_put(&text, "recording");
	psiscope_pair_string(&text, "release", src->release);
	psiscope_pair_u64(&text, "watched", src->watched);
	psiscope_pair_string(&text, "psi_bug", psiscope_answer_names[src->psi_bug]);
	psiscope_pair_string(&text, "irq_accounting", psiscope_answer_names[src->irq_accounting]);
	if (source_origin(src) != VIA_RECORDING)
		psiscope_pair_string(&text, "via", source_via_names[source_origin(src)]);
	if (put(r, &header, sizeof(header)) || commit(r, RECORD_LINE, text.len))
		return -1;

	text.len = 0;
	psiscope_put(&text, "group");
	psiscope_pair_u64(&text, "id", group->id);
	psiscope_pair_string(&text, "path", group->path);
	if (group->parent)
		psiscope_pair_u64(&text, "parent", group->parent);
	return commit(r, RECORD_LINE, text.len);
}

/* So that the write fails instead. Unlike SIG_IGN, a command does not inherit it. */
static void survive(int sig)
{
}

static int record(struct recorder *r, struct sampler *sampler)
{
	const struct options *opts = r->opts;
	int err;

	provenance_notice(opts);
	if (sampler_watch(opts) && opts->src->kind == SOURCE_LIVE && !provenance_nr_better(opts))
		notice("recording samples but no events: %s", failure());
	if (record_head(r))
		return -1;

	/* A module that fails leaves a whole recording; a cut input does not. */
	err = sampler_run(sampler, opts);
	if (!err && opts->src->removed)
		err = record_line((char []){ RECORDING_REMOVED }, r);
	if (r->broken || (err && opts->from) || opts->src->cut)
		return err;
	return commit(r, RECORD_END, 0) ? -1 : err;
}

int record_main(struct options *opts)
{
	struct recorder r = { .opts = opts };
	struct sampler sampler = {
		.interval = options_interval(opts, DEFAULT_INTERVAL),
		.duration = opts->duration,
		.sample = record_sample,
		.events.line = record_line,
		.arg = &r,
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
	if (options_enabled(opts, NULL))
		return -1;
	r.fd = options_create(opts);
	if (r.fd < 0)
		return -1;

	err = record(&r, &sampler);
	free(r.record);
	if (close(r.fd) && !err)
		err = fail("cannot write %s: %m", opts->output);
	if (err)
		return -1;
	notice("recorded %llu sample%s over %s", r.samples, plural(r.samples),
	       duration(sampler.elapsed).s);
	return sampler_verdict(&sampler, opts);
}
