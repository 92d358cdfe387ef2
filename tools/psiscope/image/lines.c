// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "core/names.h"
#include "lines.h"
#include "recount.h"
#include "triggers.h"

struct lines {
	struct kernel *k;
	struct psiscope_snapshot *snap;
	source_line_fn *fn;
	void *arg;
	struct psiscope_text text;
	struct triggers triggers;
	struct psiscope_report report;
	struct recount recount;
};

/* Hand over the lines that have gathered. */
static int flush(struct lines *lines)
{
	char *line = lines->text.data, *end;
	char *limit = line + MIN(lines->text.len, lines->text.size);
	int ret = 0;

	lines->text.len = 0;
	for (; !ret && (end = memchr(line, '\n', limit - line)); line = end + 1) {
		*end = '\0';
		ret = lines->fn(line, lines->arg);
	}
	return ret;
}

/* Return 1, or 0 if the cgroup went away meanwhile, or the result of fail(). */
static int capture(struct lines *lines, const struct cgroup *cgroup)
{
	int ret = triggers_capture(lines->k, cgroup, lines->snap, &lines->triggers);

	return cgroup_captured(lines->k, cgroup, ret);
}

static int list_triggers(const struct cgroup *cgroup, const struct psiscope_group *name, void *arg)
{
	struct lines *lines = arg;
	struct psiscope_text *text = &lines->text;
	int ret = capture(lines, cgroup);

	if (ret <= 0)
		return ret;
	for (int a = 0; a < PSISCOPE_NR_AGGREGATORS; a++) {
		if (!(lines->triggers.unreadable & BIT(a)))
			continue;
		psiscope_put(text, "unreadable");
		psiscope_pair_u64(text, "cgroup", cgroup->id);
		psiscope_pair_string(text, "aggregator", psiscope_aggregator_names[a]);
		psiscope_put(text, " locked=0\n");
	}
	ret = flush(lines);
	for (size_t i = 0; !ret && i < lines->triggers.count; i++) {
		psiscope_format_trigger(text, &lines->triggers.trigger[i]);
		ret = flush(lines);
	}
	return ret;
}

static int check_group(const struct cgroup *cgroup, const struct psiscope_group *name, void *arg)
{
	struct lines *lines = arg;
	struct psiscope_report *report = &lines->report;
	int ret = capture(lines, cgroup);

	if (ret <= 0)
		return ret;
	psiscope_check_snapshot(report, lines->snap, cgroup->id);
	recount_check(lines->k, &lines->recount, cgroup, lines->snap, report);
	if (lines->triggers.unreadable)
		report->skipped |= BIT(PSISCOPE_FIND_STALE_TRIGGER);
	ret = flush(lines);
	for (size_t i = 0; !ret && i < lines->triggers.count; i++) {
		psiscope_check_trigger(report, &lines->triggers.trigger[i]);
		ret = flush(lines);
	}
	return ret;
}

static void allocate(struct lines *lines)
{
	size_t nr_cpus = lines->k->nr_cpus;

	lines->text.size = psiscope_check_size(nr_cpus) +
			   nr_cpus * PSISCOPE_NR_COUNTS * PSISCOPE_LINE_MAX;
	lines->text.data = xzalloc(lines->text.size);
	lines->report.text = &lines->text;
}

static void release(struct lines *lines)
{
	recount_free(&lines->recount);
	free(lines->triggers.trigger);
	free(lines->text.data);
}

int lines_triggers(struct kernel *k, struct psiscope_snapshot *snap,
		   source_line_fn *fn, void *arg)
{
	struct lines lines = { .k = k, .snap = snap, .fn = fn, .arg = arg };
	int ret;

	allocate(&lines);
	ret = cgroups_walk(k, list_triggers, &lines);
	release(&lines);
	return ret;
}

int lines_findings(struct kernel *k, struct psiscope_snapshot *snap,
		   enum psiscope_answer psi_bug, source_line_fn *fn, void *arg)
{
	struct lines lines = { .k = k, .snap = snap, .fn = fn, .arg = arg };
	int ret;

	allocate(&lines);
	psiscope_check_psi_bug(&lines.report, psi_bug);
	recount_tasks(k, &lines.recount);
	ret = flush(&lines) ?: cgroups_walk(k, check_group, &lines);
	if (!ret) {
		psiscope_report_result(&lines.report);
		ret = flush(&lines);
	}
	release(&lines);
	return ret;
}
