// SPDX-License-Identifier: GPL-2.0
/* Usage: psiscope-soak SECONDS MODULE. Prints a TAP line per actor, and no plan. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../lib/tap.h"
#include "actors.h"
#include "file.h"
#include "soak.h"

/* An actor that is still at its last step this long after the end has hung. */
#define GRACE_SECONDS	180

static const struct actor {
	const char *name;
	bool (*step)(void);
	const char *needs, *without;
} actors[] = {
	{ "readers of every file", readers_all },
	{ "more readers of every file", readers_all },
	{ "checks", readers_check },
	{ "readers killed mid-read", readers_killed },
	{ "failing allocations", readers_starved, FAIL_NTH, "no CONFIG_FAULT_INJECTION" },
	{ "cgroup churn", churn_cgroup },
	{ "privileged triggers", churn_poll_trigger },
	{ "unprivileged triggers", churn_avgs_trigger },
	{ "CPU hotplug", churn_cpu, CPU1 "/online", "no second CPU that can go offline" },
	{ "watch on and off", module_watch },
	{ "stalls on and off", module_stalls },
	{ "reloads", module_reload },
};

static const char *skip_reason(const struct actor *actor)
{
	if (actor->step == module_watch && !soak->can_watch)
		return "the watcher cannot attach to this kernel";
	if (actor->step == module_stalls && !soak->can_account)
		return "stalls cannot be accounted on this kernel";
	return actor->needs && access(actor->needs, F_OK) ? actor->without : NULL;
}

static time_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec;
}

/* However slow the machine, an actor goes on until one step has counted. */
static pid_t start(const struct actor *actor, time_t end)
{
	pid_t pid = fork();
	long steps = 0;

	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	if (pid)
		return pid;
	srandom(actor - actors + 1);
	while (!steps || now() < end)
		steps += actor->step();
	tap_note("%s: %ld", actor->name, steps);
	exit(EXIT_SUCCESS);
}

static bool finish(const struct actor *actor, pid_t pid, time_t deadline)
{
	char name[32], stack[4096];
	int status;

	while (!waitpid(pid, &status, WNOHANG)) {
		if (now() > deadline) {
			snprintf(name, sizeof(name), "%d/stack", pid);
			warnx("%s: hung\n%s", actor->name,
			      file_read("/proc", name, stack, sizeof(stack)) ? stack : "");
			return false;
		}
		usleep(100000);
	}
	if (WIFSIGNALED(status))
		warnx("%s: %s", actor->name, strsignal(WTERMSIG(status)));
	return !status;
}

int main(int argc, char **argv)
{
	pid_t pids[ARRAY_SIZE(actors)];
	bool failed = false;
	char info[4096];
	time_t end;

	if (argc != 3 || atoi(argv[1]) <= 0)
		errx(EXIT_USAGE, "give a number of seconds and the path of psiscope.ko");
	soak = mmap(NULL, sizeof(*soak), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (soak == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	if (!file_read(PSISCOPE, "info", info, sizeof(info)))
		err(EXIT_FAILURE, PSISCOPE "/info");
	soak->module = argv[2];
	soak->can_watch = strstr(info, "\nwatch present\n");
	soak->can_account = strstr(info, "\nstalls present\n");
	readers_list();
	setlinebuf(stdout);

	end = now() + atoi(argv[1]);
	for (size_t i = 0; i < ARRAY_SIZE(actors); i++)
		pids[i] = skip_reason(&actors[i]) ? 0 : start(&actors[i], end);
	for (size_t i = 0; i < ARRAY_SIZE(actors); i++) {
		bool passed = !pids[i] || finish(&actors[i], pids[i], end + GRACE_SECONDS);

		if (pids[i])
			tap(passed, "%s", actors[i].name);
		else
			tap_skip(actors[i].name, skip_reason(&actors[i]));
		failed |= !passed;
	}
	return failed;
}
