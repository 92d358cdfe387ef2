/* SPDX-License-Identifier: GPL-2.0 */
/* A group's triggers, of which there can be any number. */
#ifndef PSISCOPE_TRIGGERS_H
#define PSISCOPE_TRIGGERS_H

#include "groups.h"
#include "wait_budget.h"

#define PSISCOPE_TRIGGER_BATCH	32

/**
 * struct psiscope_triggers - a place in one list, and what was copied from it
 * @aggregator: whose list
 * @done: how many of its triggers have been copied so far
 * @batch: the latest of them
 */
struct psiscope_triggers {
	enum psiscope_aggregator aggregator;
	unsigned int done;
	struct psiscope_trigger batch[PSISCOPE_TRIGGER_BATCH];
};

/**
 * psiscope_next_triggers() - copy the next batch of a list; may sleep
 * @list: the place, which advances
 * @ref: the group
 * @budget: the read's waits
 *
 * Return: how many were copied, 0 at the end, or -EBUSY without the lock.
 */
int psiscope_next_triggers(struct psiscope_triggers *list,
			   const struct psiscope_ref *ref,
			   struct psiscope_wait_budget *budget);

#endif
