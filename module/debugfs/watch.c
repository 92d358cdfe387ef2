// SPDX-License-Identifier: GPL-2.0
#include "../watch/watch.h"
#include "files.h"

static int watch_open(struct psiscope_reader *reader)
{
	return psiscope_demand_hold(&psiscope_watch);
}

static void watch_release(struct psiscope_reader *reader)
{
	psiscope_demand_release(&psiscope_watch);
}

static int watch_next(struct psiscope_reader *reader)
{
	psiscope_put(&reader->text, "watch");
	psiscope_pair_u64(&reader->text, "holders", READ_ONCE(psiscope_watch.holders));
	psiscope_put_char(&reader->text, '\n');
	return 0;
}

const struct psiscope_view psiscope_watch_view = {
	.name		= "watch",
	.needs		= PSISCOPE_HAS_WATCH,
	.record_size	= psiscope_line_size,
	.next		= watch_next,
	.open		= watch_open,
	.release	= watch_release,
};
