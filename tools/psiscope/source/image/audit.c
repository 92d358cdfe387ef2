// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "audit.h"
#include "object/capture.h"
#include "recount.h"
#include "object/triggers.h"

struct audit {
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
static int flush(struct audit *audit)
{
	char *line = audit->text.data, *end;
	char *limit = line + MIN(audit->text.len, audit->text.size);
	int ret = 0;

	audit->text.len = 0;
	for (; !ret && (end = memchr(line, '\n', limit - line)); line = end + 1) {
		*end = '\0';
		ret = audit->fn(line, audit->arg);
	}
	return ret;
}

static int check_group(const struct cgroup *cgroup, const struct psiscope_group *name, void *arg)
{
	struct audit *audit = arg;
	struct psiscope_report *report = &audit->report;
	int ret;

	ret = triggers_capture(audit->k, cgroup, audit->snap, &audit->triggers);
	ret = cgroup_captured(audit->k, cgroup, ret);
	if (ret <= 0)
		return ret;
	psiscope_check_snapshot(report, audit->snap, cgroup->id);
	recount_check(audit->k, &audit->recount, cgroup, audit->snap, report);
	if (audit->triggers.unreadable)
		report->skipped |= BIT(PSISCOPE_FIND_STALE_TRIGGER);
	ret = flush(audit);
	for (size_t i = 0; !ret && i < audit->triggers.count; i++) {
		psiscope_check_trigger(report, &audit->triggers.trigger[i]);
		ret = flush(audit);
	}
	return ret;
}

int audit_kernel(struct kernel *k, enum psiscope_answer psi_bug, source_line_fn fn, void *arg)
{
	struct audit audit = { .k = k, .snap = capture_alloc(k), .fn = fn, .arg = arg };
	int ret;

	audit.text.size = psiscope_check_size(k->nr_cpus) +
			  (size_t)k->nr_cpus * PSISCOPE_NR_COUNTS * PSISCOPE_LINE_MAX;
	audit.text.data = xzalloc(audit.text.size);
	audit.report.text = &audit.text;

	psiscope_check_psi_bug(&audit.report, psi_bug);
	recount_tasks(k, &audit.recount);
	ret = flush(&audit) ?: cgroups_walk(k, check_group, &audit);
	if (!ret) {
		psiscope_report_result(&audit.report);
		ret = flush(&audit);
	}

	recount_free(&audit.recount);
	free(audit.triggers.trigger);
	free(audit.text.data);
	free(audit.snap);
	return ret;
}
