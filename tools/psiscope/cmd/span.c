// SPDX-License-Identifier: GPL-2.0
#include "bound.h"
#include "span.h"
#include "util/util.h"

/* At the usual rate, a sample is never further than this from any time. */
#define SAMPLE_NEAR_NS	(1100 * NSEC_PER_MSEC)

/**
 * struct span - a search
 * @since: its beginning
 * @until: and its end
 * @previous: while the recording is surveyed, the sample before the current one
 */
struct span {
	struct bound since;
	struct bound until;
	struct instant previous;
};

struct word span_word(const struct source *src, u64 now, u64 wall)
{
	return bound_word(&src->clock, now - MIN(now, src->began), wall);
}

static int survey(const struct options *opts, source_time_fn *fn, void *arg)
{
	struct source *src = opts->src;
	const struct psiscope_snapshot *snap;
	int more;

	if (src->ops->survey)
		return src->ops->survey(src, fn, arg);
	for (more = src->ops->rewind(src, 0); more > 0; more = src->ops->next(src)) {
		if (options_snapshot(opts, &snap))
			return -1;
		fn(snap->now, 0, false, arg);
	}
	return more;
}

static void map_sample(u64 now, u64 wall, bool gap, void *map)
{
	clock_map_add(map, now, wall, gap);
}

/* Where @sample is by the clock that @bound goes by. This never falls from sample to sample. */
static u64 clock_of(const struct bound *bound, struct instant sample)
{
	if (!bound->stretch)
		return sample.now;
	if (sample.now <= bound->stretch->first.now)
		return 0;
	if (sample.now > bound->stretch->last.now)
		return U64_MAX;
	return sample.wall;
}

static void find_samples(u64 now, u64 wall, bool gap, void *arg)
{
	struct span *span = arg;
	struct bound *since = &span->since, *until = &span->until;
	struct instant before = span->previous, after = { now, wall };

	if (!since->sample && clock_of(since, after) == since->time)
		since->sample = now;
	else if (!since->sample && before.now && clock_of(since, before) < since->time &&
		 since->time < clock_of(since, after))
		since->sample = gap ? now : before.now;

	if (!until->sample && since->sample && clock_of(until, after) >= until->time &&
	    (!before.now || clock_of(until, before) < until->time))
		until->sample = gap && clock_of(until, after) > until->time ? before.now : now;
	span->previous = after;
}

static int locate(const struct options *opts, struct span *span)
{
	span->previous = (struct instant){};
	span->since.sample = 0;
	span->until.sample = 0;
	return survey(opts, find_samples, span);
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

/* By the recording's clock; 0 if it was not given. */
static u64 asked_time(const struct bound *bound)
{
	if (!bound->text)
		return 0;
	return bound_now(bound);
}

/* A --duration counts from the sample at its other end, unless a gap puts that far away. */
static u64 duration_base(const struct bound *bound, u64 asked)
{
	return abs_diff(bound->sample, asked) > SAMPLE_NEAR_NS ? asked : bound->sample;
}

static void apply_duration(struct options *opts, struct span *span)
{
	const struct clock_map *map = &opts->src->clock;
	struct asked_span *asked = &opts->asked;

	if (span->since.text) {
		u64 end = duration_base(&span->since, asked->from) + opts->window;

		asked->to = asked->from + opts->window;
		asked->clipped = asked->to > map->last.now + SAMPLE_NEAR_NS;
		span->until = (struct bound){ .time = MIN(end, map->last.now) };
	} else {
		u64 end = duration_base(&span->until, asked->to);

		asked->from = MAX(asked->to - MIN(asked->to, opts->window), map->first.now);
		asked->clipped = asked->to + SAMPLE_NEAR_NS < map->first.now + opts->window;
		span->since.time = MAX(end - MIN(end, opts->window), map->first.now);
	}
	opts->window = 0;
	opts->duration = U64_MAX;
}

static int find_span(struct options *opts, struct span *span)
{
	if (bounds_parse(&opts->src->clock, &span->since, &span->until) || locate(opts, span))
		return -1;
	opts->asked.from = asked_time(&span->since);
	opts->asked.to = asked_time(&span->until);
	if (opts->window) {
		apply_duration(opts, span);
		if (locate(opts, span))
			return -1;
	}
	/* A span that reaches an end of the recording takes in whatever was lost there. */
	if (opts->asked.from <= opts->src->clock.first.now)
		opts->asked.from = 0;
	if (opts->asked.to >= opts->src->clock.last.now)
		opts->asked.to = 0;
	return 0;
}

static int choose(struct options *opts)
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

int span_choose(struct options *opts)
{
	struct source *src = opts->src;
	bool whole = !opts->since && !opts->until;

	/* Without @survey there is no time of day to map, and the source may not rewind. */
	if (whole && !src->ops->survey)
		return 0;
	if (survey(opts, map_sample, &src->clock))
		return -1;
	if (!whole)
		return choose(opts);
	return src->ops->rewind(src, 0) < 0 ? -1 : 0;
}
