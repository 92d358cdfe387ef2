// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "util/util.h"

/* What the child sends just before execvp(), and again if it fails. */
struct news {
	u64 now;
	u64 cpu;
	char failure[128];
};

/* In the child. A success of execvp() closes @pipe. */
static void become_command(const struct child_setup *setup, int pipe)
{
	struct news news = {};

	if (setup->urgency)
		urgency_end(setup->urgency);
	sigprocmask(SIG_SETMASK, setup->mask, NULL);
	if (setup->quiet)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (setup->procs && write_all(*setup->procs, "0", 1)) {
		snprintf(news.failure, sizeof(news.failure), "cannot move it into its cgroup: %m");
	} else {
		news.cpu = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
		news.now = monotonic_ns();
		write_all(pipe, &news, sizeof(news));
		execvp(*setup->argv, setup->argv);
		snprintf(news.failure, sizeof(news.failure), "%m");
	}
	write_all(pipe, &news, sizeof(news));
	_exit(STATUS_TROUBLE);
}

int child_spawn(struct child *child, const struct child_setup *setup)
{
	struct news news = { .now = monotonic_ns() };
	int ends[2];
	pid_t pid = pipe2(ends, O_CLOEXEC) ? -1 : fork();

	if (pid < 0)
		return fail("cannot run %s: %m", *setup->argv);
	if (!pid)
		become_command(setup, ends[1]);
	close(ends[1]);
	while (read(ends[0], &news, sizeof(news)) > 0)
		;
	close(ends[0]);

	if (*news.failure) {
		waitpid(pid, NULL, 0);
		return fail("cannot run %s: %s", *setup->argv, news.failure);
	}
	*child = (struct child){ .pid = pid, .began = news.now, .cpu_before = news.cpu };
	return 0;
}

bool child_exited(const struct child *child)
{
	siginfo_t info = {};

	return child->pid && !waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) &&
	       info.si_pid;
}

static u64 ns_of(struct timeval time)
{
	return (u64)time.tv_sec * NSEC_PER_SEC + (u64)time.tv_usec * NSEC_PER_USEC;
}

void child_reap(struct child *child)
{
	struct rusage usage = {};
	u64 all;

	wait4(child->pid, &child->status, 0, &usage);
	all = ns_of(usage.ru_utime) + ns_of(usage.ru_stime);
	child->cpu = all - MIN(all, child->cpu_before);
	child->reaped = monotonic_ns();
	child->pid = 0;
}
