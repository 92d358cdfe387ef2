// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <zlib.h>

#include "findings.h"
#include "util/util.h"

static u64 hash(u64 seed, const char *string)
{
	const Bytef *bytes = (const Bytef *)string;
	uInt len = strlen(string) + 1;

	return (u64)adler32(seed >> 32, bytes, len) << 32 | crc32((u32)seed, bytes, len);
}

/* The pairs that say where a fault is, and not how large it is by now. */
static u64 identify(const struct line *line)
{
	static const char *const names[] = {
		"seq", "cgroup", "cpu", "state", "aggregator", "counter", "window",
		"threshold_ns", "window_ns", "comm",
	};
	u64 identity = hash(0, line->key);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *value = line_find(line, names[i]);

		identity = hash(identity, value ? value : "");
	}
	return identity;
}

/* Whether only the findings of one cgroup count. */
static bool narrowed(const struct options *opts)
{
	return opts->cgroup && !options_is_system(opts);
}

static int take_result(struct findings *all, const struct line *line)
{
	u64 groups = narrowed(all->opts) ? 1 : line_number(line, "groups");
	u32 skipped = 0;

	if (line_find(line, "skipped") &&
	    line_bits(line, "skipped", psiscope_finding_names, &skipped))
		return -1;
	all->skipped |= skipped;
	if (line_number(line, "undecided") > all->undecided)
		all->undecided = line_number(line, "undecided");
	if (groups > all->groups)
		all->groups = groups;
	return 0;
}

/* Whether the parsed line is a finding that concerns the view. */
static bool classify(struct finding *f, const struct options *opts)
{
	const char *severity = line_find(&f->line, "severity");

	f->latched = !severity && line_find(&f->line, "seq");
	if (!severity && !f->latched)
		return false;

	f->name = f->line.key;
	if (!strcmp(f->name, "late"))
		f->name = psiscope_finding_names[PSISCOPE_FIND_AGGREGATOR_LATE];
	f->kind = name_index(psiscope_finding_names, f->name);
	f->error = severity ? !strcmp(severity, "error") : f->kind == PSISCOPE_FIND_UNDERFLOW;
	f->cgroup = line_number(&f->line, "cgroup");
	f->identity = identify(&f->line);
	return !narrowed(opts) || f->cgroup == opts->group.id || f->kind == PSISCOPE_FIND_PSI_BUG;
}

/* Returns the finding that is no longer needed, if any. */
static struct finding *insert(struct findings *all, struct finding *f)
{
	for (size_t i = 0; i < all->nr; i++) {
		struct finding *old = all->list[i];

		if (old->identity == f->identity) {
			f->path = old->path;
			all->list[i] = f;
			return old;
		}
	}

	all->errors += f->error;
	all->warnings += !f->error;
	if (f->kind >= 0)
		all->kinds |= BIT(f->kind);
	if (all->nr == FINDINGS_MAX) {
		all->unlisted++;
		return f;
	}
	all->list[all->nr++] = f;
	return NULL;
}

int findings_add(char *text, void *findings)
{
	struct findings *all = findings;
	struct finding *f = xzalloc(sizeof(*f));
	int err;

	snprintf(f->text, sizeof(f->text), "%s", text);
	err = line_parse(&f->line, f->text);
	if (!err && !strcmp(f->line.key, "result"))
		err = take_result(all, &f->line);
	else if (!err && classify(f, all->opts))
		f = insert(all, f);
	free(f);
	return err;
}

/* The core's check, for a source that has none of its own. */
struct own_check {
	struct findings *findings;
	struct psiscope_text text;
	struct psiscope_report report;
};

/* Hand on the lines so far, and leave room for the findings of @nr_cpus. */
static int drain(struct own_check *own, u32 nr_cpus)
{
	struct psiscope_text *text = &own->text;
	int err = 0;

	for (size_t start = 0, i = 0; !err && i < text->len && i < text->size; i++) {
		if (text->data[i] == '\n') {
			text->data[i] = '\0';
			err = findings_add(text->data + start, own->findings);
			start = i + 1;
		}
	}
	text->len = 0;
	if (text->size < psiscope_check_size(nr_cpus)) {
		text->size = psiscope_check_size(nr_cpus);
		text->data = xrealloc(text->data, text->size);
	}
	return err;
}

static int check_group(const struct psiscope_group *group,
		       const struct psiscope_snapshot *snap, void *arg)
{
	struct own_check *own = arg;

	if (drain(own, snap->nr_cpus))
		return -1;
	psiscope_check_snapshot(&own->report, snap, group->id);
	return drain(own, 0);
}

static int check_trigger(char *text, void *arg)
{
	struct psiscope_trigger trigger;
	struct own_check *own = arg;
	struct line line;

	if (line_parse(&line, text))
		return -1;
	if (!strcmp(line.key, "unreadable")) {
		own->report.skipped |= BIT(PSISCOPE_FIND_STALE_TRIGGER);
		return 0;
	}
	if (line_trigger(&line, &trigger))
		return -1;
	psiscope_check_trigger(&own->report, &trigger);
	return drain(own, 0);
}

static int check_by_core(struct findings *all, struct source *src)
{
	struct own_check own = { .findings = all, .report.text = &own.text };
	int err = src->ops->groups(src, check_group, &own);

	if (!err && src->ops->triggers)
		err = src->ops->triggers(src, check_trigger, &own);
	if (!err && !src->ops->findings) {
		own.report.skipped |= BIT(PSISCOPE_FIND_TASK_COUNT) |
				      BIT(PSISCOPE_FIND_FAST_POLLER);
		if (!src->ops->triggers)
			own.report.skipped |= BIT(PSISCOPE_FIND_STALE_TRIGGER);
		psiscope_check_psi_bug(&own.report, src->psi_bug);
	}
	if (!err) {
		psiscope_report_result(&own.report);
		err = drain(&own, 0);
	}
	free(own.text.data);
	return err;
}

int findings_check(struct findings *all)
{
	struct source *src = all->opts->src;

	/* A saved check may be of another moment than the snapshots beside it. */
	if ((!src->ops->findings || src->kind != SOURCE_LIVE) && check_by_core(all, src))
		return -1;
	return src->ops->findings ? src->ops->findings(src, findings_add, all) : 0;
}

static int name_group(const struct psiscope_group *group,
		      const struct psiscope_snapshot *snap, void *arg)
{
	struct findings *all = arg;

	for (size_t i = 0; i < all->nr; i++) {
		if (all->list[i]->cgroup == group->id && !all->list[i]->path)
			all->list[i]->path = xstrdup(group->path);
	}
	return 0;
}

int findings_name(struct findings *all)
{
	const struct psiscope_group root = { .id = PSISCOPE_ROOT_CGROUP, .path = "/" };
	struct source *src = all->opts->src;

	name_group(&root, NULL, all);
	for (size_t i = 0; i < all->nr; i++) {
		if (!all->list[i]->path)
			return src->ops->groups(src, name_group, all);
	}
	return 0;
}

void findings_trim(struct findings *all, size_t room)
{
	size_t excess = all->nr > room ? all->nr - room : 0;

	for (size_t i = 0; i < all->nr; i++) {
		if (i < excess) {
			free(all->list[i]->path);
			free(all->list[i]);
		} else {
			all->list[i - excess] = all->list[i];
		}
	}
	all->nr -= excess;
}
