// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/moduleparam.h>

#include "rng.h"

unsigned int rng_seed = 1;
module_param_named(seed, rng_seed, uint, 0444);
MODULE_PARM_DESC(seed, "Seed of the random states and of the race simulation");

void rng_init(struct rng *rng, u32 stream)
{
	/* The generator is linear in its seed. hash_64() varies with the word size. */
	prandom_seed_state(&rng->state, jhash_2words(rng_seed, stream, 0));
}

u32 rng_u32(struct rng *rng)
{
	return prandom_u32_state(&rng->state);
}

u64 rng_u64(struct rng *rng)
{
	u64 high = rng_u32(rng);

	return high << 32 | rng_u32(rng);
}

u32 rng_upto(struct rng *rng, u32 most)
{
	return rng_u32(rng) * (most + 1ULL) >> 32;
}

bool rng_one_in(struct rng *rng, u32 times)
{
	return !rng_upto(rng, times - 1);
}
