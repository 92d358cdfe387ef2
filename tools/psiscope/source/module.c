// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cgroup.h"
#include "core/binary.h"
#include "core/names.h"
#include "module.h"
#include "text/parse.h"
#include "text/verdict.h"
#include "util/util.h"

/* In the file "cgroup", a record begins at its id shifted by this. */
#define CGROUP_SHIFT	24

/**
 * struct module - the module
 * @src: the source
 * @dir: its directory
 * @binary: snapshot.bin, once it has been needed
 * @watch: the file that keeps the watcher on, once it has been needed
 * @groups: cgroups.bin, likewise; or NULL
 * @groups_buffer: its buffer
 * @buffer: room for any snapshot.bin; only what is read is ever touched
 * @snap: the latest binary snapshot
 * @parser: the latest in text
 */
struct module {
	struct source src;
	int dir;
	int binary;
	int watch;
	FILE *groups;
	char groups_buffer[8 * BUFSIZ];
	void *buffer;
	struct psiscope_snapshot *snap;
	struct parser parser;
};

static struct module *module_of(struct source *src)
{
	return container_of(src, struct module, src);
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
	if (!err && ferror(file) && errno == ENOENT)
		err = SOURCE_GONE;
	else if (!err && ferror(file))
		err = fail("cannot read the module's %s: %m", name);
	free(text);
	fclose(file);
	return err;
}

static int absence_line(char *text, void *subject)
{
	return parse_absence(text, subject);
}

/* @subject is the line of "info" that tells why the file might not open. */
static int open_file(int dir, const char *name, const char *subject)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);
	int cause = errno, info = -1;

	if (fd >= 0)
		return fd;
	if (cause == EOPNOTSUPP)
		info = openat(dir, "info", O_RDONLY | O_CLOEXEC);
	if (info < 0 || !read_lines(info, "info", absence_line, (void *)subject))
		set_failure("cannot open the module's %s: %s", name, strerror(cause));
	errno = cause;
	return -1;
}

