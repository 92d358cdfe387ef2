// SPDX-License-Identifier: GPL-2.0
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "record_reports.h"

#define JOURNAL_SOCKET	"/run/systemd/journal/socket"
/* The reports come this far apart; at the start, half as far as the run has lasted. */
#define REPORT_NS	(5ULL * NSEC_PER_SEC)
/* The journal hears of an incident when that ends, or has lasted this long. */
#define RIPE_NS		(10ULL * NSEC_PER_SEC)

/* The recording has been opened, and so exists. */
static bool is_recording(const struct options *opts)
{
	struct stat metrics, recording;

	return !stat(opts->metrics, &metrics) && !stat(opts->output, &recording) &&
	       metrics.st_dev == recording.st_dev && metrics.st_ino == recording.st_ino;
}

int reports_open(struct reports *r, const struct options *opts)
{
	r->search = (struct timeline_search){
		.threshold = USUAL_THRESHOLD, .ripe_after = RIPE_NS, .events.chosen = &opts->group
	};
	if (opts->metrics && is_recording(opts))
		return fail("--metrics and --output name the same file, %s", opts->metrics);
	if (opts->metrics && textfile_open(&r->file, opts->metrics, METRICS_BEGINNING))
		return -1;
	if (opts->metrics)
		r->search.metrics = &r->metrics;

	/* A guest's incidents are not this machine's. */
	r->journal = -1;
	if (!opts->from && !access(JOURNAL_SOCKET, F_OK))
		r->journal = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	return 0;
}

int reports_start(struct reports *r)
{
	if (!r->search.metrics)
		return 0;
	return spool_start(&r->file.spool, true);
}

/* sd_journal_sendv() would wait while journald stalls. Here the entry is counted as untold. */
static bool send_entry(const struct entry *entry, u64 suppressed, void *reports)
{
	static const struct sockaddr_un address = { AF_UNIX, JOURNAL_SOCKET };
	const struct reports *r = reports;
	struct string fields;
	ssize_t sent;

	string_open(&fields);
	journal_fields(fields.file, entry, suppressed);
	string_close(&fields);
	sent = sendto(r->journal, fields.text, fields.len, 0, (const struct sockaddr *)&address,
		      sizeof(address));
	free(fields.text);
	return sent >= 0;
}

static void write_metrics(struct reports *r)
{
	struct string text;

	string_open(&text);
	metrics_print(text.file, &r->metrics);
	string_close(&text);
	textfile_replace(&r->file, text.text, text.len);
	free(text.text);
}

static void tell_news(struct reports *r, u64 now)
{
	if (r->journal >= 0) {
		news_choose(&r->news, &r->search.timeline, now, send_entry, r);
		return;
	}
	timeline_free(&r->search.timeline);
	r->search.timeline = (struct timeline){};
}

void reports_add(struct reports *r, const struct frame *frame, const struct track *top)
{
	if (!r->search.metrics && r->journal < 0)
		return;
	if (!r->began)
		r->began = frame->now;
	timeline_add(&r->search, frame, top);
	if (frame->now + frame->elapsed / 2 < r->due)
		return;

	r->due = frame->now + MIN(MAX((frame->now - r->began) / 2, NSEC_PER_SEC), REPORT_NS);
	timeline_catch_up(&r->search, frame);
	tell_news(r, frame->now);
	/* While the disk holds one version up, later ones would only go stale behind it. */
	if (r->search.metrics && spool_is_empty(&r->file.spool))
		write_metrics(r);
}

void reports_close(struct reports *r, const struct frame *frame)
{
	if (r->began)
		timeline_catch_up(&r->search, frame);
	timeline_end(&r->search);
	tell_news(r, frame->now);
	if (r->search.metrics && r->began)
		write_metrics(r);
	if (r->search.metrics)
		textfile_close(&r->file);
	if (r->journal >= 0)
		close(r->journal);
	timeline_free(&r->search.timeline);
	timeline_free(&r->news.told);
	metrics_free(&r->metrics);
}
