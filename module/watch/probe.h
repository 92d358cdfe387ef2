/* SPDX-License-Identifier: GPL-2.0 */
/* The probe around the kernel's aggregator. */
#ifndef PSISCOPE_PROBE_H
#define PSISCOPE_PROBE_H

#include <linux/types.h>

/**
 * psiscope_probe_init() - look for what the probe needs
 */
void psiscope_probe_init(void);

/**
 * psiscope_probe_absence() - why the probe cannot be attached
 *
 * Return: a one-word reason followed by the remedy, or NULL if it can be.
 */
const char *psiscope_probe_absence(void);

/**
 * psiscope_probe_attached() - whether the probe is attached
 *
 * Return: true if it is.
 */
bool psiscope_probe_attached(void);

/**
 * psiscope_probe_start() - attach the probe
 *
 * The caller serialises this and psiscope_probe_stop().
 *
 * Return: 0 or a negative errno.
 */
int psiscope_probe_start(void);

/**
 * psiscope_probe_stop() - detach it, and wait for its handlers
 */
void psiscope_probe_stop(void);

/**
 * psiscope_probe_missed() - count the aggregations that it could not see
 *
 * Return: how many, since the module was loaded.
 */
unsigned long psiscope_probe_missed(void);

#endif