static int walk(struct source *src, const char *name, source_line_fn *fn, void *arg)
{
	int fd = open_file(module_of(src)->dir, name, name);

	if (fd < 0)
		return -1;
	return read_lines(fd, name, fn, arg);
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

static int read_groups(struct module *module, int fd, source_group_fn *fn, void *arg)
{
	struct group_walk groups = { &module->parser, fn, arg };

	parser_free(&module->parser);
	module->parser = (struct parser){};
	return read_lines(fd, "cgroups", group_line, &groups);
}

static int read_cgroup(struct module *module, u64 id)
{
	int fd = open_file(module->dir, "cgroup", "cgroups");
	int found = 0;

	if (fd < 0)
		return -1;
	if (id >> (63 - CGROUP_SHIFT) || lseek(fd, (off_t)(id << CGROUP_SHIFT), SEEK_SET) < 0)
		close(fd);
	else
		found = read_groups(module, fd, NULL, NULL);
	if (found > 0)
		return 0;
	if (found && found != SOURCE_GONE)
		return -1;
	set_failure("id %llu: there is no such cgroup; to list the ids, type: %s", id,
		    "find /sys/fs/cgroup -type d | xargs ls -di");
	return SOURCE_GONE;
}

static int module_snapshot(struct source *src, u64 cgroup,
			   const struct psiscope_snapshot **snap)
{
	struct module *module = module_of(src);
	ssize_t len;

	if (cgroup != PSISCOPE_ROOT_CGROUP) {
		int err = read_cgroup(module, cgroup);

		*snap = module->parser.snap;
		return err;
	}

	if (module->binary < 0)
		module->binary = open_file(module->dir, "snapshot.bin", "psi");
	if (module->binary < 0)
		return -1;
	len = pread(module->binary, module->buffer, psiscope_binary_size(PSISCOPE_MAX_CPUS), 0);
	if (len < 0)
		return fail("cannot read the module's snapshot.bin: %m");
	if (parse_binary(&module->snap, module->buffer, len))
		return -1;
	*snap = module->snap;
	return 0;
}

/* Returns 1 for a group, 0 at the end, or the result of fail(). */
static int read_binary_group(struct module *module, FILE *file, struct psiscope_group *group,
			     char path[PATH_MAX])
{
	struct psiscope_binary_group head;
	size_t path_size, size;

	if (fread(&head, sizeof(head), 1, file) != 1) {
		if (ferror(file))
			return fail("cannot read the module's cgroups.bin: %m");
		return 0;
	}
	path_size = le32_to_cpu(head.path_size);
	size = le32_to_cpu(head.snapshot_size);
	if (!path_size || path_size > PATH_MAX || size > psiscope_binary_size(PSISCOPE_MAX_CPUS) ||
	    fread(path, path_size, 1, file) != 1 || fread(module->buffer, size, 1, file) != 1)
		return fail("cannot read the module's cgroups.bin: a record is cut short");
	*group = (struct psiscope_group){
		le64_to_cpu(head.id), le64_to_cpu(head.parent), path, head.truncated
	};
	if (parse_binary(&module->snap, module->buffer, size))
		return -1;
	return 1;
}

/* Without PSI for cgroups, there is still the system's group. */
static int give_system(struct source *src, source_group_fn *fn, void *arg)
{
	const struct psiscope_group root = { .id = PSISCOPE_ROOT_CGROUP, .path = "/" };
	const struct psiscope_snapshot *snap;

	if (module_snapshot(src, root.id, &snap))
		return -1;
	return fn(&root, snap, arg);
}

static int module_groups(struct source *src, source_group_fn *fn, void *arg)
{
	struct module *module = module_of(src);
	struct psiscope_group group;
	char path[PATH_MAX];
	int more;

	if (!module->groups) {
		int fd = open_file(module->dir, "cgroups.bin", "cgroups");

		if (fd < 0 && errno == EOPNOTSUPP)
			return give_system(src, fn, arg);
		if (fd < 0)
			return -1;
		module->groups = fdopen(fd, "r");
		if (!module->groups)
			return fail("cannot read the module's cgroups.bin: %m");
		setbuffer(module->groups, module->groups_buffer, sizeof(module->groups_buffer));
	}
	/* Without fflush(), stdio would give the bytes of the walk before from its buffer. */
	fflush(module->groups);
	rewind(module->groups);
	while ((more = read_binary_group(module, module->groups, &group, path)) > 0) {
		int err = fn(&group, module->snap, arg);

		if (err)
			return err;
	}
	return more;
}

static int module_some_groups(struct source *src, const struct psiscope_group *wanted, size_t nr,
			      source_group_fn *fn, void *arg)
{
	struct module *module = module_of(src);
	int err = 0;

	for (size_t i = 0; !err && i < nr; i++) {
		if (!read_cgroup(module, wanted[i].id))
			err = fn(&module->parser.group, module->parser.snap, arg);
	}
	return err;
}

static int module_find(struct source *src, const char *name, struct psiscope_group *group)
{
	struct module *module = module_of(src);
	u64 id = PSISCOPE_ROOT_CGROUP;

	if (name && cgroup_stat(name, &id))
		return -1;
	if (!id)
		return cgroup_search(src, name, group);

	if (id == PSISCOPE_ROOT_CGROUP)
		*group = (struct psiscope_group){ .id = id, .path = "/" };
	else if (!read_cgroup(module, id))
		*group = module->parser.group;
	else
		return -1;
	group->path = xstrdup(group->path);
	return 0;
}

struct tasks_walk {
	source_task_fn *fn;
	void *arg;
};

static int task_line(char *text, void *arg)
{
	const struct tasks_walk *tasks = arg;
	struct psiscope_task task;
	struct line line;

	if (line_parse(&line, text))
		return -1;
	if (strcmp(line.key, "task") != 0)
		return 0;
	if (line_task(&line, &task))
		return -1;
	return tasks->fn(&task, tasks->arg);
}

static int module_tasks(struct source *src, source_task_fn *fn, void *arg)
{
	struct tasks_walk tasks = { fn, arg };

	return walk(src, "tasks", task_line, &tasks);
}

struct trigger_walk {
	source_trigger_fn *fn;
	void *arg;
	bool partial;
};

static int trigger_line(char *text, void *arg)
{
	struct trigger_walk *triggers = arg;
	struct psiscope_trigger trigger;
	struct line line;

	if (line_parse(&line, text))
		return -1;
	triggers->partial |= !strcmp(line.key, "unreadable");
	if (strcmp(line.key, "trigger") != 0)
		return 0;
	if (line_trigger(&line, &trigger))
		return -1;
	triggers->fn(&trigger, NULL, triggers->arg);
	return 0;
}

static int module_triggers(struct source *src, source_trigger_fn *fn, void *arg)
{
	struct trigger_walk triggers = { fn, arg, false };

	if (walk(src, "triggers", trigger_line, &triggers))
		return -1;
	if (triggers.partial)
		return SOURCE_PARTIAL;
	return 0;
}

struct owner_walk {
	source_owner_fn *fn;
	void *arg;
};

static int owner_line(char *text, void *arg)
{
	const struct owner_walk *owners = arg;
	struct psiscope_owner owner;
	struct line line;

	if (line_parse(&line, text) || line_owner(&line, &owner))
		return -1;
	owners->fn(&owner, owners->arg);
	return 0;
}

static int module_owners(struct source *src, source_owner_fn *fn, void *arg)
{
	struct owner_walk owners = { fn, arg };

	return walk(src, "owners", owner_line, &owners);
}

static int verdict_line(char *text, void *verdict)
{
	struct line line;

	if (line_parse(&line, text))
		return -1;
	return verdict_feed(verdict, &line);
}

static int module_verdict(struct source *src, struct psiscope_report *report)
{
	struct verdict verdict = { .report = report };

	return walk(src, "check", verdict_line, &verdict);
}

static int module_events(struct source *src, source_line_fn *fn, void *arg)
{
	return walk(src, "events", fn, arg);
}

static int module_watch(struct source *src)
{
	struct module *module = module_of(src);

	if (module->watch < 0)
		module->watch = open_file(module->dir, "watch", "watch");
	if (module->watch < 0)
		return -1;
	src->watched = true;
	return 0;
}

static void module_close(struct source *src)
{
	struct module *module = module_of(src);

	if (module->watch >= 0)
		close(module->watch);
	if (module->groups)
		fclose(module->groups);
	if (module->binary >= 0)
		close(module->binary);
	close(module->dir);
	parser_free(&module->parser);
	free(module->snap);
	free(module->buffer);
	free(module);
}

static const struct source_ops module_ops = {
	.snapshot = module_snapshot,
	.groups = module_groups,
	.some_groups = module_some_groups,
	.close = module_close,
	.tasks = module_tasks,
	.triggers = module_triggers,
	.owners = module_owners,
	.verdict = module_verdict,
	.events = module_events,
	.find = module_find,
	.watch = module_watch,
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

int module_open_file(const char *name, const char *subject)
{
	int dir = open_directory(), fd;

	if (dir < 0)
		return -1;
	fd = open_file(dir, name, subject);
	if (fd < 0 && errno == ENOENT)
		set_failure("the loaded module has no %s; reload the module: %s", name,
			    "sudo modprobe -r psiscope && sudo modprobe psiscope");
	close(dir);
	return fd;
}

static int info_line(char *text, void *arg)
{
	static const char *const switches[] = { "unknown", "off", "on", NULL };
	char key[16], value[SOURCE_RELEASE_LEN];
	struct source *src = arg;

	if (sscanf(text, "%15s %64s", key, value) != 2)
		return 0;
	if (!strcmp(key, "release"))
		memcpy(src->release, value, strlen(value) + 1);
	if (!strcmp(key, "psi_bug") && name_index(psiscope_answer_names, value) >= 0)
		src->psi_bug = name_index(psiscope_answer_names, value);
	if (!strcmp(key, "irq_accounting") && name_index(switches, value) >= 0)
		src->irq_accounting = name_index(switches, value);
	return parse_absence(text, "psi");
}

struct source *module_open(void)
{
	int dir = open_directory();
	struct module *module;

	if (dir < 0)
		return NULL;
	module = xzalloc(sizeof(*module));
	module->src.ops = &module_ops;
	module->src.via = VIA_MODULE;
	module->src.kind = SOURCE_LIVE;
	module->src.gives = SOURCE_TASKS | SOURCE_TRIGGERS | SOURCE_VERDICT | SOURCE_EVENTS |
			    SOURCE_WATCH;
	module->dir = dir;
	module->binary = -1;
	module->watch = -1;
	module->buffer = xrealloc(NULL, psiscope_binary_size(PSISCOPE_MAX_CPUS));
	if (!walk(&module->src, "info", info_line, &module->src))
		return &module->src;
	module_close(&module->src);
	return NULL;
}
