// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"
#include "source/cgroup.h"
#include "text_file.h"
#include "threads.h"
#include "util/util.h"

#define DIRECTORY	(O_RDONLY | O_DIRECTORY | O_CLOEXEC)
/* With more threads than this, the last reading is of the notable ones alone. */
#define FEW_THREADS	1000
/* A process that has this much resident is notable, as is a task that ran or waited so long. */
#define LARGE		(8 << 20)
#define ACTIVE_NS	(10 * NSEC_PER_MSEC)

/* What is mounted on @mount may be a part of the hierarchy. The last such mount covers the others. */
static char *mounted_part(const char *mount)
{
	FILE *mounts = fopen("/proc/self/mountinfo", "re");
	char *root, *dir, *part = xstrdup("");

	while (mounts && fscanf(mounts, "%*d %*d %*s %ms %ms %*[^\n]", &root, &dir) == 2) {
		if (!strcmp(dir, mount)) {
			free(part);
			part = xstrdup(root[1] ? root : "");
		}
		free(root);
		free(dir);
	}
	if (mounts)
		fclose(mounts);
	return part;
}

void host_open(struct host *host)
{
	char mount[PATH_MAX] = "";

	*host = (struct host){ .top = find_mount("cgroup2", mount) ? open(mount, DIRECTORY) : -1 };
	host->top_path = mounted_part(mount);
	host->cgroups = read_descendants(host->top);
}

void host_close(struct host *host)
{
	if (host->top >= 0)
		close(host->top);
	evidence_free(&host->before);
	free(host->top_path);
}

/* A path as the kernel gives it, from the top of the mount; or NULL if it is outside that. */
static const char *from_top(const struct host *host, const char *path)
{
	if (!path || !begins(path, host->top_path))
		return NULL;
	path += strlen(host->top_path);
	/* In a cgroup namespace, that is how the path of an outsider begins. */
	if (begins(path, "/..") && (!path[3] || path[3] == '/'))
		return NULL;
	return !*path ? "/" : *path == '/' ? path : NULL;
}

static u64 id_at(const struct host *host, const char *path)
{
	struct stat st;

	if (!path)
		return 0;
	return fstatat(host->top, path[0] && path[1] ? path + 1 : ".", &st, 0) ? 0 : st.st_ino;
}

const char *host_own_cgroup(const struct host *host)
{
	return from_top(host,
			thread_cgroup(&(struct thread){ .who.tid = getpid(), .tgid = getpid() }));
}

int host_name_cgroup(u32 pid, char name[PATH_MAX])
{
	struct thread thread = {};
	struct host host;
	const char *path;
	u64 id;

	if (!read_thread(&thread, pid, pid))
		return fail("there is no process %u", pid);
	host_open(&host);
	path = thread_cgroup(&thread);
	snprintf(name, PATH_MAX, "%s", path ?: "");
	id = id_at(&host, from_top(&host, path));
	if (id)
		snprintf(name, PATH_MAX, "%llu", id);
	else if (host.top >= 0)
		*name = '\0';
	host_close(&host);
	return *name ? 0 :
		       fail("process %u is in no cgroup of the v2 hierarchy that is in view", pid);
}

void host_lineage(const struct host *host, const char *path, host_group_fn *fn, void *arg)
{
	char *copy = xstrdup(path);
	struct psiscope_group group = { .id = id_at(host, "/"), .path = "/" };

	group.parent = group.id == PSISCOPE_ROOT_CGROUP ? 0 : PSISCOPE_ROOT_CGROUP;
	for (size_t len = 0, all = strlen(copy); group.id;) {
		fn(&group, arg);
		if (len + 1 >= all)
			break;
		copy[len] = '/';
		len += 1 + strcspn(copy + len + 1, "/");
		copy[len] = '\0';
		group = (struct psiscope_group){
			.id = id_at(host, copy), .parent = group.id, .path = copy
		};
	}
	free(copy);
}

static bool runs_or_blocks(const struct thread *thread)
{
	return thread->state == 'R' || thread->state == 'D';
}

static bool notable(const struct thread *thread)
{
	return runs_or_blocks(thread) || thread->memory >= LARGE;
}

/* Those that may be stalled, then the largest. */
static int by_note(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return compare(runs_or_blocks(b), runs_or_blocks(a)) ?: compare(b->memory, a->memory);
}

void host_begin_threads(struct host *host, u64 time, host_group_fn *fn, void *arg)
{
	struct evidence *before = &host->before;

	host->began = monotonic_ns();
	read_threads(before, time ? host->began + time : U64_MAX);
	if (fn && before->nr_threads)
		qsort(before->threads, before->nr_threads, sizeof(struct thread), by_note);
	for (size_t i = 0; fn && i < before->nr_threads && notable(&before->threads[i]); i++) {
		const char *path = from_top(host, thread_cgroup(&before->threads[i]));

		if (path)
			host_lineage(host, path, fn, arg);
	}
	evidence_sort(before);
}

