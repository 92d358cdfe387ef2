// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/swap.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sandbox.h"
#include "util.h"

#define SWAP_SIZE	(32 * MB)

char cg_root[256], cg_parent[288], cg_a[320], cg_b[320];

static int owner;
static cpu_set_t allowed;
static char swap_path[PATH_MAX];

/* What to write to the root's cgroup.subtree_control to leave it as it was. */
static char undo_controllers[64];

bool find_cgroup_root(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "r");
	struct mntent *mount;

	if (!mounts)
		return false;
	while (!*cg_root && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup2"))
			snprintf(cg_root, sizeof(cg_root), "%s", mount->mnt_dir);
	endmntent(mounts);
	return *cg_root;
}

void sandbox_create(void)
{
	owner = getpid();
	atexit(sandbox_destroy);
	must(sched_getaffinity(0, sizeof(allowed), &allowed));
	snprintf(cg_parent, sizeof(cg_parent), "%s/psi_test_%d", cg_root, owner);
	snprintf(cg_a, sizeof(cg_a), "%s/a", cg_parent);
	snprintf(cg_b, sizeof(cg_b), "%s/b", cg_parent);
	must(mkdir(cg_parent, 0755));
	must(mkdir(cg_a, 0755));
	must(mkdir(cg_b, 0755));
}

/* Moving out frees a dying task of its limits, and returns a borrowed kernel thread. */
static bool try_remove(const char *cgroup)
{
	const char *procs = try_read(cgroup, "cgroup.procs");
	char pid[16];

	if (procs && sscanf(procs, "%15s", pid) == 1)
		try_write(cg_root, "cgroup.procs", pid);
	return !rmdir(cgroup) || errno == ENOENT;
}

/*
 * In Linux 6.12, sched_move_task() does not wake an idle CPU when it takes a task out of a
 * throttled cgroup. That task cannot exit until its CPU schedules, so make each CPU do that.
 */
static void run_on_each_cpu(void)
{
	cpu_set_t one;
	int cpu;

	/* Not pin(), which could call exit() from inside exit(). */
	for (cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (CPU_ISSET(cpu, &allowed))
			sched_setaffinity(0, sizeof(one), &one);
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

void sandbox_destroy(void)
{
	bool removed;

	if (owner != getpid())
		return;
	owner = 0;

	try_write(cg_root, "cgroup.procs", "0");
	try_write(cg_parent, "cgroup.kill", "1");
	removed = eventually(try_remove(cg_a) && try_remove(cg_b) && try_remove(cg_parent));
	run_on_each_cpu();
	while (removed && wait(NULL) > 0)
		;
	if (*undo_controllers)
		try_write(cg_root, "cgroup.subtree_control", undo_controllers);
	if (*swap_path) {
		swapoff(swap_path);
		unlink(swap_path);
	}
	if (!removed) {
		/* Not die(): this may be running inside exit(). */
		fprintf(stderr, "# cannot remove %s\n", cg_parent);
		_exit(EXIT_FAILURE);
	}
}

bool use_controller(const char *name)
{
	char enable[16];

	snprintf(enable, sizeof(enable), "+%s", name);
	if (!try_write(cg_parent, "cgroup.subtree_control", enable))
		return true;
	if (try_write(cg_root, "cgroup.subtree_control", enable))
		return false;
	sprintf(strchr(undo_controllers, '\0'), "-%s ", name);
	write_text(cg_parent, "cgroup.subtree_control", "%s", enable);
	return true;
}

void move_to(const char *cgroup, int pid)
{
	write_text(cgroup, "cgroup.procs", "%d", pid);
}

int nr_cpus(void)
{
	return CPU_COUNT(&allowed);
}

void pin(int pid, int nth)
{
	cpu_set_t one;
	int cpu = 0;

	nth %= nr_cpus();
	while (!CPU_ISSET(cpu, &allowed) || nth--)
		cpu++;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	must(sched_setaffinity(pid, sizeof(one), &one));
}

void unpin(int pid)
{
	must(sched_setaffinity(pid, sizeof(allowed), &allowed));
}

int start(const char *cgroup, void (*work)(void))
{
	int gate[2], pid;
	char go;

	must(pipe(gate));
	pid = must(fork());
	if (!pid) {
		close(gate[1]);
		if (read(gate[0], &go, 1) == 1)
			work();
		_exit(EXIT_SUCCESS);
	}
	pin(pid, 0);
	move_to(cgroup, pid);
	must(write(gate[1], "", 1));
	close(gate[0]);
	close(gate[1]);
	return pid;
}

bool finish(int pid)
{
	int status = -1;

	return eventually(must(waitpid(pid, &status, WNOHANG))) && !status;
}

static const char *disk_dir(void)
{
	return getenv("PSI_TEST_DIR") ?: ".";
}

static dev_t disk(void)
{
	struct stat st;

	must(stat(disk_dir(), &st));
	return st.st_dev;
}

bool have_disk(void)
{
	return major(disk());
}

int sparse_file(long long size)
{
	int fd = must(open(disk_dir(), O_TMPFILE | O_RDWR, 0600));

	must(ftruncate(fd, size));
	return fd;
}

int data_file(long size)
{
	int fd = sparse_file(0);
	char data[4096];

	memset(data, 1, sizeof(data));
	while (size > 0)
		size -= must(write(fd, data, sizeof(data)));
	must(fsync(fd));
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	return fd;
}

bool limit_reads(const char *cgroup, const char *per_second)
{
	char device[64], limit[64];
	const char *whole;

	snprintf(device, sizeof(device), "/sys/dev/block/%u:%u", major(disk()), minor(disk()));
	whole = try_read(device, exists(device, "partition") ? "../dev" : "dev");
	if (!whole)
		return false;
	snprintf(limit, sizeof(limit), "%.*s riops=%s", (int)strcspn(whole, "\n"), whole,
		 per_second);
	return !try_write(cgroup, "io.max", limit);
}

bool use_swap(void)
{
	/* As mkswap(8) leaves it: the version and the last page, and a signature. */
	const unsigned int header[] = { 1, SWAP_SIZE / getpagesize() - 1 };
	static const char signature[] = "SWAPSPACE2";
	int fd;

	snprintf(swap_path, sizeof(swap_path), "%s/psi_swap_%d", disk_dir(), owner);
	fd = must(open(swap_path, O_CREAT | O_EXCL | O_WRONLY, 0600));
	if (fallocate(fd, 0, 0, SWAP_SIZE))
		return false;
	must(pwrite(fd, header, sizeof(header), 1024));
	must(pwrite(fd, signature, strlen(signature), getpagesize() - strlen(signature)));
	must(fsync(fd));
	close(fd);
	return !swapon(swap_path, SWAP_FLAG_PREFER | SWAP_FLAG_PRIO_MASK);
}
