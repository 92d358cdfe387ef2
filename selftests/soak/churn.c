// SPDX-License-Identifier: GPL-2.0
/* The actors that change what the module is looking at. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actors.h"
#include "file.h"
#include "soak.h"

#define OUTER	CGROUP "/outer"
#define INNER	OUTER "/in ner="

static void put(const char *dir, const char *name, const char *text)
{
	if (!file_write(dir, name, text))
		err(EXIT_FAILURE, "cannot write %s to %s/%s", text, dir, name);
}

/* The trigger lasts until the descriptor is closed. */
static int open_trigger(const char *path)
{
	static const char trigger[] = "some 1000 2000000";
	int fd = open(path, O_RDWR);

	if (fd < 0 || write(fd, trigger, sizeof(trigger)) < 0)
		err(EXIT_FAILURE, "cannot arm a trigger in %s", path);
	return fd;
}

static pid_t start_tenant(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	while (!pid) {
		sched_yield();
		soak_nap(5);
	}
	return pid;
}

bool churn_cgroup(void)
{
	pid_t tenant = start_tenant();
	struct stat status;
	char pid[16];
	int trigger;

	if (mkdir(OUTER, 0755) || mkdir(INNER, 0755) || stat(INNER, &status))
		err(EXIT_FAILURE, "cannot make %s", INNER);
	soak->cgroup_id = status.st_ino;
	trigger = open_trigger(INNER "/cpu.pressure");
	snprintf(pid, sizeof(pid), "%d", tenant);
	put(INNER, "cgroup.procs", pid);
	put(OUTER, "cgroup.pressure", "0");
	soak_nap(20);
	put(OUTER, "cgroup.pressure", "1");
	put(OUTER, "cgroup.procs", pid);
	/* With its trigger still armed. */
	if (rmdir(INNER))
		err(EXIT_FAILURE, "cannot remove %s", INNER);
	close(trigger);
	kill(tenant, SIGKILL);
	waitpid(tenant, NULL, 0);
	while (rmdir(OUTER)) {
		if (errno != EBUSY)
			err(EXIT_FAILURE, "cannot remove %s", OUTER);
		soak_nap(5);
	}
	return true;
}

bool churn_poll_trigger(void)
{
	static const char *const paths[] = {
		"/proc/pressure/cpu", "/proc/pressure/io", "/proc/pressure/memory",
		CGROUP "/cpu.pressure",
	};
	int fd = open_trigger(paths[random() % ARRAY_SIZE(paths)]);

	soak_nap(400);
	close(fd);
	return true;
}

/* Without CAP_SYS_RESOURCE, the same trigger goes to the other aggregator. */
bool churn_avgs_trigger(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	if (syscall(SYS_capset, &header, none))
		err(EXIT_FAILURE, "cannot drop capabilities");
	return churn_poll_trigger();
}

bool churn_cpu(void)
{
	put(CPU1, "online", "0");
	soak_nap(500);
	put(CPU1, "online", "1");
	/* Longer, since races need two CPUs. */
	soak_nap(4000);
	return true;
}
