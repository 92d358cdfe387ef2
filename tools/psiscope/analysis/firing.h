/* SPDX-License-Identifier: GPL-2.0 */
/* How often each armed trigger fires, from looks at them all that are less than a window apart. */
#ifndef PSISCOPE_FIRING_H
#define PSISCOPE_FIRING_H

#include "core/records.h"

/**
 * struct firing - one trigger
 * @trigger: at the latest look that met it
 * @first: when it was first met, ns
 * @fired: how often since
 * @first_event: when the first of those was
 * @rested: whether a window has gone by since then without an event
 * @look: the number of that latest look
 */
struct firing {
	struct psiscope_trigger trigger;
	u64 first;
	u64 fired;
	u64 first_event;
	bool rested;
	u64 look;
};

/* By cgroup, and then by key. Start it zeroed, and count @looks up before each. Free @list. */
struct firings {
	struct firing *list;
	size_t nr;
	u64 looks;
};

void firings_add(struct firings *firings, const struct psiscope_trigger *trigger);

/* Whether it has been seen to fire as often as the kernel lets it. */
bool fires_always(const struct firing *firing);

/* The stall time that counts against its threshold now. @snap is of its group, or NULL. */
u64 firing_growth(const struct firing *firing, const struct psiscope_snapshot *snap);

#endif
