/* SPDX-License-Identifier: GPL-2.0 */
/* Random numbers that the module parameter "seed" makes repeatable. */
#ifndef PSISCOPE_KUNIT_DICE_H
#define PSISCOPE_KUNIT_DICE_H

#include <linux/random.h>
#include <linux/prandom.h>

extern unsigned int dice_seed;

struct dice {
	struct rnd_state state;
};

/**
 * dice_init() - start one of the seed's sequences
 * @dice: the generator
 * @stream: which one, so that a case gets the same numbers when run alone
 */
void dice_init(struct dice *dice, u32 stream);

/* Any u32; any u64; one from 0 to @most; and true once in @times. */
u32 dice_u32(struct dice *dice);
u64 dice_u64(struct dice *dice);
u32 dice_upto(struct dice *dice, u32 most);
bool dice_one_in(struct dice *dice, u32 times);

#endif
