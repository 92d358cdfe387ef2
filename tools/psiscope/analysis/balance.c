// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "balance.h"

#define PAGE		4096
#define FULL		0.95
/* How far under its critical level a move may take a side. The guest's floor comes first. */
#define OVERDRAFT	(10 * MIB)
/* However small a guest is, its programs may take this much between two reports. */
#define LEAST_FLOOR	(64 * MIB)
/* What a guest keeps even if the user gave a lower level. With less, it can hardly run. */
#define LEAST_KEPT	(16 * MIB)
/* The balloon stops this near to its limit, or noise in the reports would keep it moving. */
#define SLACK		(4 * MIB)
/* The reserve lasts for so many reports of the same growth... */
#define RESERVE_REPORTS	3
/* ...and shrinks by one part in so many with each report. */
#define RESERVE_DECAY	8
/* A guest that reports each second, and has not for this long, may be in trouble. */
#define OVERDUE_NS	5000000000ULL
#define LEAST_RELIEF	(16 * MIB)
/* The steps in which the ceiling would rise by the whole of RAM. */
#define FORGET_STEPS	1024

static s64 default_floor(s64 ram)
{
	return MIN(MAX(ram / 16, LEAST_FLOOR), ram / 2);
}

s64 balance_default_critical(s64 ram)
{
	return MAX(ram / 8, default_floor(ram));
}

/* The lowest that the guest's level can become. */
static s64 critical_floor(const struct balance *balance)
{
	if (balance->guest_critical_given)
		return balance->guest_critical;
	return MIN(default_floor(balance->ram), balance->guest_critical);
}

/* The largest balloon that leaves the guest @kept available, and its reserve. */
static s64 size_leaving(const struct balance *balance, const struct balance_reading *reading,
			s64 kept)
{
	s64 unused = MIN(reading->balloon + reading->guest - reading->doubtful, balance->ram);
	s64 size = unused - MAX(kept, LEAST_KEPT) - balance->reserve;

	return MAX(size / PAGE * PAGE, 0);
}

static s64 size_limit(const struct balance *balance, const struct balance_reading *reading)
{
	s64 kept = MAX(balance->guest_critical - OVERDRAFT, critical_floor(balance));

	return size_leaving(balance, reading, kept);
}

/* The report was made at some time between the sample before and @sample. */
static void take_report(struct balance *balance, const struct balance_sample *sample)
{
	s64 smaller = MIN(balance->sample.balloon, sample->balloon);
	s64 larger = MAX(balance->sample.balloon, sample->balloon);
	struct balance_reading *report = &balance->report;
	/* With the smaller size then and the larger now, a move is never taken for growth. */
	s64 growth = report->balloon + report->guest - (larger + sample->available);

	balance->reserve = balance->reserve * (RESERVE_DECAY - 1) / RESERVE_DECAY;
	balance->reserve = MAX(balance->reserve, growth * RESERVE_REPORTS);

	*report = (struct balance_reading){ .balloon = smaller, .guest = sample->available };
	if (sample->free_or_cached >= 0)
		report->doubtful = MAX(sample->available - sample->free_or_cached, 0);
	balance->reported_at = sample->now;
	balance->report_usable = true;
}

void balance_observe(struct balance *balance, const struct balance_sample *sample)
{
	if (!balance->started) {
		balance->started = true;
		balance->first_size = sample->balloon;
		balance->sample = *sample;
		take_report(balance, sample);
		return;
	}
	if (sample->report_id != balance->sample.report_id && sample->available >= 0)
		take_report(balance, sample);
	if (sample->balloon != balance->sample.balloon)
		balance->report_usable = false;
	balance->sample = *sample;
}

static bool report_overdue(const struct balance *balance)
{
	return balance->sample.now - balance->reported_at > OVERDUE_NS;
}

bool balance_urgent(const struct balance *balance)
{
	return balance->sample.target > size_limit(balance, &balance->report);
}

/* In whole percents, the bias would have steps for the balloon to swing across. */
static double fullness(struct balance *balance, s64 balloon)
{
	balance->largest = MAX(MAX(balance->largest, balloon), balance->ram / 4 * 3);
	return (double)balloon / (double)balance->largest;
}

