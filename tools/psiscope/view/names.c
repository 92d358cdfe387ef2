// SPDX-License-Identifier: GPL-2.0
/* A cgroup, as its user knows it. */
#include "model/names.h"
#include "words.h"

/* Of a name or a path that is longer, only the end is given. */
#define LONGEST		48

static void put_end_of(FILE *out, const char *text)
{
	size_t len = strlen(text);

	if (len > LONGEST) {
		fputs("...", out);
		text += len - LONGEST + strlen("...");
		/* Not from the middle of a character of UTF-8. */
		while ((*text & 0xc0) == 0x80)
			text++;
	}
	fputs(text, out);
}

/* The start of a unit's name says more than its end, which may be a long id. */
static void put_start_of(FILE *out, const char *name)
{
	if (strlen(name) > LONGEST)
		fprintf(out, "%.*s...", LONGEST - (int)strlen("..."), name);
	else
		fputs(name, out);
}

void name_cgroup(FILE *out, const struct cgroup *cgroup)
{
	struct names names;

	names_of(&names, cgroup);
	if (*names.container) {
		fputs("container ", out);
		put_start_of(out, names.container);
	} else if (*names.pod) {
		fputs("pod ", out);
		put_start_of(out, names.pod);
	} else {
		put_start_of(out, names.unit);
	}
	put_end_of(out, names.rest);
	if (*names.container && *names.pod) {
		fputs(" of pod ", out);
		put_start_of(out, names.pod);
	} else if (*names.unit && names.of_user) {
		fprintf(out, " of user %u", names.uid);
	}
}

void name_place(FILE *out, const struct cgroup *cgroup, bool is_subject)
{
	if (cgroup->system && is_subject)
		fputs("The system", out);
	else if (cgroup->system)
		fputs("the root cgroup", out);
	else
		name_cgroup(out, cgroup);
}

bool has_short_name(const struct cgroup *cgroup)
{
	struct names names;

	names_of(&names, cgroup);
	return names.rest != cgroup->path || strlen(cgroup->path) > LONGEST;
}

void cgroup_json(struct json *json, const char *key, const struct cgroup *cgroup)
{
	struct names names;

	json_string(json, key, cgroup->path);
	names_of(&names, cgroup);
	if (*names.unit)
		json_string(json, "unit", names.unit);
	if (*names.container)
		json_string(json, "container", names.container);
	if (*names.pod)
		json_string(json, "pod", names.pod);
}
