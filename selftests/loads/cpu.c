// SPDX-License-Identifier: GPL-2.0
/* Spinners: two on one CPU keep it in cpu_some all the time. */
#include <err.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "load.h"

#define SHORT_LIFE	(CLOCKS_PER_SEC / 50)

static void spin(const struct load_options *options)
{
	load_ready();
	for (;;)
		;
}

const struct load load_cpu = { .name = "cpu", .work = spin };

static void fork_spinners(const struct load_options *options)
{
	for (;;) {
		pid_t child = fork();

		if (!child) {
			prctl(PR_SET_NAME, "load-short");
			while (clock() < SHORT_LIFE)
				;
			_exit(EXIT_SUCCESS);
		}
		if (child < 0 || waitpid(child, NULL, 0) < 0)
			err(EXIT_FAILURE, "cannot run a child");
		load_ready();
	}
}

const struct load load_fork = { .name = "fork", .work = fork_spinners };
