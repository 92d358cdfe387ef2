// SPDX-License-Identifier: GPL-2.0
/* Pollers go by name, not by id: a shell loop runs a new cat for each read. */
#include <linux/sched.h>
#include <linux/spinlock.h>

#include "../core/checks/checks.h"
#include "pollers.h"

/* A pause of this length ends a run. */
#define RUN_GAP_NS	NSEC_PER_SEC

struct slot {
	/* Only compared: the group may be gone. */
	const struct psi_group *group;
	struct psiscope_poller poller;
	bool fast;
};

/* Raw, for the probe handler; never taken in an interrupt. */
static DEFINE_RAW_SPINLOCK(slots_lock);
static struct slot slots[PSISCOPE_MAX_POLLERS];

/* The slot to give up first is a harmless one, and then the oldest. */
static bool worth_less(const struct slot *a, const struct slot *b)
{
	return a->fast != b->fast ? b->fast : a->poller.last < b->poller.last;
}

/* The id tells apart two groups that have had the same address. */
static struct slot *find_slot(const struct psi_group *group, u64 cgroup,
			      const char *comm)
{
	struct slot *slot, *spare = slots;

	for (slot = slots; slot < slots + PSISCOPE_MAX_POLLERS; slot++) {
		if (slot->group == group && slot->poller.cgroup == cgroup &&
		    !strcmp(slot->poller.comm, comm))
			return slot;
		if (worth_less(slot, spare))
			spare = slot;
	}
	spare->group = NULL;
	return spare;
}

void psiscope_pollers_note(const struct psi_group *group, u64 cgroup, u64 now,
			   u64 discarded_ns)
{
	char comm[PSISCOPE_COMM_LEN];
	struct psiscope_poller *poller;
	struct slot *slot;

	strscpy(comm, current->comm, sizeof(comm));

	raw_spin_lock(&slots_lock);
	slot = find_slot(group, cgroup, comm);
	poller = &slot->poller;
	if (!slot->group || now > poller->last + RUN_GAP_NS) {
		slot->group = group;
		*poller = (struct psiscope_poller) { .cgroup = cgroup, .first = now };
		strscpy(poller->comm, comm, sizeof(poller->comm));
	}
	poller->tid = current->pid;
	poller->last = max(poller->last, now);
	poller->reads++;
	poller->discarded_ns += discarded_ns;

	slot->fast = psiscope_poller_fast(poller);
	raw_spin_unlock(&slots_lock);
}

void psiscope_pollers_check(struct psiscope_report *report)
{
	struct psiscope_poller poller;
	int i;

	for (i = 0; i < PSISCOPE_MAX_POLLERS; i++) {
		raw_spin_lock(&slots_lock);
		poller = slots[i].poller;
		raw_spin_unlock(&slots_lock);
		PSISCOPE_EXAMINE(report, POLLER, poller.cgroup, .poller = &poller);
	}
}

void psiscope_pollers_forget(void)
{
	raw_spin_lock(&slots_lock);
	memset(slots, 0, sizeof(slots));
	raw_spin_unlock(&slots_lock);
}
