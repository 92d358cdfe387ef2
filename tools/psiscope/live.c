// SPDX-License-Identifier: GPL-2.0
/* The running kernel, through the module's files in debugfs. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cgroup.h"
#include "core/binary.h"
#include "parse.h"
#include "util.h"

/* In the file "cgroup", a record begins at its id shifted by this. */
#define CGROUP_SHIFT	24

/**
 * struct live - the module
 * @src: the source
 * @dir: its directory
 * @binary: snapshot.bin, once it has been needed
 * @watch: the file that keeps the watcher on, once it has been needed
 * @buffer: room for any snapshot.bin; only what is read is ever touched
 * @snap: the latest snapshot of the system
 * @parser: the latest snapshot of a cgroup
 */
struct live {
	struct source src;
	int dir;
	int binary;
	int watch;
	void *buffer;
	struct psiscope_snapshot *snap;
	struct parser parser;
};

static struct live *live_of(struct source *src)
{
	return container_of(src, struct live, src);
}

/* Takes over @fd. */
static int read_lines(int fd, const char *name, source_line_fn *fn, void *arg)
{
	FILE *file = fdopen(fd, "r");
	char *text = NULL;
	size_t size = 0;
	int err = 0;

	if (!file) {
		close(fd);
		return fail("cannot read the module's %s: %m", name);
	}
	while (!err && getline(&text, &size, file) > 0) {
		text[strcspn(text, "\n")] = '\0';
		err = fn(text, arg);
	}
	if (!err && ferror(file))
		err = errno == ENOENT ? fail("there is no such cgroup") :
					fail("cannot read the module's %s: %m", name);
	free(text);
	fclose(file);
	return err;
}

static int absence_line(char *text, void *subject)
{
	return parse_absence(text, subject);
}

/* @subject is the line of "info" that tells why the file might not open. */
static int open_file(struct live *live, const char *name, const char *subject)
{
	int fd = openat(live->dir, name, O_RDONLY | O_CLOEXEC);
	int cause = errno, info;

	if (fd >= 0)
		return fd;
	info = cause == EOPNOTSUPP ? openat(live->dir, "info", O_RDONLY | O_CLOEXEC) : -1;
	if (info >= 0 && read_lines(info, "info", absence_line, (void *)subject))
		return -1;
	return fail("cannot open the module's %s: %s", name, strerror(cause));
}

static int walk(struct source *src, const char *name, source_line_fn *fn, void *arg)
{
	int fd = open_file(live_of(src), name, name);

	return fd < 0 ? -1 : read_lines(fd, name, fn, arg);
}

struct group_walk {
	struct parser *parser;
	source_group_fn *fn;
	void *arg;
};

/* With no callback, the walk ends at the first group. */
static int group_line(char *text, void *arg)
{
	struct group_walk *groups = arg;
	struct line line;
	int done;

	if (line_parse(&line, text))
		return -1;
	done = parser_feed(groups->parser, &line);
	if (done <= 0 || !groups->fn)
		return done;
	return groups->fn(&groups->parser->group, groups->parser->snap, groups->arg);
}

static int read_groups(struct live *live, int fd, source_group_fn *fn, void *arg)
{
	struct group_walk groups = { &live->parser, fn, arg };

	parser_free(&live->parser);
	live->parser = (struct parser){};
	return read_lines(fd, "cgroups", group_line, &groups);
}

static int read_cgroup(struct live *live, u64 id)
{
	int fd = open_file(live, "cgroup", "cgroups");
	int found = 0;

	if (fd < 0)
		return -1;
	if (id >> (63 - CGROUP_SHIFT) || lseek(fd, (off_t)(id << CGROUP_SHIFT), SEEK_SET) < 0)
		close(fd);
	else
		found = read_groups(live, fd, NULL, NULL);
	if (found > 0)
		return 0;
	return fail("id %llu: %s; to list the ids, type: find /sys/fs/cgroup -type d | xargs ls -di",
		    id, found ? failure() : "there is no such cgroup");
}

