/* SPDX-License-Identifier: GPL-2.0 */
/* What to change, and where a command can do that, the settings and their new values. */
#ifndef PSISCOPE_ADVICE_H
#define PSISCOPE_ADVICE_H

#include "facts.h"

enum knob {
	KNOB_CONTROLLER,	/* switch on the one in @text, for the cgroup's children */
	KNOB_CPU_MAX,		/* @value of each @period, in microseconds */
	KNOB_CPU_WEIGHT,
	KNOB_CPUS,		/* the list in @text */
	KNOB_MEMORY_HIGH,	/* these five are in bytes */
	KNOB_MEMORY_MAX,
	KNOB_MEMORY_LOW,
	KNOB_MEMORY_MIN,
	KNOB_SWAP_HIGH,
	KNOB_IO_MAX,		/* one for each enum io_rate. @text is the disk's number. */
	KNOB_IO_WEIGHT = KNOB_IO_MAX + 4,
	KNOB_IO_LATENCY,	/* in microseconds, for a disk likewise */
	KNOB_IO_COST,		/* off or on, for a disk likewise */
	KNOB_IO_ACCOUNTING,	/* for a unit: have systemd give it the controller */
	KNOB_PIDS_MAX,
	KNOB_DIRTY_RATIO,
	KNOB_RT_RUNTIME,
	NR_KNOBS
};

enum way {
	BY_WRITE,	/* to a file in the directory @target */
	BY_UNIT,	/* as a property of the unit @target */
	BY_USERS_UNIT,	/* the same, in the service manager of the user @uid */
	BY_SYSCTL,
};

/**
 * struct change - a new value for one setting
 * @knob: which
 * @way: how it is set so that it stays
 * @target: where, or NULL
 * @uid: for BY_USERS_UNIT
 * @value: the new value
 * @period: for KNOB_CPU_MAX
 * @text: the new value if it is no number, or the number of a disk; or NULL
 * @disk: the name of that disk in /dev, or NULL
 */
struct change {
	enum knob knob;
	enum way way;
	const char *target;
	u32 uid;
	u64 value;
	u64 period;
	const char *text;
	const char *disk;
};

/* One fact that says @what to do, and the @changes that do it, if a command can make them all. */
struct advice {
	struct facts what;
	struct change *changes;
	size_t nr_changes;
};

/* Any one of these would help. The best comes first. */
struct advices {
	struct advice *list;
	size_t nr;
};

void advices_free(struct advices *advices);

/* The advice gets copies of the texts of @change. */
void advice_add_change(struct advice *advice, struct change change);
void advice_drop_changes(struct advice *advice);
/* Whether following one is following the other. */
bool advice_is_same(const struct advice *a, const struct advice *b);

#endif
