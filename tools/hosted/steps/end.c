// SPDX-License-Identifier: GPL-2.0
#include "steps.h"

/* Whatever a test was about, the books must be right, and nothing may be left behind. */
void end_of_test(void)
{
	stop_racing();
	if (complaints > 0)
		return;
	for (struct group *group = ROOT; group; group = group->next)
		read_group(group);
	if (handles)
		say("all files are closed");
	while (handles) {
		file_close(handles);
		end_step();
	}
	while (ROOT->next)
		group_remove(ROOT->next);
	pass(PERIOD + jiffy);
	EXPECT(!psi_thread(0), "%s lives on without a trigger", psi_thread(0)->core.comm);
	EXPECT(live_allocations() == allocations_at_boot, "%d allocations are leaked",
	       live_allocations() - allocations_at_boot);
}
