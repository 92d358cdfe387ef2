// SPDX-License-Identifier: GPL-2.0
#include <linux/poll.h>

#include "../watch/events.h"
#include "../watch/probe.h"
#include "files.h"

static int events_open(struct psiscope_reader *reader)
{
	struct psiscope_event_log *seen = reader->state;

	seen->latest = psiscope_events_latest();
	return 0;
}

static int events_next(struct psiscope_reader *reader)
{
	struct psiscope_text *text = &reader->text;
	struct psiscope_event_log *seen = reader->state;
	u64 overwritten, seq;

	psiscope_events_copy(seen);
	overwritten = seen->latest - min_t(u64, seen->latest, PSISCOPE_EVENT_RING);

	psiscope_put(text, "counters");
	psiscope_pair_u64(text, "watching", psiscope_probe_attached());
	psiscope_pair_u64(text, "aggregations", seen->counters.aggregations);
	psiscope_pair_u64(text, "missed", psiscope_probe_missed());
	psiscope_pair_u64(text, "underflows", seen->counters.underflows);
	psiscope_pair_u64(text, "would_clamp", seen->counters.would_clamp);
	psiscope_pair_u64(text, "discarded_ns", seen->counters.discarded_ns);
	psiscope_pair_u64(text, "overwritten", overwritten);
	psiscope_put_char(text, '\n');

	for (seq = overwritten + 1; seq <= seen->latest; seq++)
		psiscope_format_event(text, &seen->ring[seq % PSISCOPE_EVENT_RING]);
	return 0;
}

static __poll_t events_poll(struct psiscope_reader *reader, struct file *file,
			    struct poll_table_struct *wait)
{
	const struct psiscope_event_log *seen = reader->state;

	psiscope_events_poll_wait(file, wait);
	if (seen->latest != psiscope_events_latest())
		return EPOLLIN | EPOLLRDNORM | EPOLLPRI;
	/* A shell's read builtin polls before each byte, and before the end. */
	return READ_ONCE(reader->drained) ? 0 : EPOLLIN | EPOLLRDNORM;
}

static size_t events_size(u32 nr_cpus)
{
	return (1 + PSISCOPE_EVENT_RING) * PSISCOPE_LINE_MAX;
}

const struct psiscope_view psiscope_events_view = {
	.name		= "events",
	.needs		= PSISCOPE_HAS_WATCH,
	.state_size	= sizeof(struct psiscope_event_log),
	.record_size	= events_size,
	.next		= events_next,
	.open		= events_open,
	.poll		= events_poll,
};
