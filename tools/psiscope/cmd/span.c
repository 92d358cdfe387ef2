// SPDX-License-Identifier: GPL-2.0
/*
 * A recording runs by a clock that only rises, while its time of day may be stepped.
 * So a time of day is looked for between each sample and the next.
 */
#include <stdlib.h>

#include "span.h"
#include "util/calendar.h"
#include "util/quantity.h"
#include "util/util.h"

struct sample {
	u64 now;
	u64 wall;
};

/**
 * struct bound - one end of a span
 * @option: its name
 * @text: what was typed, or NULL
 * @by_wall: whether @time is a time of day, or else by the recording's clock
 * @time: when it is
 * @sample: the time of the sample that was found for it, or 0
 */
struct bound {
	const char *option;
	const char *text;
	bool by_wall;
	u64 time;
	u64 sample;
};

/**
 * struct span - a search
 * @since: its beginning
 * @until: and its end
 * @first: the recording's first sample
 * @last: and its last, or while it is surveyed its latest
 * @earliest: the lowest time of day in it
 * @latest: and the highest
 */
struct span {
	struct bound since;
	struct bound until;
	struct sample first;
	struct sample last;
	u64 earliest;
	u64 latest;
};

struct word span_word(const struct source *src, u64 now, u64 wall)
{
	u64 offset = now - MIN(now, src->began);
	struct word word;

	if (wall)
		return local_time(wall, DATE_AND_TIME);
	snprintf(word.s, sizeof(word.s), "+%llu.%03llus", offset / NSEC_PER_SEC,
		 offset % NSEC_PER_SEC / NSEC_PER_MSEC);
	if (offset >= NSEC_PER_MINUTE)
		snprintf(word.s, sizeof(word.s), "+%.30s", long_duration(offset).s);
	return word;
}

static int survey(const struct options *opts, source_time_fn *fn, struct span *span)
{
	struct source *src = opts->src;
	const struct psiscope_snapshot *snap;
	int more;

	if (src->ops->survey)
		return src->ops->survey(src, fn, span);
	for (more = src->ops->rewind(src, 0); more > 0; more = src->ops->next(src)) {
		if (options_snapshot(opts, &snap))
			return -1;
		fn(snap->now, 0, false, span);
	}
	return more;
}

static void measure(u64 now, u64 wall, bool gap, void *arg)
{
	struct span *span = arg;

	if (!span->first.now) {
		span->first = (struct sample){ now, wall };
		span->earliest = wall;
	}
	span->last = (struct sample){ MAX(now, span->last.now), wall };
	span->earliest = MIN(span->earliest, wall);
	span->latest = MAX(span->latest, wall);
}

static int refuse_bound(const struct span *span, const struct bound *bound)
{
	struct word length = long_duration(span->last.now - span->first.now);

	if (!span->latest)
		return fail("--%s %s is outside the recording, which spans 0 to %s", bound->option,
			    bound->text, length.s);
	return fail("--%s %s is outside the recording, which spans %s to %s (%s)", bound->option,
		    bound->text, local_time(span->earliest, DATE_AND_TIME).s,
		    local_time(span->latest, DATE_AND_TIME).s, length.s);
}

/* "90", "+1h30m" from the start, "-10m" from the end. Returns 1 if it is none of these. */
static int take_offset(const struct span *span, struct bound *bound)
{
	const char *text = bound->text;
	u64 offset;

	if (!parse_duration(text + (*text == '+' || *text == '-'), NSEC_PER_SEC, &offset))
		return 1;
	if (offset > span->last.now - span->first.now)
		return refuse_bound(span, bound);
	bound->time = *text == '-' ? span->last.now - offset : span->first.now + offset;
	return 0;
}

