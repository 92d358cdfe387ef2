/* SPDX-License-Identifier: GPL-2.0 */
/* Which group the current task is aggregating, whatever became of the arguments. */
#ifndef PSISCOPE_HELD_GROUP_H
#define PSISCOPE_HELD_GROUP_H

#include "../core/snapshot.h"

struct psi_group;

/**
 * psiscope_held_group() - find the group of which the current task holds one lock
 * @hint: any value, which is tried as a group's address before psi_system is
 * @aggregator: set to the aggregator whose lock it is
 *
 * Takes no lock, and so works in any context. PSI must be on.
 *
 * Return: the group, live or scratch, or NULL.
 */
struct psi_group *psiscope_held_group(unsigned long hint, enum psiscope_aggregator *aggregator);

#endif
