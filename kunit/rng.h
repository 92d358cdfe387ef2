/* SPDX-License-Identifier: GPL-2.0 */
/* Random numbers that the module parameter "seed" makes repeatable. */
#ifndef PSISCOPE_KUNIT_RNG_H
#define PSISCOPE_KUNIT_RNG_H

#include <linux/random.h>
#include <linux/prandom.h>

extern unsigned int rng_seed;

struct rng {
	struct rnd_state state;
};

/**
 * rng_init() - start one of the seed's sequences
 * @rng: the generator
 * @stream: which one, so that a case gets the same numbers when run alone
 */
void rng_init(struct rng *rng, u32 stream);

/* Any u32; any u64; one from 0 to @most; and true once in @times. */
u32 rng_u32(struct rng *rng);
u64 rng_u64(struct rng *rng);
u32 rng_upto(struct rng *rng, u32 most);
bool rng_one_in(struct rng *rng, u32 times);

#endif
