// SPDX-License-Identifier: GPL-2.0
/*
 * To attach to a function or to detach from one, the kernel may wait until every runnable task
 * has had a CPU, and no signal ends that wait. A task that is starved is just what psiscope is
 * run for. So a process of its own, the keeper, attaches the programs and holds their links,
 * and is waited for only so long. It exits when its pipe closes, however this process ends.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf_load.h"
#include "util/util.h"

#define ATTACH_MS	8000
#define DETACH_MS	2000

/* Returns 0 or an errno. */
static int attach_hooks(const struct programs *programs)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, programs->obj) {
		if (bpf_program__autoload(program) && program != programs->progs.seed &&
		    bpf_program__type(program) == BPF_PROG_TYPE_TRACING &&
		    !bpf_program__attach(program))
			return errno;
	}
	return 0;
}

/* Whoever reads our output waits for every process that has it open. */
static void keep(const struct programs *programs, int pipe)
{
	sigset_t all;
	int result;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(pipe, fd);
	result = attach_hooks(programs);
	/* A writer's poll() returns once the pipe has no reader. */
	if (write(pipe, &result, sizeof(result)) > 0 && !result)
		poll(&(struct pollfd){ .fd = pipe }, 1, -1);
	_exit(EXIT_SUCCESS);
}

static bool has_news(const struct keeper *keeper, int timeout_ms)
{
	struct pollfd pipe = { .fd = keeper->pipe, .events = POLLIN };

	return TEMP_FAILURE_RETRY(poll(&pipe, 1, timeout_ms)) > 0;
}

int keeper_start(struct keeper *keeper, const struct programs *programs)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return fail("cannot make a pipe: %m");
	*keeper = (struct keeper){ .pid = fork(), .pipe = ends[0] };
	if (!keeper->pid) {
		close(ends[0]);
		keep(programs, ends[1]);
	}
	close(ends[1]);
	if (keeper->pid > 0)
		return 0;
	close(ends[0]);
	return fail("cannot start a process for the BPF programs: %m");
}

int keeper_await(const struct keeper *keeper)
{
	int result = ESRCH;

	if (!has_news(keeper, ATTACH_MS))
		return fail("the kernel has not attached the BPF programs in %d s; %s",
			    ATTACH_MS / 1000, "it waits for some task that gets no CPU");
	if (read(keeper->pipe, &result, sizeof(result)) > 0 && !result)
		return 0;
	if (access("/proc/sys/kernel/ftrace_enabled", F_OK))
		return fail("the BPF programs need CONFIG_FUNCTION_TRACER");
	return fail("the kernel does not attach the BPF programs: %s", strerror(result));
}

int keeper_check(const struct keeper *keeper)
{
	if (has_news(keeper, 0))
		return fail("process %d, which held the BPF programs, has been killed",
			    keeper->pid);
	return 0;
}

void keeper_end(const struct keeper *keeper)
{
	if (keeper->pid <= 0)
		return;
	close(keeper->pipe);
	for (int ms = 0; ms < DETACH_MS && !waitpid(keeper->pid, NULL, WNOHANG); ms += 10)
		poll(NULL, 0, 10);
}
