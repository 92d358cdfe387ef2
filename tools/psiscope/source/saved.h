/* SPDX-License-Identifier: GPL-2.0 */
/* A saved snapshot.bin, or the module's text files somewhere in a log or a mail. */
#ifndef PSISCOPE_SAVED_H
#define PSISCOPE_SAVED_H

#include "text/input.h"
#include "source.h"

/* Reads all of @in. Returns NULL after fail(). */
struct source *saved_open(const struct input *in);

#endif
