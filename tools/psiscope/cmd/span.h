/* SPDX-License-Identifier: GPL-2.0 */
/* --since and --until: a part of a recording. */
#ifndef PSISCOPE_SPAN_H
#define PSISCOPE_SPAN_H

#include "options.h"
#include "util/units.h"

/*
 * Go to the last sample that is not after --since, and set @opts->end to the first that
 * is not before --until. A --duration stands in for either. Returns 0, or the result of fail().
 */
int span_choose(struct options *opts);

/* Go to the first sample from @now on. Returns 1, 0 if there is none, or the result of fail(). */
int span_seek(const struct options *opts, u64 now);

/* A moment for people, and as these options take it: by its @wall, or else as an offset. */
struct word span_word(const struct source *src, u64 now, u64 wall);

#endif
