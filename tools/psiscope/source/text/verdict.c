// SPDX-License-Identifier: GPL-2.0
#include "core/check.h"
#include "util/util.h"
#include "verdict.h"

static const struct psiscope_field no_evidence[] = { {} };

#define LATER_CHECK(is_error) {						\
	.kind = PSISCOPE_NR_KINDS,					\
	.error = (is_error),						\
	.evidence = no_evidence,					\
	.meaning = "a finding of a later version",			\
	.next = "Upgrade psiscope to the module's version.",		\
}

/* These have no name: each finding carries its own. */
static const struct psiscope_check later_warning = LATER_CHECK(false);
static const struct psiscope_check later_error = LATER_CHECK(true);

/* The kind with the @len bytes of @name for its name, or PSISCOPE_NR_KINDS. */
static enum psiscope_kind kind_named(const char *name, size_t len)
{
	enum psiscope_kind kind = 0;

	while (kind < PSISCOPE_NR_KINDS && !spells(name, len, psiscope_checks[kind]->name))
		kind++;
	return kind;
}

static enum psiscope_why why_named(const char *name, size_t len)
{
	for (enum psiscope_why why = PSISCOPE_EXAMINED + 1; why < PSISCOPE_NR_WHYS; why++) {
		if (spells(name, len, psiscope_reasons[why].name))
			return why;
	}
	return PSISCOPE_WHY_UNSTATED;
}

static int take_field(struct psiscope_finding *f, const struct psiscope_field *field,
		      const struct line *line)
{
	u64 *value = (u64 *)((char *)f + field->offset);
	u32 narrow = 0;
	int err;

	if (field->optional && !line_find(line, field->key)) {
		*value = PSISCOPE_OMITTED;
		return 0;
	}

	switch (field->type) {
	case PSISCOPE_FIELD_NAME:
		return line_string(line, field->key, f->name, sizeof(f->name));
	case PSISCOPE_FIELD_SIGNED:
		return line_s64(line, field->key, (s64 *)value);
	case PSISCOPE_FIELD_ENUM:
		err = line_enum(line, field->key, field->names, &narrow);
		break;
	case PSISCOPE_FIELD_SET:
		err = line_bits(line, field->key, field->names, &narrow);
		break;
	default:
		return line_u64(line, field->key, value);
	}
	*value = narrow;
	return err;
}

static int take_finding(struct verdict *verdict, const struct line *line)
{
	static const char *const severities[] = { "warning", "error", NULL };
	enum psiscope_kind kind = kind_named(line->key, strlen(line->key));
	struct psiscope_finding f = { .check = psiscope_checks[kind] };
	const struct psiscope_field *field;
	unsigned int error;

	if (line_enum(line, "severity", severities, &error) || line_u64(line, "cgroup", &f.cgroup))
		return -1;
	if (kind == PSISCOPE_NR_KINDS) {
		f.check = error ? &later_error : &later_warning;
		snprintf(f.name, sizeof(f.name), "%s", line->key);
	}
	psiscope_for_each_field(field, f.check) {
		if (take_field(&f, field, line))
			return -1;
	}

	psiscope_report_finding(verdict->report, &f);
	verdict->errors += f.check->error;
	verdict->open = true;
	return 0;
}

/* The two lists run in step, and the first release had only the first. */
static void take_gaps(struct psiscope_report *result, const char *kinds, const char *whys)
{
	while (*kinds) {
		size_t kind_len = strcspn(kinds, ","), why_len = strcspn(whys, ",");
		enum psiscope_kind kind = kind_named(kinds, kind_len);

		if (kind < PSISCOPE_NR_KINDS)
			psiscope_report_skip(result, kind, why_named(whys, why_len));
		kinds += kind_len + !!kinds[kind_len];
		whys += why_len + !!whys[why_len];
	}
}

static int take_result(struct verdict *verdict, const struct line *line)
{
	static const char *const statuses[] = { "ok", "incomplete", "failed", NULL };
	enum { OK, INCOMPLETE, FAILED };
	struct psiscope_report result = {};
	unsigned int status;

	if (line_enum(line, "status", statuses, &status) ||
	    line_u32(line, "errors", &result.errors) ||
	    line_u32(line, "undecided", &result.undecided) ||
	    line_u32(line, "groups", &result.groups))
		return -1;

	take_gaps(&result, line_find(line, "skipped") ?: "", line_find(line, "why") ?: "");
	/* Doubt with no kind to it leaves every kind in doubt. */
	if ((status == INCOMPLETE || result.undecided) && !psiscope_report_skipped(&result)) {
		for (enum psiscope_kind kind = 0; kind < PSISCOPE_NR_KINDS; kind++)
			psiscope_report_skip(&result, kind, PSISCOPE_WHY_UNSTATED);
	}
	if (status == FAILED && !result.errors)
		result.errors = 1;
	if (result.errors > verdict->errors)
		result.unread = result.errors - verdict->errors;

	psiscope_report_merge(verdict->report, &result);
	verdict->errors = 0;
	verdict->open = false;
	return 0;
}

int verdict_feed(struct verdict *verdict, const struct line *line)
{
	if (!strcmp(line->key, "result"))
		return take_result(verdict, line);
	return line_find(line, "severity") ? take_finding(verdict, line) : 0;
}
