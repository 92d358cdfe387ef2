// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "foreign.h"
#include "util/util.h"

#define INSTEAD		"give the output of 'psiscope show --raw', or a recording"
#define OWN(what)	"psiscope's own " what ", which cannot be read back; " INSTEAD

static const char json_log[] =
	"a JSON log; take its text out first, as with: jq -r .MESSAGE (journald) or jq -j .log (Docker)";

const char *foreign_kind(const char *text)
{
	static const struct {
		const char *mark;
		const char *kind;
	} kinds[] = {
		{ "\"schema\":", OWN("JSON") },
		{ "# TYPE psiscope_", OWN("Prometheus text") },
		{ "TOTAL.AVGS", OWN("table") },
		{ "class=\"title\" x=", OWN("plot") },
		{ " avg10=", "the text of a pressure file, which lacks the raw counters; " INSTEAD },
		{ "\"MESSAGE\"", json_log },
		{ "{\"log\"", json_log },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (strstr(text, kinds[i].mark))
			return kinds[i].kind;
	}
	return NULL;
}

const char *foreign_encoding(const char *text)
{
	const char *header = strstr(text, "psiscope format");
	const char *first = text + strspn(text, " [");

	if (!header)
		return NULL;
	if (begins(header, "psiscope format=3D"))
		return "a mail in quoted-printable; save its decoded text, or use: qprint -d";
	if (begins(first, "{\"") || begins(first, "{ \"") ||
	    (*first == '"' && memmem(first, header - first, "\":", 2)))
		return json_log;
	return NULL;
}

/* Whether @key is followed by a number other than 0. */
static bool counts(const char *text, const char *key)
{
	const char *found = strstr(text, key);

	return found && strtoull(found + strlen(key), NULL, 10);
}

bool foreign_alarm(const char *text)
{
	static const char *const marks[] = {
		"status=failed", "severity=error cgroup=", "underflow seq=", "psi_bug yes",
		"psi_bug=yes", "psi_bug=1", "\"severity\": \"error\"", "\"severity\":\"error\"",
		"psi: task underflow!", "psi: inconsistent task state!",
	};

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		if (strstr(text, marks[i]))
			return true;
	}
	return counts(text, "underflows=") ||
	       (counts(text, "failed: ") && strstr(text, " undecided"));
}
