/* SPDX-License-Identifier: GPL-2.0 */
/* The probe around the kernel's aggregator. */
#ifndef PSISCOPE_OBSERVE_H
#define PSISCOPE_OBSERVE_H

#include <linux/types.h>

/**
 * psiscope_observe_init() - find out whether the probe could be attached
 */
void psiscope_observe_init(void);

/* What that found; and whether the probe is attached now. */
bool psiscope_observable(void);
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
