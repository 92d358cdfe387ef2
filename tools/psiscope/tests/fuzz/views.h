/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzz targets share: whatever a parser accepts, every view must bear. */
#ifndef PSISCOPE_FUZZ_VIEWS_H
#define PSISCOPE_FUZZ_VIEWS_H

#include <stdlib.h>

#include "cgroup.h"
#include "input.h"
#include "util.h"
#include "view.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static const struct {
	int (*run)(struct view *view);
	enum format format;
} fuzzed_views[] = {
	{ show_main, FORMAT_TEXT }, { show_main, FORMAT_JSON }, { show_main, FORMAT_RAW },
	{ show_main, FORMAT_PROMETHEUS }, { explain_main, FORMAT_TEXT },
	{ explain_main, FORMAT_JSON }, { check_main, FORMAT_KTAP }, { check_main, FORMAT_JSON },
	{ record_main, FORMAT_TEXT }, { plot_main, FORMAT_TEXT },
};

/* A recording can be read only once, so each view opens the data anew. */
static void fuzz_views(struct source *(*open)(const struct input *), const u8 *data, size_t size)
{
	bool readable = size;

	for (size_t i = 0; readable && i < ARRAY_SIZE(fuzzed_views); i++) {
		FILE *file = fmemopen((void *)data, size, "r");
		struct view view = {
			.format = fuzzed_views[i].format,
			.output = "/dev/null",
			.duration = U64_MAX,
			.state = -1,
		};
		struct input in;

		input_start(&in, file, "fuzz");
		view.src = open(&in);
		readable = view.src;
		if (readable && !cgroup_find(view.src, NULL, &view.group))
			fuzzed_views[i].run(&view);
		if (readable)
			view.src->ops->close(view.src);
		free((char *)view.group.path);
		fclose(file);
	}
}

#endif
