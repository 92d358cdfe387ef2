/* SPDX-License-Identifier: GPL-2.0 */
/* Telling what a flight recording has lost to damage from what its recorder wrote over. */
#ifndef PSISCOPE_FLIGHT_DAMAGE_H
#define PSISCOPE_FLIGHT_DAMAGE_H

#include "ring.h"
#include "source/source.h"

/* Do ring_index(), and list the damage, oldest first. Returns its number; the caller frees it. */
size_t damage_index(struct ring *ring, struct damage **list);

/* Say on standard error where it lies in the file @name, and what time it cost. */
void damage_notice(const struct damage *damage, const char *name);

#endif
