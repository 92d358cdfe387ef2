// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"
#include "isolate.h"
#include "source/cgroup.h"
#include "source/cgroup_tree.h"
#include "text_file.h"
#include "threads.h"
#include "util/util.h"

/* A task that is exiting, or forking, keeps a cgroup busy for a moment. */
#define REMOVAL_NS	(5ULL * NSEC_PER_SEC)
#define RETRY_US	10000

static int open_procs(const char *dir, const char *relative)
{
	char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", dir, relative);
	return open(path, O_WRONLY | O_CLOEXEC);
}

static char *name_directory(void)
{
	char mount[PATH_MAX];
	struct string dir;
	struct host host;
	const char *own;

	host_open(&host);
	own = find_mount("cgroup2", mount) ? host_own_cgroup(&host) : NULL;
	if (own) {
		string_open(&dir);
		fprintf(dir.file, "%s%s/psiscope-check-XXXXXX", mount, own[1] ? own : "");
	}
	host_close(&host);
	return own ? string_close(&dir) : NULL;
}

int isolation_make(struct isolation *isolation)
{
	char *dir = name_directory();
	struct stat st = {};
	bool made;

	if (!dir)
		return fail("--isolate needs cgroup v2, mounted so that this process's cgroup is in view");
	made = mkdtemp(dir);
	*isolation = (struct isolation){ .dir = dir, .procs = -1 };
	isolation->home = made && !chmod(dir, 0755) ? open_procs(dir, "../cgroup.procs") : -1;
	if (isolation->home >= 0 && !stat(dir, &st))
		isolation->procs = open_procs(dir, "cgroup.procs");
	if (isolation->procs >= 0) {
		isolation->id = st.st_ino;
		return 0;
	}

	set_failure("--isolate cannot make a cgroup in %.*s: %m; %s",
		    (int)(strrchr(dir, '/') - dir), dir,
		    "be root, or run it under: systemd-run --user --scope -p Delegate=yes");
	if (made)
		rmdir(dir);
	free(dir);
	isolation->dir = NULL;
	return -1;
}

struct clearing {
	struct isolation *isolation;
	char **paths;
	size_t nr;
};

static int send_home(const struct psiscope_group *group, int dir, void *arg)
{
	struct clearing *clearing = arg;
	struct isolation *isolation = clearing->isolation;
	char *pids = xstrdup(text_file(dir, "cgroup.procs")), *rest = pids, *pid;
	struct string path;

	while ((pid = strsep(&rest, "\n")) && *pid) {
		u32 id = (u32)strtoul(pid, NULL, 10);
		struct thread process = {};

		if (read_thread(&process, id, id) && !write_all(isolation->home, pid, strlen(pid)))
			evidence_add_thread(&isolation->left, &process);
	}
	free(pids);

	string_open(&path);
	fprintf(path.file, "%s%s", isolation->dir, group->path);
	*APPEND(clearing->paths, clearing->nr) = string_close(&path);
	return 0;
}

/* The command may have made cgroups of its own. Returns 0 or an errno value. */
static int clear(struct isolation *isolation)
{
	struct clearing clearing = { .isolation = isolation };
	struct cgroup_tree tree = { .mount = isolation->dir, .visit = send_home, .arg = &clearing };
	int cause = 0;

	cgroup_tree_walk(&tree);
	while (clearing.nr--) {
		if (rmdir(clearing.paths[clearing.nr]) && errno != ENOENT)
			cause = cause ?: errno;
		free(clearing.paths[clearing.nr]);
	}
	free((void *)clearing.paths);
	return cause;
}

int isolation_remove(struct isolation *isolation)
{
	u64 deadline = monotonic_ns() + REMOVAL_NS;
	int cause;

	if (!isolation->dir)
		return 0;
	while ((cause = clear(isolation)) == EBUSY && monotonic_ns() < deadline)
		usleep(RETRY_US);
	if (cause)
		set_failure("cannot remove cgroup %s: %s", isolation->dir, strerror(cause));
	close(isolation->procs);
	close(isolation->home);
	free(isolation->dir);
	isolation->dir = NULL;
	return cause ? -1 : 0;
}
