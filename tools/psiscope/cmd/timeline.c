// SPDX-License-Identifier: GPL-2.0
/* psiscope timeline: a recording's incidents and events, in order of time. */
#include "cmd.h"

static int add_frame(const struct frame *frame, const struct track *top, void *search)
{
	timeline_add(search, frame, top);
	return 0;
}

int timeline_main(struct options *opts)
{
	struct timeline_search search = options_timeline(opts);
	struct sampler sampler = options_sampler(opts, 0, &search);
	struct origin origin;
	int err;

	if (options_recording(opts))
		return -1;
	sampler.frame = add_frame;
	sampler_open(&sampler, &(struct plan){});
	err = sampler_run(&sampler);
	timeline_end(&search);
	options_cover_damage(opts, &sampler.coverage);
	timeline_arrange(&search.timeline, &sampler.coverage);

	origin = options_origin(opts, &sampler);
	if (!err && opts->format == FORMAT_JSON)
		timeline_json(&origin, &search.timeline);
	else if (!err)
		timeline_text(&origin, &search.timeline, opts->verbose);
	timeline_free(&search.timeline);
	sampler_close(&sampler);
	return err;
}