/* A time of day alone is its last in the recording; or, to end a span, its first in that. */
static int take_moment(const struct span *span, struct bound *bound)
{
	bool ends = bound == &span->until, follows = ends && span->since.by_wall;
	u64 base = follows ? span->since.time : span->last.wall;
	struct moment moment;

	if (!parse_moment(bound->text, base, 0, &moment))
		return fail("--%s takes a time such as 03:12, '2026-03-01 03:12:05', 90s or -10m, not '%s'",
			    bound->option, bound->text);
	if (!span->latest)
		return fail("the recording has no time of day, and spans 0 to %s; give --%s an offset",
			    long_duration(span->last.now - span->first.now).s, bound->option);
	if (!moment.dated && (follows ? moment.wall + moment.grain <= base : moment.wall > base))
		parse_moment(bound->text, base, follows ? 1 : -1, &moment);

	if (moment.wall > span->latest || moment.wall + moment.grain <= span->earliest)
		return refuse_bound(span, bound);
	bound->by_wall = true;
	bound->time = ends && moment.grain == NSEC_PER_DAY ? moment.wall + moment.grain :
							     moment.wall;
	bound->time = MIN(MAX(bound->time, span->earliest), span->latest);
	return 0;
}

static int take_bound(const struct span *span, struct bound *bound)
{
	int err = bound->text ? take_offset(span, bound) : 0;

	return err > 0 ? take_moment(span, bound) : err;
}

static u64 clock_of(const struct bound *bound, struct sample sample)
{
	return bound->by_wall ? sample.wall : sample.now;
}

static void find_samples(u64 now, u64 wall, bool gap, void *arg)
{
	struct span *span = arg;
	struct bound *since = &span->since, *until = &span->until;
	struct sample before = span->last, after = { now, wall };

	if (!since->sample && clock_of(since, after) == since->time)
		since->sample = now;
	else if (!since->sample && before.now && clock_of(since, before) < since->time &&
		 since->time < clock_of(since, after))
		since->sample = gap ? now : before.now;

	if (!until->sample && since->sample && clock_of(until, after) >= until->time &&
	    (!before.now || clock_of(until, before) < until->time))
		until->sample = gap && clock_of(until, after) > until->time ? before.now : now;
	span->last = after;
}

static int locate(const struct options *opts, struct span *span)
{
	struct sample last = span->last;
	int err;

	span->last = (struct sample){};
	span->since.sample = 0;
	span->until.sample = 0;
	err = survey(opts, find_samples, span);
	span->last = last;
	return err;
}

int span_seek(const struct options *opts, u64 now)
{
	struct source *src = opts->src;
	const struct psiscope_snapshot *snap;
	int more;

	for (more = src->ops->rewind(src, now); more > 0; more = src->ops->next(src)) {
		if (options_snapshot(opts, &snap))
			return -1;
		if (snap->now >= now)
			break;
	}
	return more;
}

static int find_span(struct options *opts, struct span *span)
{
	struct bound *since = &span->since, *until = &span->until;

	if (survey(opts, measure, span))
		return -1;
	since->time = span->first.now;
	until->time = span->last.now;
	if (take_bound(span, since) || take_bound(span, until) || locate(opts, span))
		return -1;
	if (!opts->window)
		return 0;

	if (since->text)
		*until =
			(struct bound){ .time = MIN(since->sample + opts->window, span->last.now) };
	else
		since->time =
			MAX(until->sample - MIN(until->sample, opts->window), span->first.now);
	opts->window = 0;
	opts->duration = U64_MAX;
	return locate(opts, span);
}

int span_choose(struct options *opts)
{
	struct span span = {
		.since = { .option = "since", .text = opts->since },
		.until = { .option = "until", .text = opts->until },
	};
	const struct psiscope_snapshot *snap;
	int more;

	if (find_span(opts, &span))
		return -1;
	if (!span.until.sample)
		return fail("--until %s comes before --since %s", opts->until ?: "-0",
			    opts->since ?: "0");
	if (span.until.sample <= span.since.sample)
		return fail("nothing was recorded from %s to %s", opts->since ?: "the start",
			    opts->until ?: "the end");

	opts->end = span.until.sample;
	more = span_seek(opts, span.since.sample);
	if (more < 0 || options_snapshot(opts, &snap))
		return -1;
	if (!more || snap->now >= opts->end)
		return fail("the recording has no cgroup %s at that time", opts->group.path);
	return 0;
}
