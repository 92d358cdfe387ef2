// SPDX-License-Identifier: GPL-2.0
/*
 * Each read of a pressure file runs the kernel's aggregator, which others
 * depend on. So a reading is kept, and given again until it is a second old.
 */
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cgroup.h"
#include "cgroup_tree.h"
#include "files.h"
#include "reading.h"
#include "util/util.h"

#define PROC_PRESSURE	"/proc/pressure"

static const struct resource {
	const char *name;
	int some;
	int full;
} resources[] = {
	{ "cpu",	PSISCOPE_CPU_SOME,	PSISCOPE_CPU_FULL },
	{ "memory",	PSISCOPE_MEM_SOME,	PSISCOPE_MEM_FULL },
	{ "io",		PSISCOPE_IO_SOME,	PSISCOPE_IO_FULL },
	{ "irq",	-1,			PSISCOPE_IRQ_FULL },
};

/* @snap is NULL until the group has been read. */
struct kept {
	u64 id;
	struct psiscope_snapshot *snap;
};

/**
 * struct files - the pressure files
 * @src: the source
 * @system: /proc/pressure, or -1 in a container that hides it
 * @top: the directory at which the v2 hierarchy is mounted, or -1
 * @chosen: that of the one cgroup below it that was looked up, or -1
 * @mount: the name of @top
 * @top_id: its cgroup
 * @young: a tsearch() tree of the groups that were asked for since @aged
 * @old: those from before, which are dropped when @young takes their place
 * @aged: when it last did
 */
struct files {
	struct source src;
	int system;
	int top;
	int chosen;
	char mount[PATH_MAX];
	u64 top_id;
	void *young;
	void *old;
	u64 aged;
};

static struct files *files_of(struct source *src)
{
	return container_of(src, struct files, src);
}

static bool has(int dir, const char *name)
{
	return dir >= 0 && !faccessat(dir, name, F_OK, 0);
}

/* Writing 0 to a cgroup's cgroup.pressure hides its other pressure files. */
static bool switched_off(int dir)
{
	return has(dir, "cgroup.pressure") && !has(dir, "cpu.pressure");
}

/* Returns 0, an errno value, or the result of fail(). */
static int read_file(struct psiscope_snapshot *snap, int dir, const char *name, int some, int full)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC), cause;
	char text[1024];
	ssize_t len;

	if (fd < 0)
		return errno;
	len = read(fd, text, sizeof(text) - 1);
	cause = errno;
	close(fd);
	if (len < 0)
		return cause;
	text[len] = '\0';
	if (reading_parse(snap, text, some, full))
		return fail("the pressure file %s: %s", name, failure());
	return 0;
}

static int missing(int dir)
{
	if (has(dir, "cgroup.procs"))
		return fail("the cgroup has no pressure files; %s",
			    "they need a boot with PSI on, and without cgroup_disable=pressure");
	set_failure("the cgroup has been removed");
	return SOURCE_GONE;
}

static int read_group(struct files *files, u64 id, int dir, struct psiscope_snapshot *snap)
{
	bool proc = dir == files->system;

	snap->enabled = !switched_off(proc && files->top_id == id ? files->top : dir);
	for (size_t i = 0; snap->enabled && i < ARRAY_SIZE(resources); i++) {
		const struct resource *r = &resources[i];
		/* The kernel prints zeros for the system's cpu_full, whatever it has counted. */
		bool hidden = id == PSISCOPE_ROOT_CGROUP && r->full == PSISCOPE_CPU_FULL;
		bool irq = r->full == PSISCOPE_IRQ_FULL;
		char name[32];
		int err;

		snprintf(name, sizeof(name), proc ? "%s" : "%s.pressure", r->name);
		err = read_file(snap, dir, name, r->some, hidden ? -1 : r->full);
		if (err < 0)
			return err;
		if (irq && err == EOPNOTSUPP)
			files->src.irq_accounting = PSISCOPE_NO;
		else if (err == EOPNOTSUPP)
			return fail("PSI is switched off; boot with psi=1");
		else if (!proc && (err == ENODEV || (err == ENOENT && !irq)))
			return missing(dir);
		else if (err && !(irq && err == ENOENT))
			return fail("cannot read the pressure file %s: %s", name, strerror(err));
	}
	return 0;
}

