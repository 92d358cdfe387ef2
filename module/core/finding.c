// SPDX-License-Identifier: GPL-2.0
#include "finding.h"

void psiscope_format_field(struct psiscope_text *text, const struct psiscope_finding *f,
			   const struct psiscope_field *field)
{
	u64 value = psiscope_field_value(f, field);

	if (psiscope_field_omitted(f, field))
		return;

	switch (field->type) {
	case PSISCOPE_FIELD_SIGNED:
		psiscope_pair_s64(text, field->key, value);
		break;
	case PSISCOPE_FIELD_ENUM:
		psiscope_pair_string(text, field->key, field->names[value]);
		break;
	case PSISCOPE_FIELD_SET:
		psiscope_pair_bits(text, field->key, value, field->names);
		break;
	case PSISCOPE_FIELD_NAME:
		psiscope_pair_string(text, field->key, f->name);
		break;
	default:
		psiscope_pair_u64(text, field->key, value);
	}
}

void psiscope_format_finding(struct psiscope_text *text, const struct psiscope_finding *f)
{
	const struct psiscope_field *field;

	psiscope_put(text, f->check->name);
	psiscope_pair_string(text, "severity", f->check->error ? "error" : "warning");
	psiscope_pair_u64(text, "cgroup", f->cgroup);
	psiscope_for_each_field(field, f->check)
		psiscope_format_field(text, f, field);
	psiscope_put_char(text, '\n');
}

bool psiscope_finding_same(const struct psiscope_finding *a, const struct psiscope_finding *b)
{
	const struct psiscope_field *field;

	if (a->check != b->check || a->cgroup != b->cgroup || strcmp(a->name, b->name) != 0)
		return false;
	psiscope_for_each_field(field, a->check) {
		if (field->identifies &&
		    psiscope_field_value(a, field) != psiscope_field_value(b, field))
			return false;
	}
	return true;
}
