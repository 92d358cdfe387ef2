// SPDX-License-Identifier: GPL-2.0
/* psiscope plot: one pass over the frames. */
#include "cmd.h"
#include "core/names.h"

/* For a live source. */
#define DEFAULT_INTERVAL	(100 * NSEC_PER_MSEC)
#define DEFAULT_DURATION	(10ULL * NSEC_PER_SEC)
#define MARKS_MAX		2000

/* A flight recording gets a @story, and any other source a @search for episodes. */
struct plotter {
	struct sampler sampler;
	struct checker checker;
	struct episode_search search;
	struct timeline_search story;
	struct plot plot;
};

static int add_frame(const struct frame *frame, const struct track *top, void *arg)
{
	struct plotter *p = arg;

	if (p->story.wants_bars)
		timeline_add(&p->story, frame, top);
	else
		episodes_add(&p->search, frame, top);
	if (!top)
		return 0;
	return plot_add(&p->plot, frame, top);
}

static int take_samples(struct plotter *p, const struct options *opts)
{
	const struct origin origin = options_origin(opts, NULL);

	if (opts->state >= 0 && origin.rounded)
		return fail("--state is for the map of CPUs, and %s none",
			    origin_rounded_has(&origin));
	if (origin.live && opts->duration == U64_MAX)
		p->sampler.duration = DEFAULT_DURATION;
	sampler_watch(&p->sampler);
	if (options_enabled(opts, NULL) || sampler_run(&p->sampler))
		return -1;
	if (!p->plot.width || (!p->plot.span && origin.rounded))
		return fail("it takes two readings to plot anything");
	if (opts->state >= 0 && opts->state != PSISCOPE_NONIDLE &&
	    !(p->plot.states & BIT(opts->state)))
		return fail("%s is absent from this kernel", psiscope_state_names[opts->state]);
	options_cover_damage(opts, &p->sampler.coverage);
	return 0;
}

/* The picture is whole before the file is touched. */
static int draw(const struct plotter *p, const struct options *opts)
{
	const struct origin origin = options_origin(opts, &p->sampler);
	struct output out;
	struct string svg;
	int err;

	if (options_output(opts, &out))
		return -1;
	string_open(&svg);
	plot_svg(svg.file,
		 &(struct picture){ &origin, &p->plot, &p->search.episodes, &p->story.timeline,
				    &p->checker.findings, p->sampler.samples, opts->state });
	string_close(&svg);

	err = output_clear(&out);
	if (!err && write_all(out.fd, svg.text, svg.len))
		err = fail("cannot write the plot: %m");
	free(svg.text);
	if (!err && !output_sync_name(&out))
		return output_close(&out);
	output_abandon(&out);
	return -1;
}

int plot_main(struct options *opts)
{
	struct plotter *p = xzalloc(sizeof(*p));
	int err;

	p->search.most = MARKS_MAX;
	p->search.threshold = opts->threshold;
	if (options_origin(opts, NULL).flight) {
		p->story = options_timeline(opts);
		p->story.wants_bars = true;
	}
	p->sampler = options_sampler(opts, DEFAULT_INTERVAL, p);
	p->sampler.frame = add_frame;
	options_checker(opts, &p->checker, &p->sampler);
	sampler_open(&p->sampler, &(struct plan){ .scope = SCOPE_ALONE });
	err = take_samples(p, opts);
	episodes_end(&p->search);
	timeline_end(&p->story);
	timeline_arrange(&p->story.timeline, &p->sampler.coverage);
	timeline_choose_lanes(&p->story.timeline);
	if (!err)
		err = draw(p, opts);

	timeline_free(&p->story.timeline);
	free(p->plot.folds);
	episodes_free(&p->search.episodes);
	checker_free(&p->checker);
	sampler_close(&p->sampler);
	free(p);
	return err;
}
