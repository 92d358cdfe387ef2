/* SPDX-License-Identifier: GPL-2.0 */
/* A recording, read once from front to back, in constant memory. */
#ifndef PSISCOPE_REPLAY_H
#define PSISCOPE_REPLAY_H

#include "text/input.h"
#include "source.h"

/* Keeps a copy of @in. Returns NULL after fail(). */
struct source *replay_open(const struct input *in);

#endif
