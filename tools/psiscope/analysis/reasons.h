/* SPDX-License-Identifier: GPL-2.0 */
/* The pressure of each cgroup that stalled, shared out among its causes. */
#ifndef PSISCOPE_REASONS_H
#define PSISCOPE_REASONS_H

#include "cause.h"
#include "parties.h"

/* In hundredths of a percent: a pressure below this gets no reasons. */
#define NOTABLE		100

/**
 * struct reason - one cause's share of one cgroup's time in one state
 * @cause: the cause
 * @state: the state
 * @cgroup: the cgroup
 * @stall: the share, ns. Those of a cgroup and a state add up to its PSI time.
 * @echo: whether it only repeats what is said of the cgroups below
 * @site: where most of it was spent, or ""
 * @tasks: who stalled, each with its own time if that is known
 * @holders: for contention: who had the CPU, by cgroup, each with the time lost to it
 * @behind: the sum of those times, with that of holders who are not named
 * @culprit: who is in the way, if it has a cgroup
 * @culprit_size: for memory: what that has, in bytes
 */
struct reason {
	struct cause cause;
	enum psiscope_state state;
	const struct cgroup_entry *cgroup;
	u64 stall;
	bool echo;
	const char *site;
	struct parties tasks;
	struct parties holders;
	u64 behind;
	struct psiscope_who culprit;
	u64 culprit_size;
};

/**
 * struct reasons - of a scene, which they point into
 * @list: most time first
 * @nr: their number
 * @shares: the causes of each task's stalls
 * @own_doing: a bit for each state whose pressure is all the observer's own
 * @stand_ins: the lines that @shares has, if there are no stalls from the module
 */
struct reasons {
	struct reason *list;
	size_t nr;
	struct shares shares;
	u32 own_doing;
	struct stall *stand_ins;
};

/* Those of the deepest cgroups that account for the pressure. */
void reasons_find(struct reasons *reasons, const struct scene *scene);
/* Only those of one cgroup for one wait, however small and whatever its children account for. */
void reasons_of(struct reasons *reasons, const struct scene *scene, u64 id,
		enum psiscope_wait wait);
void reasons_free(struct reasons *reasons);

/* The "some" state in which a psiscope_wait counts. */
enum psiscope_state state_of_wait(enum psiscope_wait wait);

/* The module's stalls cover a little more than the window: scale a time of theirs to it. */
u64 in_window(const struct scene *scene, u64 ns);

/* Whether a share is the observer's stall, or a wait behind it. */
bool share_is_ours(const struct scene *scene, const struct share *share);

#endif
