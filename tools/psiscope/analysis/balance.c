// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "balance.h"

#define PAGE		4096
#define FULL		0.95
/* How far under its critical level a move may take either side. */
#define OVERDRAFT	(10 * MIB)
#define LEAST_RELIEF	(16 * MIB)
/* The steps in which the ceiling would rise by the whole of RAM. */
#define FORGET_STEPS	1024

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
		balance->guest_critical = balance->low;
	balance->was_low = low && guest < balance->guest_critical;
	balance->low = guest;
}

static bool worth_moving(s64 move, s64 guest_room, s64 host_room)
{
	s64 less = MIN(guest_room, host_room);

	return less < MIB || llabs(move) > less / 100;
}

s64 balance_step(struct balance *balance, const struct balance_reading *reading)
{
	double full = fullness(balance, reading->balloon);
	s64 guest_room, host_room, move;

	learn_critical(balance, reading->guest, full);
	guest_room = reading->guest - balance->guest_critical;
	host_room = reading->host - balance->host_critical;

	move = (guest_room - (s64)((double)balance->bias * full) - host_room) / 2;
	move = MIN(move, MAX(MIN(guest_room + OVERDRAFT, reading->guest), 0));
	move = MAX(move, -MAX(host_room + OVERDRAFT, 0));
	if (balance->relieved) {
		balance->ceiling =
			MIN(balance->ceiling + balance->ram / FORGET_STEPS, balance->ram);
		move = MIN(move, MAX(balance->ceiling - reading->balloon, 0));
	}
	if (!worth_moving(move, guest_room, host_room))
		return reading->balloon;
	return MAX(reading->balloon + move / PAGE * PAGE, 0);
}

s64 balance_relieve(struct balance *balance, s64 balloon)
{
	/* A guest that stalls is not content. */
	balance->was_low = false;
	balance->relieved = true;
	balance->ceiling = MAX(balloon - MAX(balloon / 4 / PAGE * PAGE, LEAST_RELIEF), 0);
	return balance->ceiling;
}
