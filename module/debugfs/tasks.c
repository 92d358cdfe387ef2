// SPDX-License-Identifier: GPL-2.0
#include "../kernel/tasks.h"
#include "files.h"

static int tasks_next(struct psiscope_reader *reader)
{
	struct psiscope_task *task = reader->state;
	struct psiscope_ref ref;

	if (!psiscope_next_task(task, &ref))
		return 0;
	psiscope_ref_put(&ref);
	psiscope_format_task(&reader->text, task);
	return 1;
}

const struct psiscope_view psiscope_tasks_view = {
	.name		= "tasks",
	.needs		= PSISCOPE_HAS_PSI,
	.state_size	= sizeof(struct psiscope_task),
	.record_size	= psiscope_line_size,
	.next		= tasks_next,
};
