// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <time.h>

#include "calendar.h"
#include "util.h"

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

struct word local_time(u64 wall, const char *format)
{
	struct tm tm = split(wall, localtime_r);
	struct word word = {};

	strftime(word.s, sizeof(word.s), format, &tm);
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
	*moment = (struct moment){ (u64)(secs * NSEC_PER_SEC), NSEC_PER_SEC, true };
	return true;
}

bool parse_moment(const char *text, u64 base, int days, struct moment *moment)
{
	struct tm tm = split(base, localtime_r), zone = {};
	double fraction = 0;
	time_t secs;

	if (*text == '@')
		return parse_epoch(text + 1, moment);

	tm.tm_mday += days;
	moment->dated = take_day(&text, &tm);
	moment->grain = NSEC_PER_DAY;
	tm.tm_hour = 0;
	tm.tm_min = 0;
	tm.tm_sec = 0;
	tm.tm_isdst = -1;
	if (take(&text, moment->dated && *text == 'T' ? "T%H:%M" : " %H:%M", &tm))
		moment->grain = take(&text, ":%S", &tm) ? NSEC_PER_SEC : NSEC_PER_MINUTE;
	else if (!moment->dated)
		return false;
	if (moment->grain == NSEC_PER_SEC && *text == '.')
		fraction = strtod(text, (char **)&text);

	if (take(&text, " %z", &zone) || take(&text, " UTC", &zone))
		secs = timegm(&tm) - zone.tm_gmtoff;
	else
		secs = mktime(&tm);
	if (*text || secs < 0 || (u64)secs > U32_MAX || fraction >= 1)
		return false;
	moment->wall = (u64)secs * NSEC_PER_SEC + (u64)(fraction * NSEC_PER_SEC);
	return true;
}
