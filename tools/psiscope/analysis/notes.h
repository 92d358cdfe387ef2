/* SPDX-License-Identifier: GPL-2.0 */
/* What looks like pressure and is none, and pressure that reads strangely. */
#ifndef PSISCOPE_NOTES_H
#define PSISCOPE_NOTES_H

#include "reasons.h"

enum note_kind {
	NOTE_BLOCKED_NOT_COUNTED,
	NOTE_IDLE_PRIORITY,
	NOTE_MIGRATING_WAITER,
	NOTE_DILUTED,
	NOTE_BUSY_NOT_STALLED,
	NOTE_FULL_NOT_STALLED,
	NR_NOTES
};

/**
 * struct note - at most one of a kind, or for dilution one for each state
 * @kind: which
 * @state: the state that it is about
 * @cgroup: and the cgroup
 * @figure: what makes one expect pressure, or more of it, in hundredths of a percent
 * @level: the pressure that there is, likewise
 * @cpu: for dilution: the CPU that has @figure, or NULL if a cgroup has
 * @usage: for full memory: whose it is
 * @tasks: those that it is about, each with its wait
 */
struct note {
	enum note_kind kind;
	enum psiscope_state state;
	const struct cgroup_entry *cgroup;
	u32 figure;
	u32 level;
	const struct window_cpu *cpu;
	const struct usage *usage;
	struct parties tasks;
};

struct notes {
	struct note *list;
	size_t nr;
};

void notes_find(struct notes *notes, const struct scene *scene, const struct reasons *reasons);
void notes_free(struct notes *notes);

#endif
