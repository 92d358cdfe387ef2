/* SPDX-License-Identifier: GPL-2.0 */
/* Outwaiting the scheduler's critical sections, without taking its locks. */
#ifndef PSISCOPE_SYNC_CPUS_H
#define PSISCOPE_SYNC_CPUS_H

#include <linux/types.h>

/**
 * psiscope_sync_cpus() - wait for every CPU to take an interrupt; may reschedule
 *
 * Return: true if every section with interrupts off that had begun before the
 * call has ended, and false if that could not be shown in time.
 */
bool psiscope_sync_cpus(void);

#endif
