/* SPDX-License-Identifier: GPL-2.0 */
/* Finding psi_system in a kernel that has no names for its data. */
#ifndef PSISCOPE_DISCOVER_H
#define PSISCOPE_DISCOVER_H

#include "../core/copies.h"

struct psi_group;

/**
 * psiscope_discover() - watch the scheduler until it touches psi_system
 * @group_change: the copies of psi_group_change(), which get probed
 * @avgs_work: the address of psi_avgs_work(), by which a group is recognised
 * @system: set to psi_system, or to NULL if the scheduler makes no use of PSI
 *
 * Return: 0, or a negative errno if that cannot be found out.
 */
int psiscope_discover(const struct psiscope_copies *group_change, unsigned long avgs_work,
		      struct psi_group **system);

#endif
