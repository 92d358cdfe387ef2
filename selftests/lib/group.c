// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <mntent.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "group.h"
#include "module.h"
#include "text.h"

#define LOAD_UNSUPPORTED	4

const struct group *const whole_system = &(const struct group){ .id = 1 };

static char *cgroup_root(void)
{
	FILE *mounts = setmntent("/proc/mounts", "r");
	struct mntent *mount;

	EXPECT(mounts);
	while ((mount = getmntent(mounts)) && strcmp(mount->mnt_type, "cgroup2"))
		;
	if (!mount)
		skip("cgroup2 is not mounted");
	endmntent(mounts);
	return strdup(mount->mnt_dir);
}

/* By descriptors, since a path may be longer than PATH_MAX. */
static int remove_tree(int parent, const char *name)
{
	struct dirent *entry;
	DIR *dir;

	if (!unlinkat(parent, name, AT_REMOVEDIR) || errno == ENOENT)
		return 0;
	dir = fdopendir(openat(parent, name, O_RDONLY));
	if (!dir)
		return -1;
	while ((entry = readdir(dir))) {
		if (entry->d_type != DT_DIR)
			unlinkat(dirfd(dir), entry->d_name, 0);
		else if (entry->d_name[0] != '.')
			remove_tree(dirfd(dir), entry->d_name);
	}
	closedir(dir);
	return unlinkat(parent, name, AT_REMOVEDIR);
}

/* Tasks that have been killed take a while to leave. */
static int remove_dir(const char *path, const char *unused)
{
	s64 deadline = now_ns() + 300 * SECOND;

	while (remove_tree(AT_FDCWD, path)) {
		if (now_ns() > deadline)
			return -1;
		sleep_ns(10 * MS);
	}
	return 0;
}

static int remove_cgroup(const char *path, const char *unused)
{
	write_file(format("%s/cgroup.kill", path), "1");
	return remove_dir(path, "");
}

struct group *new_group(const struct group *parent, const char *name)
{
	struct group *group = malloc(sizeof(*group));
	struct stat status;

	if (!parent)
		need("cgroups");
	group->dir = parent ? group_file(parent, name) : format("%s/psiscope-test", cgroup_root());
	MUST(mkdir(group->dir, 0755));
	if (!parent)
		at_exit(remove_cgroup, group->dir, "");
	MUST(stat(group->dir, &status));
	group->id = status.st_ino;
	return group;
}

struct group *controlled_group(const char *controller)
{
	char *control = format("%s/cgroup.subtree_control", cgroup_root());
	char *before = read_file(control);

	if (write_file(control, format("+%s", controller)))
		skip("cannot enable the %s controller: %s", controller, strerror(errno));
	if (strcmp(before, read_file(control)))
		at_exit(write_file, control, format("-%s", controller));
	return new_group(NULL, NULL);
}

char *group_file(const struct group *group, const char *name)
{
	return format("%s/%s", group->dir, name);
}

void set_group(const struct group *group, const char *name, const char *text)
{
	if (write_file(group_file(group, name), text))
		fail("cannot write '%s' to %s: %s", text, name, strerror(errno));
}

void enter(const struct group *group)
{
	if (group->dir)
		set_group(group, "cgroup.procs", "0");
}

char *pressure_file(const struct group *group, const char *resource)
{
	if (group->dir)
		return format("%s/%s.pressure", group->dir, resource);
	return format("/proc/pressure/%s", resource);
}

void aggregate(const struct group *group)
{
	free(read_file(pressure_file(group, "cpu")));
}

void defer_worker(const struct group *group)
{
	inject("defer %lld 600000", group->id);
	if (!group->dir)
		undo_with("defer 1 0");
}

/* Without CAP_SYS_RESOURCE, a kernel that has only the "poll" kind refuses this. */
static bool may_arm_the_system(void)
{
	int fd = open("/proc/pressure/cpu", O_RDWR | O_CLOEXEC);

	return fd < 0 ? errno != EPERM : !close(fd);
}

/* The kernel picks the aggregator by the capabilities of whoever opened the file. */
int arm(const struct group *group, const char *aggregator, const char *trigger)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[2];
	u32 effective;
	int fd = -1;

	MUST(syscall(SYS_capget, &header, caps));
	effective = caps[0].effective;
	if (!strcmp(aggregator, "avgs"))
		caps[0].effective &= ~(1U << CAP_SYS_RESOURCE);
	MUST(syscall(SYS_capset, &header, caps));
	if (may_arm_the_system())
		fd = MUST(open(pressure_file(group, "cpu"), O_RDWR | O_CLOEXEC));
	caps[0].effective = effective;
	MUST(syscall(SYS_capset, &header, caps));
	if (fd < 0)
		skip("this kernel has no unprivileged triggers");
	MUST(write(fd, trigger, strlen(trigger) + 1));
	return fd;
}

int usable_cpus(void)
{
	cpu_set_t set;

	/* The parent's, as the case may have pinned itself. */
	MUST(sched_getaffinity(getppid(), sizeof(set), &set));
	return CPU_ISSET(1, &set) ? 2 : 1;
}

void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		skip("cannot run on CPU %d: %s", cpu, strerror(errno));
}

void set_name(const char *comm)
{
	MUST(prctl(PR_SET_NAME, comm));
}

pid_t spin(const struct group *group, int cpu)
{
	int ready[2];
	char byte = 0;
	pid_t pid;

	MUST(pipe(ready));
	pid = MUST(fork());
	if (!pid) {
		/* In this order, so that the group sees it on no other CPU. */
		pin(cpu);
		enter(group);
		MUST(write(ready[1], &byte, 1));
		/* It must not keep a trigger armed, or the watcher on. */
		closefrom(3);
		for (;;)
			;
	}
	close(ready[1]);
	EXPECT_EQ(read(ready[0], &byte, 1), 1);
	EXPECT_EQ(read(ready[0], &byte, 1), 0);
	close(ready[0]);
	/* Runnable is all that it has to be: leave most of the CPU to the case. */
	MUST(setpriority(PRIO_PROCESS, pid, 8));
	return pid;
}

void contend(const struct group *group, int cpu)
{
	spin(group, cpu);
	spin(group, cpu);
}

pid_t start(const struct group *group, const char *command)
{
	pid_t pid = MUST(fork());

	if (pid)
		return pid;
	enter(group);
	MUST(execl("/bin/sh", "sh", "-c", format("exec %s >/dev/null", command), NULL));
	abort();
}

pid_t start_load(const struct group *group, const char *arguments)
{
	FILE *load = popen(format("exec '%s' %s -b -t 600 -g %s", beside_tests("psiscope-load"),
				  arguments, group->dir), "r");
	char line[256] = "";
	int status;

	EXPECT(load);
	if (!fgets(line, sizeof(line), load))
		*line = '\0';
	status = pclose(load);
	if (WEXITSTATUS(status) == LOAD_UNSUPPORTED)
		skip("this kernel cannot carry the load '%s'", arguments);
	EXPECT_EQ(status, 0);
	return atoi(value(LINE(line, "ready"), "workers"));
}

char *scratch_dir(void)
{
	char *dir = format("%s/psiscope-XXXXXX", access("/scratch", W_OK) ? "/var/tmp" : "/scratch");

	EXPECT(mkdtemp(dir));
	at_exit(remove_dir, dir, "");
	return dir;
}

void stop(pid_t pid)
{
	MUST(kill(pid, SIGKILL));
	MUST(waitpid(pid, NULL, 0));
}

void expect_children(int count)
{
	int status;

	while (count--) {
		MUST(wait(&status));
		EXPECT_EQ(status, 0);
	}
}
