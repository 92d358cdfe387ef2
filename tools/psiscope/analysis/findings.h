/* SPDX-License-Identifier: GPL-2.0 */
/* The findings of any number of checks and events, each fault once. */
#ifndef PSISCOPE_FINDINGS_H
#define PSISCOPE_FINDINGS_H

#include "core/report.h"

#define FINDINGS_MAX	1000

/* As last seen, with the path of its cgroup or NULL. */
struct finding {
	struct psiscope_finding seen;
	char *path;
};

/**
 * struct findings - what has been found; start it zeroed
 * @list: the findings, oldest first
 * @nr: their number
 * @unlisted: those that came after FINDINGS_MAX, repeats included
 * @errors: all errors, listed or not
 * @warnings: likewise
 * @failed: a bit per psiscope_kind among @errors
 */
struct findings {
	struct finding *list[FINDINGS_MAX];
	size_t nr;
	u64 unlisted;
	u64 errors;
	u64 warnings;
	u32 failed;
};

/* Keeps a copy of both, unless the fault is known. */
void findings_add(struct findings *all, const struct psiscope_finding *f, const char *path);

/* Drop the oldest until @room are left. */
void findings_trim(struct findings *all, size_t room);

/* Whether the watcher saw the kernel act on it. */
static inline bool finding_latched(const struct psiscope_finding *f)
{
	return f->check->subject == PSISCOPE_OF_EVENT;
}

#endif
