/* SPDX-License-Identifier: GPL-2.0 */
/* The command that follows "--", as a process. */
#ifndef PSISCOPE_HOST_CHILD_H
#define PSISCOPE_HOST_CHILD_H

#include <signal.h>

#include "urgency.h"

/**
 * struct child_setup - what it gets before it is executed
 * @argv: the command
 * @mask: its blocked signals
 * @procs: the open cgroup.procs that it joins, or NULL
 * @urgency: what the caller has raised for itself, and the command does not get; or NULL
 * @quiet: whether its standard output goes to standard error
 */
struct child_setup {
	char **argv;
	const sigset_t *mask;
	const int *procs;
	const struct urgency *urgency;
	bool quiet;
};

/**
 * struct child - start it zeroed
 * @pid: while it runs or has yet to be reaped; otherwise 0
 * @began: when it was executed, by CLOCK_MONOTONIC
 * @reaped: and when it was reaped
 * @cpu_before: its time on a CPU at @began, ns
 * @cpu: that since, with the time of all the processes that it waited for
 * @status: its wait status
 */
struct child {
	pid_t pid;
	u64 began;
	u64 reaped;
	u64 cpu_before;
	u64 cpu;
	int status;
};

/* Returns 0 once the command has been executed, or the result of fail(). */
int child_spawn(struct child *child, const struct child_setup *setup);

/* Whether it has exited. /proc still shows it, until child_reap(). */
bool child_exited(const struct child *child);
void child_reap(struct child *child);

#endif
