/* SPDX-License-Identifier: GPL-2.0 */
/* The text of --since and --until, and the place in a recording that it means. */
#ifndef PSISCOPE_BOUND_H
#define PSISCOPE_BOUND_H

#include "util/clock_map.h"
#include "util/units.h"

/**
 * struct bound - one end of a span
 * @option: "since" or "until"
 * @text: what was typed, or NULL for the recording's own end
 * @stretch: the stretch in which @time is a time of day; NULL if it is by the recording's clock
 * @time: when it is
 * @sample: the time of the sample that was found for it, or 0
 */
struct bound {
	const char *option;
	const char *text;
	const struct stretch *stretch;
	u64 time;
	u64 sample;
};

/*
 * Set @stretch and @time of both from their texts. A text that could mean two places is refused,
 * with a spelling for each. Returns 0, or the result of fail().
 */
int bounds_parse(const struct clock_map *map, struct bound *since, struct bound *until);

/* Where a parsed bound is, by the recording's clock. */
u64 bound_now(const struct bound *bound);

/**
 * bound_word() - a text that bounds_parse() takes for just this moment
 * @map: the recording's clock
 * @offset: from the start of the recording, ns
 * @wall: the time of day, or 0
 *
 * Return: "2026-03-01 03:12:00"; "2026-10-25 02:30:00+01:00" if the zone has that time twice;
 * "2026-03-01 03:12:00 (+1h12m00s)" if the recording has; "+12m00s" without a time of day.
 */
struct word bound_word(const struct clock_map *map, u64 offset, u64 wall);

#endif
