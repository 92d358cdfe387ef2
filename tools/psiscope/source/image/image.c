// SPDX-License-Identifier: GPL-2.0
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <stdlib.h>

#include "attach.h"
#include "format/format.h"
#include "image.h"
#include "object/capture.h"
#include "object/recount.h"
#include "object/tasks.h"
#include "object/triggers.h"

struct image {
	struct source src;
	char *path;
	struct memory *mem;
	struct vmlinux vmlinux;
	struct kernel kernel;
	struct psiscope_snapshot *snap;
	/* The cgroup that was last asked for, to spare the search for it. */
	struct cgroup chosen;
};

struct groups {
	struct image *image;
	source_group_fn *fn;
	void *arg;
};

/* Whether an int, a bool or a static key is set: each begins with its low byte. */
static enum psiscope_answer is_set(struct kernel *k, enum symbol symbol)
{
	u64 value;

	if (!kernel_symbol(k, symbol) || kernel_integer(k, kernel_symbol(k, symbol), 1, &value))
		return PSISCOPE_UNKNOWN;
	return value ? PSISCOPE_YES : PSISCOPE_NO;
}

/* The system group stays where it is, but the pages of cgroups may be mapped anew. */
static int begin(struct image *image, bool cgroups)
{
	struct kernel *k = &image->kernel;

	kernel_begin(k);
	if (cgroups && kernel_moving(k))
		vm_flush(&k->vm);
	image->src.psi_bug = is_set(k, SYM_PSI_BUG);
	image->src.irq_accounting = is_set(k, SYM_CLOCK_IRQTIME);
	return attach_verify(k);
}

/* Past the deadline every read fails, which a walk mistakes for removed cgroups. */
static int end(struct image *image, int ret)
{
	ret = kernel_in_time(&image->kernel) ?: ret;
	if (ret < 0)
		set_failure("%s: %s", image->path, failure());
	return ret;
}

/* Return 1, or 0 if the cgroup went away meanwhile, or the result of fail(). */
static int capture(struct image *image, const struct cgroup *cgroup)
{
	struct kernel *k = &image->kernel;

	return cgroup_captured(k, cgroup, capture_group(k, cgroup->group, image->snap));
}

static int choose(const struct cgroup *cgroup, const struct psiscope_group *name, void *arg)
{
	struct cgroup *chosen = arg;

	if (cgroup->id != chosen->id)
		return 0;
	*chosen = *cgroup;
	return 1;
}

static int capture_id(struct image *image, u64 id)
{
	struct cgroup *chosen = &image->chosen;
	int ret = 1;

	if (chosen->id != id || !chosen->group) {
		*chosen = (struct cgroup){ .id = id };
		ret = cgroups_walk(&image->kernel, choose, chosen);
	}
	if (ret > 0)
		ret = capture(image, chosen);
	if (ret)
		return ret < 0 ? -1 : 0;
	set_failure("no cgroup has the id %llu", id);
	return SOURCE_GONE;
}

static int image_snapshot(struct source *src, u64 cgroup, const struct psiscope_snapshot **snap)
{
	struct image *image = container_of(src, struct image, src);

	*snap = image->snap;
	return end(image, begin(image, cgroup != PSISCOPE_ROOT_CGROUP) ?:
			  capture_id(image, cgroup));
}

static int give_group(const struct cgroup *cgroup, const struct psiscope_group *name, void *arg)
{
	const struct groups *groups = arg;
	int ret = capture(groups->image, cgroup);

	return ret <= 0 ? ret : groups->fn(name, groups->image->snap, groups->arg);
}

static int image_groups(struct source *src, source_group_fn *fn, void *arg)
{
	struct image *image = container_of(src, struct image, src);
	struct groups groups = { image, fn, arg };

	return end(image, begin(image, true) ?: cgroups_walk(&image->kernel, give_group, &groups));
}

static int image_tasks(struct source *src, source_task_fn *fn, void *arg)
{
	struct image *image = container_of(src, struct image, src);
	struct holders holders = {};
	int ret = begin(image, true) ?: tasks_read(&image->kernel, &holders);

	for (size_t i = 0; !ret && i < holders.count; i++)
		ret = fn(&holders.holder[i].task, arg);
	free(holders.holder);
	return end(image, ret);
}

struct trigger_walk {
	struct image *image;
	source_trigger_fn *fn;
	void *arg;
	struct triggers list;
	bool partial;
};

static int give_triggers(const struct cgroup *cgroup, const struct psiscope_group *name, void *arg)
{
	struct trigger_walk *walk = arg;
	struct kernel *k = &walk->image->kernel;
	struct psiscope_snapshot *snap = walk->image->snap;
	int ret = cgroup_captured(k, cgroup, triggers_capture(k, cgroup, snap, &walk->list));

	if (ret <= 0)
		return ret;
	walk->partial |= walk->list.unreadable;
	for (size_t i = 0; i < walk->list.count; i++)
		walk->fn(&walk->list.trigger[i], snap, walk->arg);
	return 0;
}

static int image_triggers(struct source *src, source_trigger_fn *fn, void *arg)
{
	struct image *image = container_of(src, struct image, src);
	struct trigger_walk walk = { .image = image, .fn = fn, .arg = arg };
	int ret = begin(image, true) ?: cgroups_walk(&image->kernel, give_triggers, &walk);

	free(walk.list.trigger);
	return end(image, ret) ?: walk.partial ? SOURCE_PARTIAL : 0;
}

static int image_counts(struct source *src, source_count_fn *fn, void *arg)
{
	struct image *image = container_of(src, struct image, src);

	return end(image, begin(image, true) ?: recount_groups(&image->kernel, fn, arg));
}

static void image_close(struct source *src)
{
	struct image *image = container_of(src, struct image, src);

	detach_kernel(&image->kernel);
	btf__free(image->vmlinux.btf);
	if (image->mem)
		image->mem->ops->close(image->mem);
	free(image->snap);
	free(image->path);
	free(image);
}

static const struct source_ops image_ops = {
	.snapshot	= image_snapshot,
	.groups		= image_groups,
	.close		= image_close,
	.tasks		= image_tasks,
	.triggers	= image_triggers,
	.counts		= image_counts,
};

bool image_probe(int fd)
{
	return format_probe(fd);
}

static int attach(struct image *image, int fd)
{
	image->mem = format_open(fd);
	if (!image->mem || attach_kernel(&image->kernel, image->mem, &image->vmlinux))
		return -1;
	return begin(image, false);
}

struct source *image_open(const char *path, int fd, const char *vmlinux)
{
	struct image *image = xzalloc(sizeof(*image));
	struct kernel *k = &image->kernel;

	libbpf_set_print(NULL);
	image->path = xstrdup(path);
	if ((vmlinux && vmlinux_read(&image->vmlinux, vmlinux)) || end(image, attach(image, fd))) {
		image_close(&image->src);
		return NULL;
	}

	image->snap = capture_alloc(k);
	image->src.ops = &image_ops;
	image->src.via = image->mem->virtual ? VIA_KCORE : VIA_IMAGE;
	image->src.gives = SOURCE_TASKS | SOURCE_TRIGGERS | SOURCE_COUNTS;
	image->src.kind = kernel_moving(k) ? SOURCE_LIVE : SOURCE_INSTANT;
	memcpy(image->src.release, k->info.release, sizeof(image->src.release));
	return &image->src;
}
