// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <time.h>

#include "calendar.h"
#include "util.h"

#define SEC_PER_DAY	(24L * 60 * 60)

u64 wall_ns(void)
{
	return clock_ns(CLOCK_REALTIME);
}

static struct tm split(u64 wall, struct tm *(*convert)(const time_t *, struct tm *))
{
	time_t secs = (time_t)(wall / NSEC_PER_SEC);
	struct tm tm = {};

	convert(&secs, &tm);
	return tm;
}

static long offset_at(time_t secs)
{
	struct tm tm = {};

	localtime_r(&secs, &tm);
	return tm.tm_gmtoff;
}

/*
 * Find when the zone's clocks show @shown, which is a local time counted as if it were UTC.
 * Returns how often they do: 0, 1 or 2. mktime() would silently make one time of each case.
 */
static int find_local(time_t shown, time_t found[2])
{
	long before = offset_at(shown - SEC_PER_DAY), after = offset_at(shown + SEC_PER_DAY);
	int nr = 0;

	if (offset_at(shown - before) == before)
		found[nr++] = shown - before;
	if (after != before && offset_at(shown - after) == after)
		found[nr++] = shown - after;
	return nr;
}

/* The first time at which the zone's clocks show @shown, or jump over it. */
static time_t first_local(time_t shown)
{
	time_t low = shown - SEC_PER_DAY, high = shown + SEC_PER_DAY, found[2];

	if (find_local(shown, found))
		return found[0];
	while (low < high) {
		time_t middle = low + (high - low) / 2;

		if (middle + offset_at(middle) < shown)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool zone_repeats(u64 wall)
{
	time_t secs = (time_t)(wall / NSEC_PER_SEC), found[2];

	return find_local(secs + offset_at(secs), found) == 2;
}

struct word local_time(u64 wall, const char *format)
{
	struct tm tm = split(wall, localtime_r);
	struct word word = {};
	size_t len = strftime(word.s, sizeof(word.s), format, &tm);
	long minutes = labs(tm.tm_gmtoff) / 60;

	if (zone_repeats(wall))
		snprintf(word.s + len, sizeof(word.s) - len, "%c%02ld:%02ld",
			 tm.tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60);
	return word;
}

struct word rfc3339(u64 wall)
{
	struct tm tm = split(wall, gmtime_r);
	struct word word;
	size_t len = strftime(word.s, sizeof(word.s), "%FT%T", &tm);

	snprintf(word.s + len, sizeof(word.s) - len, ".%03lluZ",
		 wall % NSEC_PER_SEC / NSEC_PER_MSEC);
	return word;
}

s64 zone_offset(u64 wall)
{
	return split(wall, localtime_r).tm_gmtoff * (s64)NSEC_PER_SEC;
}

/* Take what matches @format from *@text, or else change nothing. */
static bool take(const char **text, const char *format, struct tm *tm)
{
	struct tm tried = *tm;
	const char *rest = strptime(*text, format, &tried);

	if (rest) {
		*text = rest;
		*tm = tried;
	}
	return rest;
}

static bool take_day(const char **text, struct tm *tm)
{
	bool yesterday = take(text, "yesterday", tm);
	const char *rest = *text;
	struct tm real;

	if (yesterday || take(text, "today", tm)) {
		*tm = split(wall_ns(), localtime_r);
		tm->tm_mday -= yesterday;
		return true;
	}
	if (!take(&rest, "%Y-%m-%d", tm))
		return false;
	/* The 30th of February would pass for a day in March. */
	real = *tm;
	timegm(&real);
	*text = real.tm_mday == tm->tm_mday ? rest : *text;
	return *text == rest;
}

static bool parse_epoch(const char *text, struct moment *moment)
{
	long double secs;
	char *end;

	secs = strtold(text, &end);
	if (end == text || *end || !(secs > 0 && secs < U32_MAX))
		return false;
	moment->walls[moment->nr_walls++] = (u64)(secs * NSEC_PER_SEC);
	moment->length = NSEC_PER_SEC;
	moment->dated = true;
	return true;
}

static void add_wall(struct moment *moment, time_t secs)
{
	if (secs >= 0 && (u64)secs <= U32_MAX)
		moment->walls[moment->nr_walls++] = (u64)secs * NSEC_PER_SEC;
}

/* @name is "", or what the zone has to be called at that time, such as "CEST". */
static void add_local_walls(struct moment *moment, time_t shown, const char *name)
{
	time_t found[2];
	int nr = find_local(shown, found);

	if (moment->whole_day) {
		/* A day may have 23 hours or 25, and its midnight may be skipped or repeated. */
		found[0] = first_local(shown);
		nr = 1;
		moment->length = (u64)(first_local(shown + SEC_PER_DAY) - found[0]) * NSEC_PER_SEC;
	}
	if (!nr && !*name) {
		moment->skipped = true;
		add_wall(moment, first_local(shown));
	}
	for (int i = 0; i < nr; i++) {
		struct tm tm;

		if (!*name || (localtime_r(&found[i], &tm) && !strcmp(tm.tm_zone, name)))
			add_wall(moment, found[i]);
	}
}

bool parse_moment(const char *text, u64 base, int days, struct moment *moment)
{
	struct tm tm = split(base, localtime_r), zone = {};
	double fraction = 0;

	*moment = (struct moment){ .length = NSEC_PER_DAY };
	if (*text == '@')
		return parse_epoch(text + 1, moment);

	tm.tm_mday += days;
	moment->dated = take_day(&text, &tm);
	tm.tm_hour = 0;
	tm.tm_min = 0;
	tm.tm_sec = 0;
	if (take(&text, moment->dated && *text == 'T' ? "T%H:%M" : " %H:%M", &tm))
		moment->length = take(&text, ":%S", &tm) ? NSEC_PER_SEC : NSEC_PER_MINUTE;
	else if (moment->dated)
		moment->whole_day = true;
	else
		return false;
	if (moment->length == NSEC_PER_SEC && *text == '.')
		fraction = strtod(text, (char **)&text);
	if (fraction >= 1)
		return false;

	if (take(&text, " %z", &zone) || take(&text, " UTC", &zone)) {
		if (*text)
			return false;
		add_wall(moment, timegm(&tm) - zone.tm_gmtoff);
	} else {
		add_local_walls(moment, timegm(&tm), text + strspn(text, " "));
	}
	for (int i = 0; i < moment->nr_walls; i++)
		moment->walls[i] += (u64)(fraction * NSEC_PER_SEC);
	return moment->nr_walls > 0;
}
