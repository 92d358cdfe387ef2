/* SPDX-License-Identifier: GPL-2.0 */
/* The findings of any number of checks and events, each kept once. */
#ifndef PSISCOPE_FINDINGS_H
#define PSISCOPE_FINDINGS_H

#include <stdio.h>

#include "cmd/options.h"
#include "core/check.h"
#include "source/line.h"

#define NR_FINDING_KINDS	(PSISCOPE_FIND_FAST_POLLER + 1)
#define FINDINGS_MAX		1000

/**
 * struct finding - one line of ``check``, or one anomaly of ``events``
 * @name: its name; that of a "late" anomaly is "aggregator-late"
 * @kind: its psiscope_finding, or -1 for one from a later version
 * @error: false for a warning
 * @latched: whether it is an anomaly, which the kernel has acted on already
 * @cgroup: the id of its cgroup
 * @path: that cgroup's path, or NULL
 * @identity: the hash of what tells it from other findings
 * @line: its evidence, as last seen
 * @text: the storage of @line
 */
struct finding {
	const char *name;
	int kind;
	bool error;
	bool latched;
	u64 cgroup;
	char *path;
	u64 identity;
	struct line line;
	char text[PSISCOPE_LINE_MAX];
};

/**
 * struct findings - what has been found; start it zeroed, with @view set
 * @opts: the options. With --cgroup, only what concerns that cgroup is kept.
 * @list: the findings, oldest first
 * @nr: their number
 * @unlisted: those that came after FINDINGS_MAX, repeats included
 * @errors: all errors, listed or not
 * @warnings: likewise
 * @kinds: a bit per psiscope_finding that was found
 * @undecided: the most that one check has left so
 * @groups: the most that one check has seen
 * @skipped: a bit per psiscope_finding that some check could not look for
 */
struct findings {
	const struct options *opts;
	struct finding *list[FINDINGS_MAX];
	size_t nr;
	u64 unlisted;
	u64 errors;
	u64 warnings;
	u32 kinds;
	u64 undecided;
	u64 groups;
	u32 skipped;
};

/* All that return an int give 0, or the result of fail(). */

/* Check the source as it is now, as far as it allows. */
int findings_check(struct findings *findings);

/* A source_line_fn that adds a line of ``check`` or ``events``. */
int findings_add(char *text, void *findings);

/* Look up the paths that are missing. */
int findings_name(struct findings *findings);

/* Drop the oldest until @room are left. */
void findings_trim(struct findings *findings, size_t room);

/* What a finding means, in one sentence, not yet escaped. The caller frees it. */
char *finding_words(const struct finding *finding);
const char *finding_next_step(const struct finding *finding);

#endif
