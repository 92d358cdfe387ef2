// SPDX-License-Identifier: GPL-2.0
/* Start the workers, say when they are ready, and end them. */
#include <err.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "file.h"
#include "load.h"

#define SETUP_SECONDS	120

/* The pipe to which each worker writes one byte when it is ready. */
static int unready = -1;

void load_ready(void)
{
	if (unready < 0)
		return;
	if (write(unready, "", 1) != 1)
		err(EXIT_FAILURE, "cannot reach the supervisor");
	close(unready);
	unready = -1;
}

/* A caller that collects the output must not wait for the end of the load. */
static void close_output(void)
{
	if (!freopen("/dev/null", "w", stdout))
		fclose(stdout);
}

static void place(const struct load_options *options)
{
	cpu_set_t cpus;

	if (options->cgroup && !file_write(options->cgroup, "cgroup.procs", "0"))
		err(EXIT_FAILURE, "cannot join the cgroup %s", options->cgroup);
	if (options->cpu < 0)
		return;
	CPU_ZERO(&cpus);
	CPU_SET(options->cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		errx(EXIT_FAILURE, "CPU %d is not online, or not allowed here", options->cpu);
}

/* Return the child's pid, or -1. */
static pid_t spawn(const struct load *load, const struct load_options *options, bool control)
{
	pid_t parent = getpid(), pid = fork();
	char name[16];
	sigset_t term;

	if (pid)
		return pid;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		exit(EXIT_FAILURE);
	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	sigprocmask(SIG_UNBLOCK, &term, NULL);
	snprintf(name, sizeof(name), "load-%s", control ? "control" : load->name);
	prctl(PR_SET_NAME, name);
	close_output();

	if (!control)
		place(options);
	(control ? load->control : load->work)(options);
	abort();
}

/* End the workers. Return the status of one that had failed, or 0. */
static int reap(const pid_t *workers, int count)
{
	int result = EXIT_SUCCESS, status;

	for (int i = 0; i < count; i++)
		kill(workers[i], SIGTERM);
	for (int i = 0; i < count; i++) {
		/* A worker that was stopped would hold its SIGTERM for ever. */
		kill(workers[i], SIGCONT);
		waitpid(workers[i], &status, 0);
		if (WIFEXITED(status)) {
			result = WEXITSTATUS(status);
		} else if (WTERMSIG(status) != SIGTERM) {
			warnx("worker %d: %s", workers[i], strsignal(WTERMSIG(status)));
			result = EXIT_FAILURE;
		}
	}
	return result;
}

/*
 * Fork. The caller's process waits for a byte on the descriptor that the child
 * gets back, or else takes over the child's failure.
 */
static int enter_background(void)
{
	int ends[2], status;
	char byte;
	pid_t pid;

	pid = pipe(ends) ? -1 : fork();
	if (pid < 0)
		err(EXIT_FAILURE, "cannot start the supervisor");
	close(ends[pid ? 1 : 0]);
	if (!pid)
		return ends[1];
	if (read(ends[0], &byte, 1) == 1)
		exit(EXIT_SUCCESS);
	waitpid(pid, &status, 0);
	exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

/* Return a descriptor that becomes readable when it is time to stop. */
static int catch_signals(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGCHLD };
	const struct sigaction deaths = { .sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP };
	sigset_t set;
	int fd;

	sigaction(SIGCHLD, &deaths, NULL);
	signal(SIGTERM, SIG_DFL);
	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&set, signals[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	fd = signalfd(-1, &set, 0);
	if (fd < 0)
		err(EXIT_FAILURE, "signalfd");
	return fd;
}

/* Return 1 once @count workers are ready, 0 if it is time to stop, or -1. */
static int await_ready(int stop, int ready, int count)
{
	struct pollfd fds[] = { { stop, POLLIN, 0 }, { ready, POLLIN, 0 } };
	char byte;

	for (; count; count--) {
		if (poll(fds, ARRAY_SIZE(fds), SETUP_SECONDS * 1000) <= 0) {
			warnx("the load was not established in %d s", SETUP_SECONDS);
			return -1;
		}
		if (fds[0].revents || read(ready, &byte, 1) != 1)
			return 0;
	}
	return 1;
}

static void announce(const struct load *load, const pid_t *workers, int count)
{
	printf("ready load=%s pid=%d workers=", load->name, getpid());
	for (int i = 0; i < count; i++)
		printf("%s%d", i ? "," : "", workers[i]);
	if (load->control)
		printf(" control=%d", workers[count]);
	putchar('\n');
	fflush(stdout);
}

int load_supervise(const struct load *load, const struct load_options *options)
{
	int caller = options->background ? enter_background() : -1;
	int wanted = options->workers + !!load->control;
	struct pollfd stop = { catch_signals(), POLLIN, 0 };
	int count, ready[2], state = -1, status;
	pid_t *workers = calloc(wanted, sizeof(*workers));

	if (!workers || pipe(ready))
		err(EXIT_FAILURE, "cannot prepare for the workers");
	if (load->prepare)
		load->prepare(options);

	unready = ready[1];
	for (count = 0; count < wanted; count++) {
		workers[count] = spawn(load, options, count == options->workers);
		if (workers[count] < 0)
			break;
	}
	if (count < wanted)
		warn("cannot start %d workers", wanted);
	close(unready);
	if (count == wanted)
		state = await_ready(stop.fd, ready[0], count);

	if (state > 0) {
		if (load->confirm)
			load->confirm(workers, count);
		announce(load, workers, options->workers);
		close_output();
		if (caller < 0 || write(caller, "", 1) == 1)
			poll(&stop, 1, options->seconds * 1000);
	}

	status = reap(workers, count);
	if (load->restore)
		load->restore(options);
	free(workers);
	return state < 0 ? EXIT_FAILURE : status;
}
