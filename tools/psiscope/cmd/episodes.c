// SPDX-License-Identifier: GPL-2.0
/* psiscope episodes: each stretch of pressure in a recording. */
#include "cmd.h"

#define LISTED_MAX	10000

static int add_frame(const struct frame *frame, const struct track *top, void *search)
{
	episodes_add(search, frame, top);
	return 0;
}

int episodes_main(struct options *opts)
{
	struct episode_search search = { .most = LISTED_MAX, .threshold = opts->threshold };
	struct sampler sampler = options_sampler(opts, 0, &search);
	struct origin origin;
	int err;

	if (options_recording(opts))
		return -1;
	if (opts->state >= 0 && wait_of_state(opts->state) == PSISCOPE_NR_WAITS)
		return fail("episodes are of cpu_some, mem_some and io_some; choose one of those");
	if (opts->state >= 0)
		search.left_out = ALL_WAITS & ~BIT(wait_of_state(opts->state));
	sampler.frame = add_frame;
	sampler_open(&sampler, &(struct plan){});
	err = sampler_run(&sampler);
	episodes_end(&search);
	options_cover_damage(opts, &sampler.coverage);

	origin = options_origin(opts, &sampler);
	if (!err && opts->format == FORMAT_JSON)
		episodes_json(&origin, &search.episodes);
	else if (!err)
		episodes_text(&origin, &search.episodes);
	episodes_free(&search.episodes);
	sampler_close(&sampler);
	return err;
}