int host_open_cgroup(const struct host *host, const struct psiscope_group *group)
{
	struct psiscope_group within = { .id = group->id, .path = from_top(host, group->path) };
	int dir = open_cgroup(host->top, group);

	/* The pressure files' paths are from the top of the mount, and the other sources' are not. */
	return dir < 0 && within.path ? open_cgroup(host->top, &within) : dir;
}

bool host_read_usage(const struct host *host, const struct psiscope_group *group,
		     struct usage *usage)
{
	struct controls files = { .dir = host_open_cgroup(host, group) };
	bool there;

	*usage = (struct usage){ .cgroup = group->id };
	there = files.dir >= 0 && read_cgroup_usage(usage, &files);
	controls_close(&files);
	return there;
}

void host_begin_usage(struct host *host, const struct cgroup_table *table)
{
	struct evidence *before = &host->before, known = *before;

	if (!before->nr_usages)
		read_machine_usage(APPEND(before->usages, before->nr_usages));
	for (size_t i = 0; i < table->nr; i++) {
		const struct psiscope_group *group = &table->entries[i].group;
		struct usage usage;

		/* The part that is in order. */
		known.usages = before->usages;
		if (group->id != PSISCOPE_ROOT_CGROUP && !evidence_usage(&known, group->id) &&
		    host_read_usage(host, group, &usage))
			*APPEND(before->usages, before->nr_usages) = usage;
	}
	evidence_sort(before);
}

static void end_usage(const struct host *host, const struct cgroup_table *table, bool all,
		      struct evidence *evidence)
{
	const struct usage *machine = host->before.usages, born = { .elapsed = machine->elapsed };
	struct usage usage = {};

	read_machine_usage(&usage);
	usage.descendants = read_descendants(host->top);
	usage_subtract(&usage, machine);
	*APPEND(evidence->usages, evidence->nr_usages) = usage;

	for (size_t i = 0; i < table->nr; i++) {
		const struct psiscope_group *group = &table->entries[i].group;
		const struct usage *before = evidence_usage(&host->before, group->id);

		if (before == machine || !(before || all) || !host_read_usage(host, group, &usage))
			continue;
		usage_subtract(&usage, before ?: &born);
		*APPEND(evidence->usages, evidence->nr_usages) = usage;
	}
}

static void revisit(struct evidence *evidence, u32 tgid, u32 tid)
{
	struct thread thread = {};

	if (evidence->nr_threads < FEW_THREADS && read_thread(&thread, tgid, tid))
		*APPEND(evidence->threads, evidence->nr_threads) = thread;
}

static void revisit_notable(const struct evidence *before, struct evidence *evidence)
{
	for (size_t i = 0; i < before->nr_threads; i++) {
		if (notable(&before->threads[i]))
			revisit(evidence, before->threads[i].tgid, before->threads[i].who.tid);
	}
	for (size_t i = 0; i < evidence->stalls.nr; i++) {
		const struct stall *line = &evidence->stalls.lines[i];
		const struct thread *known = evidence_thread(before, line->who.tid);

		if (line->wait == PSISCOPE_WAIT_CPU && !line->behind && line->who.tid &&
		    line->ns >= ACTIVE_NS && !(known && notable(known)))
			revisit(evidence, line->tgid, line->who.tid);
	}
}

void host_place(const struct host *host, struct thread *thread)
{
	const char *path = thread_cgroup(thread);

	thread->who.cgroup = path && host->top >= 0 ? id_at(host, from_top(host, path)) :
						      PSISCOPE_ROOT_CGROUP;
}

static void end_threads(const struct host *host, struct evidence *evidence)
{
	const struct thread born = { .elapsed = host->began };

	/* The module's tids would name other tasks here. */
	if (evidence->has_stalls && !threads_are_global())
		return;
	evidence->unread = host->before.unread;
	if (host->before.unread || host->before.nr_threads > FEW_THREADS)
		revisit_notable(&host->before, evidence);
	else
		read_threads(evidence, U64_MAX);

	for (size_t i = 0; i < evidence->nr_threads; i++) {
		struct thread *thread = &evidence->threads[i];

		thread_subtract(thread, evidence_thread(&host->before, thread->who.tid) ?: &born);
		if (notable(thread) || thread->ran + thread->waited >= ACTIVE_NS)
			host_place(host, thread);
	}
}

/* Under cgroup v1, the cpu controller throttles where this does not look. */
bool host_sees_limits(const struct host *host)
{
	const char *controllers = text_file(host->top, "cgroup.controllers");

	return (strstr(controllers, "cpu ") || strstr(controllers, "cpu\n")) &&
	       id_at(host, "/") == PSISCOPE_ROOT_CGROUP;
}

void host_end(struct host *host, const struct cgroup_table *table, bool all,
	      struct evidence *evidence)
{
	evidence->sees_limits = host_sees_limits(host);
	evidence->has_host = true;
	evidence->cpus = (u32)sysconf(_SC_NPROCESSORS_ONLN);
	evidence->page_size = getpagesize();
	evidence->self = evidence->has_stalls && !threads_are_global() ? 0 : getpid();
	end_usage(host, table, all, evidence);
	end_threads(host, evidence);
	evidence_sort(evidence);
}
