/* SPDX-License-Identifier: GPL-2.0 */
/* The probe around the kernel's aggregator. */
#ifndef PSISCOPE_PROBE_H
#define PSISCOPE_PROBE_H

#include "../core/snapshot.h"

void psiscope_probe_init(void);

/* Why it cannot be attached, as a one-word reason and the remedy; NULL if it can be. */
const char *psiscope_probe_absence(void);

/* Whether PSI_POLL's aggregations come through the probed function too. */
enum psiscope_answer psiscope_probe_sees_poll(void);

/* The caller serialises these. Stopping waits for the handlers. */
int psiscope_probe_start(void);
void psiscope_probe_stop(void);

bool psiscope_probe_attached(void);

/* The aggregations that it could not see, since the module was loaded. */
unsigned long psiscope_probe_missed(void);

#endif
