// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "core/binary.h"
#include "saved.h"
#include "text/parse.h"
#include "text/scan.h"
#include "util/util.h"

/* More than a snapshot.bin of the most CPUs, each with the largest record. */
#define BINARY_MAX	(33UL << 20)

struct saved {
	struct source src;
	struct contents has;
};

static const struct contents *contents_of(struct source *src)
{
	return &container_of(src, struct saved, src)->has;
}

static int saved_snapshot(struct source *src, u64 cgroup, const struct psiscope_snapshot **snap)
{
	*snap = contents_snapshot(contents_of(src), cgroup);
	return *snap ? 0 : fail("the file has no cgroup with id %llu", cgroup);
}

static int saved_groups(struct source *src, source_group_fn *fn, void *arg)
{
	const struct contents *has = contents_of(src);
	int err = 0;

	for (size_t i = 0; !err && i < has->nr_groups; i++)
		err = fn(&has->groups[i].group, has->groups[i].snap, arg);
	return err;
}

static int saved_tasks(struct source *src, source_task_fn *fn, void *arg)
{
	const struct contents *has = contents_of(src);
	int err = 0;

	for (size_t i = 0; !err && i < has->nr_tasks; i++)
		err = fn(&has->tasks[i], arg);
	return err;
}

static int saved_triggers(struct source *src, source_trigger_fn *fn, void *arg)
{
	const struct contents *has = contents_of(src);

	for (size_t i = 0; i < has->nr_triggers; i++)
		fn(&has->triggers[i], contents_snapshot(has, has->triggers[i].cgroup), arg);
	return has->unreadable_triggers ? SOURCE_PARTIAL : 0;
}

static int saved_verdict(struct source *src, struct psiscope_report *report)
{
	const struct contents *has = contents_of(src);

	for (size_t i = 0; i < has->nr_findings; i++)
		psiscope_report_finding(report, &has->findings[i]);
	psiscope_report_merge(report, &has->result);
	return 0;
}

static int saved_events(struct source *src, source_line_fn *fn, void *arg)
{
	const struct contents *has = contents_of(src);
	int err = 0;

	for (size_t i = 0; !err && i < has->nr_events; i++) {
		char *copy = xstrdup(has->events[i]);

		err = fn(copy, arg);
		free(copy);
	}
	return err;
}

static void saved_close(struct source *src)
{
	struct saved *saved = container_of(src, struct saved, src);

	contents_free(&saved->has);
	free(saved);
}

static const struct source_ops saved_ops = {
	.snapshot = saved_snapshot,
	.groups = saved_groups,
	.close = saved_close,
	.tasks = saved_tasks,
	.triggers = saved_triggers,
	.verdict = saved_verdict,
	.events = saved_events,
};

static int read_binary(struct contents *has, struct input *in)
{
	const struct psiscope_group root = { .id = PSISCOPE_ROOT_CGROUP, .path = "/" };
	struct psiscope_snapshot *snap = NULL;
	void *data = xrealloc(NULL, BINARY_MAX);
	size_t len = input_read(in, data, BINARY_MAX);
	int err = input_error(in);

	if (!err && parse_binary(&snap, data, len))
		err = fail("%s: %s", in->name, failure());
	if (!err)
		contents_add_group(has, &root, snap);
	free(snap);
	free(data);
	return err;
}

struct source *saved_open(const struct input *input)
{
	struct saved *saved = xzalloc(sizeof(*saved));
	struct source *src = &saved->src;
	struct contents *has = &saved->has;
	struct input in = *input;

	if (input_begins(&in, PSISCOPE_BINARY_MAGIC) ? read_binary(has, &in) :
						       scan_text(has, &in)) {
		saved_close(src);
		return NULL;
	}

	src->ops = &saved_ops;
	src->via = VIA_SNAPSHOT;
	src->kind = SOURCE_INSTANT;
	src->gives = (has->nr_tasks ? SOURCE_TASKS : 0) |
		     (has->nr_triggers || has->unreadable_triggers ? SOURCE_TRIGGERS : 0) |
		     (has->checked ? SOURCE_VERDICT : 0) |
		     (has->nr_events ? SOURCE_EVENTS : 0);
	src->psi_bug = has->psi_bug ? PSISCOPE_YES : PSISCOPE_UNKNOWN;
	src->unread_line = has->unread_line;
	return src;
}
