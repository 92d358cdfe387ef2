// SPDX-License-Identifier: GPL-2.0
/* What can be reached while the module is being loaded. */
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "../lib/group.h"
#include "../lib/module.h"

#define STATE	"/sys/module/psiscope/initstate"

static bool loading(void)
{
	return !strcmp(read_file(STATE), "coming\n");
}

/*
 * Until init has returned it can still fail, and the code behind a file be freed.
 * This task takes the CPU from the loader whenever that has created something.
 */
static void no_file_opens_before_init_has_succeeded(void)
{
	const struct sched_param priority = { .sched_priority = 1 };
	int notes = inotify_init();
	char events[4096];

	if (notes < 0)
		skip("needs CONFIG_INOTIFY_USER");
	if (system("rmmod psiscope"))
		skip("the module is in use");
	pin(0);
	MUST(inotify_add_watch(notes, "/sys/kernel/debug", IN_CREATE));
	MUST(sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority));
	if (!MUST(fork())) {
		load_module();
		_exit(0);
	}

	MUST(read(notes, events, sizeof(events)));
	MUST(inotify_add_watch(notes, PSISCOPE, IN_CREATE));
	while (access(PSISCOPE "info", F_OK))
		MUST(read(notes, events, sizeof(events)));
	if (open(PSISCOPE "info", O_RDONLY) >= 0) {
		EXPECT(!loading());
		skip("this kernel did not preempt the loader");
	}
	EXPECT_EQ(errno, ENOENT);
	expect_children(1);
	EXPECT(info("format"));
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		QUICK(no_file_opens_before_init_has_succeeded),
		{}
	};

	run_cases(cases, argv);
}
