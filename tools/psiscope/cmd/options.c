// SPDX-License-Identifier: GPL-2.0
/* From the options to what every subcommand works with. */
#include <sys/stat.h>
#include <unistd.h>

#include "cmd.h"

int options_choose_span(struct options *opts)
{
	if (span_choose(&opts->span, opts->src, &opts->group, opts->window))
		return -1;
	if (opts->span.end) {
		opts->window = 0;
		opts->duration = U64_MAX;
	}
	return 0;
}

int options_recording(const struct options *opts)
{
	if (opts->src->kind == SOURCE_REPLAY)
		return 0;
	return fail("%s is no recording; make one with: psiscope record --all -o FILE",
		    *opts->from);
}

struct timeline_search options_timeline(const struct options *opts)
{
	struct timeline_search search = { .threshold = USUAL_THRESHOLD,
					  .tells_mild = opts->has_threshold,
					  .events.chosen = &opts->group };

	if (opts->has_threshold)
		search.threshold = opts->threshold;
	/* An OOM kill may show only in the frame in which its cgroup is gone. */
	opts->src->every_frame = true;
	return search;
}

struct sampler options_sampler(const struct options *opts, u64 usual, void *arg)
{
	struct sampler sampler = {
		.src = opts->src,
		.group = &opts->group,
		.command = opts->command,
		.quiet = opts->format != FORMAT_TEXT || !strcmp(text_or(opts->output, ""), "-"),
		.interval = opts->interval,
		.duration = opts->duration,
		.end = opts->span.end,
		.arg = arg,
	};

	/*
	 * Not a divisor of the kernel's period: a reader that once falls between
	 * an update's due time and the kernel's worker would do so again and again.
	 */
	if (!sampler.interval)
		sampler.interval = MAX(usual, opts->src->pace + opts->src->pace / 20);
	return sampler;
}

int options_run(const struct options *opts, struct sampler *sampler)
{
	if (sampler_run(sampler))
		return -1;
	if (opts->at && sampler->past_end)
		return fail("--at %s is past the end of the recording, which spans 0 to %s",
			    duration(opts->duration).s, duration(sampler->elapsed).s);
	return 0;
}

void options_checker(const struct options *opts, struct checker *checker, struct sampler *sampler)
{
	checker->src = opts->src;
	checker->group = &opts->group;
	checker->narrowed = opts->cgroup && opts->group.id != PSISCOPE_ROOT_CGROUP;
	checker->descendants = opts->all;
	sampler->events.event = checker_event;
	sampler->events.arg = checker;
}

void options_cover_damage(const struct options *opts, struct coverage *coverage)
{
	u64 from = opts->span.from, to = opts->span.to;

	if (opts->window)
		to = coverage->first.now + opts->window;
	for_each_of(damage, opts->src->damage, opts->src->nr_damage) {
		if ((!from || damage->to.now > from) && (!to || damage->from.now < to))
			coverage_add_damage(coverage, damage);
	}
}

struct origin options_origin(const struct options *opts, const struct sampler *sampler)
{
	struct origin origin = source_describe(opts->src, &opts->group, opts->why_not);

	if (sampler)
		origin.coverage = sampler->coverage;
	return origin;
}

int options_enabled(const struct options *opts, const struct psiscope_snapshot *snap)
{
	if (!snap && opts->src->ops->snapshot(opts->src, opts->group.id, &snap))
		return -1;
	if (snap->enabled)
		return 0;
	return fail(SWITCHED_OFF_FOR, opts->group.path);
}

static bool is_input(const struct options *opts, const struct stat *out)
{
	for (size_t i = 0; i < opts->nr_from; i++) {
		struct stat in;
		int err;

		if (!strcmp(opts->from[i], "-"))
			err = fstat(STDIN_FILENO, &in);
		else
			err = stat(opts->from[i], &in);
		if (!err && in.st_dev == out->st_dev && in.st_ino == out->st_ino)
			return true;
	}
	return false;
}

int options_output(const struct options *opts, struct output *out)
{
	const char *name = text_or(opts->output, "-");
	bool named = strcmp(name, "-") != 0;
	struct stat st;
	bool found = named && !stat(name, &st);

	if (found && is_input(opts, &st))
		return fail("%s is the input; name another --output", name);
	if (opts->max_size && !named)
		return fail("--max-size needs a file, not standard output");
	if (opts->max_size && found && !S_ISREG(st.st_mode))
		return fail("--max-size needs a regular file, which %s is not", name);
	if (opts->force)
		return output_open(out, name, OUTPUT_REPLACE);
	if (opts->max_size)
		return output_open(out, name, OUTPUT_CONTINUE);
	return output_open(out, name, OUTPUT_NEW);
}
