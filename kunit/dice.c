// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/moduleparam.h>

#include "dice.h"

unsigned int dice_seed = 1;
module_param_named(seed, dice_seed, uint, 0444);
MODULE_PARM_DESC(seed, "Seed of the random states and of the race simulation");

void dice_init(struct dice *dice, u32 stream)
{
	/* The generator is linear in its seed. hash_64() varies with the word size. */
	prandom_seed_state(&dice->state, jhash_2words(dice_seed, stream, 0));
}

u32 dice_u32(struct dice *dice)
{
	return prandom_u32_state(&dice->state);
}

u64 dice_u64(struct dice *dice)
{
	u64 high = dice_u32(dice);

	return high << 32 | dice_u32(dice);
}

u32 dice_upto(struct dice *dice, u32 most)
{
	return dice_u32(dice) * (most + 1ULL) >> 32;
}

bool dice_one_in(struct dice *dice, u32 times)
{
	return !dice_upto(dice, times - 1);
}