/* A guest that stays under its level, though it could have had more, is content there. */
static void learn_critical(struct balance *balance, s64 guest, double full)
{
	bool low = guest < balance->guest_critical && full < FULL;

	if (low && balance->was_low)
		balance->guest_critical = MAX(balance->low, critical_floor(balance));
	balance->was_low = low && guest < balance->guest_critical;
	balance->low = guest;
}

static bool worth_moving(s64 move, s64 guest_room, s64 host_room)
{
	s64 less = MIN(guest_room, host_room);

	return less < MIB || llabs(move) > less / 100;
}

/* Half of the way to the limit, so that a report that errs by half still does no harm. */
static s64 largest_inflation(const struct balance *balance, const struct balance_reading *reading)
{
	const struct balance_reading *last = &balance->last_inflation;
	s64 spare = size_limit(balance, reading) - reading->balloon;

	if (spare < SLACK)
		return 0;
	/* The balloon has grown and the figure is the same to the byte, so it is an old one. */
	if (reading->balloon > last->balloon && reading->guest == last->guest)
		return 0;
	return spare / 2;
}

s64 balance_step(struct balance *balance, const struct balance_reading *reading)
{
	double full = fullness(balance, reading->balloon);
	s64 guest_room, host_room, move, size;

	learn_critical(balance, reading->guest, full);
	guest_room = reading->guest - balance->guest_critical;
	host_room = reading->host - balance->host_critical;

	move = (guest_room - (s64)((double)balance->bias * full) - host_room) / 2;
	move = MIN(move, largest_inflation(balance, reading));
	move = MAX(move, -MAX(host_room + OVERDRAFT, 0));
	if (balance->relieved) {
		balance->ceiling =
			MIN(balance->ceiling + balance->ram / FORGET_STEPS, balance->ram);
		move = MIN(move, MAX(balance->ceiling - reading->balloon, 0));
	}
	if (!worth_moving(move, guest_room, host_room))
		move = 0;

	size = MAX(reading->balloon + move / PAGE * PAGE, 0);
	if (size > reading->balloon)
		balance->last_inflation = *reading;
	return MIN(size, size_limit(balance, reading));
}

s64 balance_relieve(struct balance *balance, s64 balloon)
{
	/* A guest that stalls is not content. */
	balance->was_low = false;
	balance->relieved = true;
	balance->ceiling = MAX(balloon - MAX(balloon / 4 / PAGE * PAGE, LEAST_RELIEF), 0);
	return balance->ceiling;
}

static enum balance_decision direction(s64 from, s64 to)
{
	if (to > from)
		return BALANCE_INFLATE;
	if (to < from)
		return BALANCE_DEFLATE;
	return BALANCE_HOLD;
}

enum balance_decision balance_decide(struct balance *balance, s64 host, bool stalls, s64 *size)
{
	const struct balance_sample *sample = &balance->sample;
	s64 least = MIN(sample->balloon, sample->target);
	s64 limit = size_limit(balance, &balance->report);
	bool usable = balance->report_usable;

	balance->report_usable = false;
	if (stalls) {
		*size = balance_relieve(balance, least);
		*size = MIN(*size, limit);
		return least ? BALANCE_RELIEVE : BALANCE_HOLD;
	}
	if (balance_urgent(balance)) {
		balance->was_low = false;
		*size = MIN(least, limit);
		return direction(sample->balloon, *size);
	}
	if (report_overdue(balance)) {
		/* Nothing is known of the guest, so undo what was done to it. */
		*size = least;
		if (least <= balance->first_size)
			return BALANCE_WAIT;
		*size = balance_relieve(balance, least);
		*size = MAX(*size, balance->first_size);
		return BALANCE_RELIEVE;
	}
	/* A step from the present size would cancel a deflation that has yet to begin. */
	if (!usable || host < 0 || sample->balloon - sample->target >= MIB) {
		*size = sample->target;
		return BALANCE_WAIT;
	}
	balance->report.host = host;
	*size = balance_step(balance, &balance->report);
	return direction(sample->balloon, *size);
}

s64 balance_final_size(const struct balance *balance)
{
	s64 kept = MIN(critical_floor(balance), default_floor(balance->ram));
	s64 size = MIN(balance->first_size, size_leaving(balance, &balance->report, kept));

	if (report_overdue(balance))
		return MIN(size, balance->sample.target);
	return size;
}
