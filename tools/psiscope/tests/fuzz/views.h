/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzz targets share: whatever a parser accepts, every view must bear. */
#ifndef PSISCOPE_FUZZ_VIEWS_H
#define PSISCOPE_FUZZ_VIEWS_H

#include <stdlib.h>

#include "cmd/cmd.h"
#include "source/cgroup.h"
#include "source/saved.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* The last so many are given a span, a budget, --all and --verbose, if it is a recording. */
#define SPANNED_VIEWS	2

static const struct {
	int (*run)(struct options *opts);
	enum format format;
} fuzzed_views[] = {
	{ show_main, FORMAT_TEXT }, { show_main, FORMAT_JSON }, { show_main, FORMAT_RAW },
	{ show_main, FORMAT_PROMETHEUS }, { explain_main, FORMAT_TEXT },
	{ explain_main, FORMAT_JSON }, { check_main, FORMAT_KTAP }, { check_main, FORMAT_JSON },
	{ record_main, FORMAT_TEXT }, { plot_main, FORMAT_TEXT }, { episodes_main, FORMAT_TEXT },
	{ episodes_main, FORMAT_JSON }, { triggers_main, FORMAT_TEXT },
	{ timeline_main, FORMAT_TEXT }, { timeline_main, FORMAT_JSON },
	{ check_main, FORMAT_TEXT }, { explain_main, FORMAT_TEXT },
};

/* A recording can be read only once, so each view opens the data anew. */
static void fuzz_views(struct source *(*open)(const struct input *), const u8 *data, size_t size)
{
	static struct budget budget = { .text = "cpu_some=1ns",
					.state = PSISCOPE_CPU_SOME,
					.limit = 1 };
	static const char *try = "cpu_some 150ms 10s", *name = "fuzz";
	bool readable = size;

	for (size_t i = 0; readable && i < ARRAY_SIZE(fuzzed_views); i++) {
		FILE *file = fmemopen((void *)data, size, "r");
		struct options opts = {
			.format = fuzzed_views[i].format,
			.duration = U64_MAX,
			.state = -1,
			.from = &name,
			.tries = open == replay_open ? &try : NULL,
			.nr_tries = 1,
		};
		bool spanned = i >= ARRAY_SIZE(fuzzed_views) - SPANNED_VIEWS && open == replay_open;
		struct input in;

		input_start(&in, file, name);
		in.rewinds = true;
		if (fuzzed_views[i].run != explain_main)
			opts.output = "/dev/null";
		if (spanned) {
			opts.span.since = "0";
			opts.budgets = &budget;
			opts.nr_budgets = 1;
			opts.all = true;
			opts.verbose = true;
		}
		opts.src = open(&in);
		readable = opts.src;
		if (readable && !cgroup_find(opts.src, NULL, &opts.group) &&
		    !(spanned && options_choose_span(&opts)))
			fuzzed_views[i].run(&opts);
		if (readable) {
			clock_map_free(&opts.src->clock);
			opts.src->ops->close(opts.src);
		}
		free((char *)opts.group.path);
		fclose(file);
	}
}

#endif