static int live_snapshot(struct source *src, u64 cgroup,
			 const struct psiscope_snapshot **snap)
{
	struct live *live = live_of(src);
	ssize_t len;

	if (cgroup != PSISCOPE_ROOT_CGROUP) {
		if (read_cgroup(live, cgroup))
			return -1;
		*snap = live->parser.snap;
		return 0;
	}

	if (live->binary < 0)
		live->binary = open_file(live, "snapshot.bin", "psi");
	if (live->binary < 0)
		return -1;
	len = pread(live->binary, live->buffer, psiscope_binary_size(PSISCOPE_MAX_CPUS), 0);
	if (len < 0)
		return fail("cannot read the module's snapshot.bin: %m");
	if (parse_binary(&live->snap, live->buffer, len))
		return -1;
	*snap = live->snap;
	return 0;
}

static int live_groups(struct source *src, source_group_fn *fn, void *arg)
{
	struct live *live = live_of(src);
	int fd = open_file(live, "cgroups", "cgroups");

	/* Without PSI for cgroups there is still the system's group. */
	if (fd < 0)
		fd = open_file(live, "snapshot", "psi");
	return fd < 0 ? -1 : read_groups(live, fd, fn, arg);
}

static int live_find(struct source *src, const char *name, struct psiscope_group *group)
{
	struct live *live = live_of(src);
	u64 id = PSISCOPE_ROOT_CGROUP;

	if (name && cgroup_stat(name, &id))
		return -1;
	if (!id)
		return cgroup_search(src, name, group);

	if (id == PSISCOPE_ROOT_CGROUP)
		*group = (struct psiscope_group){ .id = id, .path = "/" };
	else if (!read_cgroup(live, id))
		*group = live->parser.group;
	else
		return -1;
	group->path = xstrdup(group->path);
	return 0;
}

static int live_tasks(struct source *src, source_task_fn *fn, void *arg)
{
	struct task_walk tasks = { fn, arg };

	return walk(src, "tasks", parse_task, &tasks);
}

static int live_findings(struct source *src, source_line_fn *fn, void *arg)
{
	return walk(src, "check", fn, arg);
}

static int live_events(struct source *src, source_line_fn *fn, void *arg)
{
	return walk(src, "events", fn, arg);
}

static int live_watch(struct source *src)
{
	struct live *live = live_of(src);

	if (live->watch < 0)
		live->watch = open_file(live, "watch", "watch");
	src->watched = live->watch >= 0;
	return src->watched ? 0 : -1;
}

static void live_close(struct source *src)
{
	struct live *live = live_of(src);

	if (live->watch >= 0)
		close(live->watch);
	if (live->binary >= 0)
		close(live->binary);
	close(live->dir);
	parser_free(&live->parser);
	free(live->snap);
	free(live->buffer);
	free(live);
}

static const struct source_ops live_ops = {
	.snapshot = live_snapshot,
	.groups = live_groups,
	.close = live_close,
	.tasks = live_tasks,
	.findings = live_findings,
	.events = live_events,
	.find = live_find,
	.watch = live_watch,
};

static int refused(void)
{
	if (geteuid())
		return fail("only root can read the module's files; type: sudo psiscope ...");
	return fail("cannot enter debugfs, even as root: %m");
}

static int open_directory(void)
{
	char mount[PATH_MAX], path[PATH_MAX + sizeof("/psiscope")];
	int dir;

	if (!find_mount("debugfs", mount))
		return fail("debugfs is not mounted; type: %s",
			    "sudo mount -t debugfs none /sys/kernel/debug");
	snprintf(path, sizeof(path), "%s/psiscope", mount);
	dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (dir < 0 && errno == ENOENT)
		return fail("the module is not loaded; type: %s",
			    "sudo modprobe psiscope (or: sudo insmod psiscope.ko)");
	if (dir < 0)
		return refused();
	if (!faccessat(dir, "info", R_OK, AT_EACCESS))
		return dir;
	refused();
	close(dir);
	return -1;
}

static int info_line(char *text, void *src)
{
	return parse_info(src, text);
}

struct source *live_open(void)
{
	int dir = open_directory();
	struct live *live;

	if (dir < 0)
		return NULL;
	live = xzalloc(sizeof(*live));
	live->src.ops = &live_ops;
	live->src.kind = SOURCE_LIVE;
	live->dir = dir;
	live->binary = -1;
	live->watch = -1;
	live->buffer = xrealloc(NULL, psiscope_binary_size(PSISCOPE_MAX_CPUS));
	if (!walk(&live->src, "info", info_line, &live->src))
		return &live->src;
	live_close(&live->src);
	return NULL;
}
