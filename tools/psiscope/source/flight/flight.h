/* SPDX-License-Identifier: GPL-2.0 */
/* A recording of all cgroups, as a source of readings and of frames. */
#ifndef PSISCOPE_FLIGHT_H
#define PSISCOPE_FLIGHT_H

#include <stdio.h>

#include "source/source.h"

/* @file must be able to seek, and stays the caller's. Returns NULL after fail(). */
struct source *flight_open(FILE *file, const char *name);

#endif