static int by_id(const void *left, const void *right)
{
	const struct kept *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static void forget(void *kept)
{
	free(((struct kept *)kept)->snap);
	free(kept);
}

static struct kept *recall(struct files *files, u64 id)
{
	struct kept key = { .id = id }, *kept;
	struct kept **found;

	if (monotonic_ns() - files->aged >= files->src.pace) {
		tdestroy(files->old, forget);
		files->old = files->young;
		files->young = NULL;
		files->aged = monotonic_ns();
	}
	found = tfind(&key, &files->young, by_id);
	if (found)
		return *found;
	found = tfind(&key, &files->old, by_id);
	kept = found ? *found : memcpy(xzalloc(sizeof(key)), &key, sizeof(key));
	tdelete(&key, &files->old, by_id);
	return xtsearch(kept, &files->young, by_id);
}

static int take_reading(struct files *files, u64 id, int dir,
			const struct psiscope_snapshot **snap)
{
	struct kept *kept = recall(files, id);

	if (!kept->snap || monotonic_ns() - kept->snap->now >= files->src.pace) {
		struct psiscope_snapshot fresh = {};
		int err = read_group(files, id, dir, &fresh);

		if (err)
			return err;
		fresh.now = monotonic_ns();
		copy_snapshot(&kept->snap, &fresh);
	}
	*snap = kept->snap;
	return 0;
}

static int files_snapshot(struct source *src, u64 cgroup, const struct psiscope_snapshot **snap)
{
	struct files *files = files_of(src);

	if (cgroup == PSISCOPE_ROOT_CGROUP && files->system >= 0)
		return take_reading(files, cgroup, files->system, snap);
	return take_reading(files, cgroup, cgroup == files->top_id ? files->top : files->chosen,
			    snap);
}

struct group_walk {
	struct files *files;
	source_group_fn *fn;
	void *arg;
};

static int give_group(const struct psiscope_group *group, int dir, void *arg)
{
	const struct group_walk *walk = arg;
	struct files *files = walk->files;
	const struct psiscope_snapshot *snap;
	int err;

	/* The root's files repeat those in /proc/pressure. */
	if (group->id == PSISCOPE_ROOT_CGROUP && files->system >= 0)
		return 0;
	err = take_reading(files, group->id, dir, &snap);
	files->src.unreadable += err && err != SOURCE_GONE;
	return err ? 0 : walk->fn(group, snap, walk->arg);
}

static int files_groups(struct source *src, source_group_fn *fn, void *arg)
{
	const struct psiscope_group root = { .id = PSISCOPE_ROOT_CGROUP, .path = "/" };
	struct files *files = files_of(src);
	struct group_walk walk = { files, fn, arg };
	struct cgroup_tree tree = { .mount = files->mount, .visit = give_group, .arg = &walk };
	const struct psiscope_snapshot *snap;
	int err = 0;

	src->unreadable = 0;
	if (files->system >= 0) {
		err = take_reading(files, root.id, files->system, &snap) ?: fn(&root, snap, arg);
		tree.parent = root.id;
	}
	if (!err && files->top >= 0)
		err = cgroup_tree_walk(&tree);
	src->unreadable += tree.closed;
	return err;
}

static int files_some_groups(struct source *src, const struct psiscope_group *wanted, size_t nr,
			     source_group_fn *fn, void *arg)
{
	struct files *files = files_of(src);
	struct group_walk walk = { files, fn, arg };
	const struct psiscope_snapshot *snap;
	int err = 0;

	src->unreadable = 0;
	for (size_t i = 0; !err && i < nr; i++) {
		const struct psiscope_group *group = &wanted[i];
		int dir;

		if (group->id == PSISCOPE_ROOT_CGROUP && files->system >= 0) {
			err = take_reading(files, group->id, files->system, &snap) ?:
			      fn(group, snap, arg);
			continue;
		}
		dir = open_cgroup(files->top, group);
		if (dir >= 0) {
			err = give_group(group, dir, &walk);
			close(dir);
		}
	}
	return err;
}

struct search {
	struct files *files;
	struct psiscope_group *group;
};

static int choose(const struct psiscope_group *group, int dir, void *arg)
{
	const struct search *search = arg;

	if (group->id != search->group->id)
		return 0;
	if (group->id != search->files->top_id) {
		search->files->chosen = fcntl(dir, F_DUPFD_CLOEXEC, 0);
		if (search->files->chosen < 0)
			return fail("cannot keep cgroup %s open: %m", group->path);
	}
	*search->group = *group;
	search->group->path = xstrdup(group->path);
	return 1;
}

static int files_find(struct source *src, const char *name, struct psiscope_group *group)
{
	struct files *files = files_of(src);
	struct search search = { files, group };
	struct cgroup_tree tree = { .mount = files->mount, .visit = choose, .arg = &search };
	int found;

	*group = (struct psiscope_group){
		.id = files->system >= 0 ? PSISCOPE_ROOT_CGROUP : files->top_id
	};
	if (name && cgroup_stat(name, &group->id))
		return -1;
	if (group->id == PSISCOPE_ROOT_CGROUP && files->system >= 0) {
		group->path = xstrdup("/");
		return 0;
	}
	if (files->top < 0)
		return fail("cgroup v2 is not mounted, so the files tell only of the system");

	found = cgroup_tree_walk(&tree);
	if (found)
		return found < 0 ? -1 : 0;
	return fail("there is no cgroup %s that this user can read in %s", name ?: "/", files->mount);
}

static void files_close(struct source *src)
{
	struct files *files = files_of(src);
	const int dirs[] = { files->system, files->top, files->chosen };

	for (size_t i = 0; i < ARRAY_SIZE(dirs); i++) {
		if (dirs[i] >= 0)
			close(dirs[i]);
	}
	tdestroy(files->young, forget);
	tdestroy(files->old, forget);
	free(files);
}

static const struct source_ops files_ops = {
	.snapshot = files_snapshot,
	.groups = files_groups,
	.some_groups = files_some_groups,
	.close = files_close,
	.find = files_find,
};

struct source *files_open(void)
{
	const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
	struct files *files = xzalloc(sizeof(*files));
	struct utsname uts;
	struct stat st;

	files->src = (struct source){
		.ops = &files_ops,
		.via = VIA_FILES,
		.kind = SOURCE_LIVE,
		.rounded = true,
		.pace = NSEC_PER_SEC,
	};
	uname(&uts);
	memcpy(files->src.release, uts.release, sizeof(files->src.release));

	files->chosen = -1;
	files->system = access(PROC_PRESSURE "/cpu", R_OK) ? -1 : open(PROC_PRESSURE, flags);
	files->top = find_mount("cgroup2", files->mount) ? open(files->mount, flags) : -1;
	if (files->top >= 0 && !fstat(files->top, &st)) {
		files->top_id = st.st_ino;
		files->src.contained = files->top_id != PSISCOPE_ROOT_CGROUP;
	}
	if (files->system >= 0 || has(files->top, "cpu.pressure"))
		return &files->src;

	set_failure("there is no " PROC_PRESSURE "; %s",
		    "PSI needs Linux 4.20 with CONFIG_PSI, and may need psi=1 at boot");
	files_close(&files->src);
	return NULL;
}
