/* SPDX-License-Identifier: GPL-2.0 */
/* The time of day. A "wall" is in ns since 1970, and 0 if it is unknown. */
#ifndef PSISCOPE_CALENDAR_H
#define PSISCOPE_CALENDAR_H

#include "units.h"

u64 wall_ns(void);

/* In the local zone, by a format of strftime(). */
struct word local_time(u64 wall, const char *format);
#define DATE_AND_TIME	"%F %T"

/* "2026-03-01T03:12:05.250Z". */
struct word rfc3339(u64 wall);

/* How far the local zone is ahead of UTC then, ns. */
s64 zone_offset(u64 wall);

/**
 * struct moment - a date or a time of day, as it was typed
 * @wall: its beginning
 * @grain: how long it lasts: a day, a minute or a second, ns
 * @dated: whether the text gave its day
 */
struct moment {
	u64 wall;
	u64 grain;
	bool dated;
};

/**
 * parse_moment() - read a date, a time of day or both
 * @text: "03:12", "2026-03-01", "yesterday 03:12:05", RFC 3339, or "@" and seconds since 1970
 * @base: a time of day alone is taken to be on the day of this wall,
 * @days: or so many days after it
 * @moment: the result
 *
 * Return: whether all of @text is one.
 */
bool parse_moment(const char *text, u64 base, int days, struct moment *moment);

#endif
