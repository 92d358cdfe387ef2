/* SPDX-License-Identifier: GPL-2.0 */
/* The probe around the kernel's aggregator. */
#ifndef PSISCOPE_OBSERVE_H
#define PSISCOPE_OBSERVE_H

#include <linux/types.h>

/**
 * psiscope_observe_init() - look for what the probe needs
 */
void psiscope_observe_init(void);

/**
 * psiscope_observe_absence() - why the probe cannot be attached
 *
 * Return: as psiscope_absence().
 */
const char *psiscope_observe_absence(void);

/**
 * psiscope_observing() - whether the probe is attached
 *
 * Return: true if it is.
 */
bool psiscope_observing(void);

/**
 * psiscope_observe_start() - attach the probe
 *
 * The caller serialises this and psiscope_observe_stop().
 *
 * Return: 0 or a negative errno.
 */
int psiscope_observe_start(void);

/**
 * psiscope_observe_stop() - detach it, and wait for its handlers
 */
void psiscope_observe_stop(void);

/**
 * psiscope_observe_missed() - count the aggregations that it could not see
 *
 * Return: how many, since the module was loaded.
 */
unsigned long psiscope_observe_missed(void);

#endif
