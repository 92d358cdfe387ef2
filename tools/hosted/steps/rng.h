/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Random numbers. Each step of a schedule gets a generator of its own, from the
 * seed and its number, so that it stays the same when other steps are left out.
 */
#ifndef HOSTED_RNG_H
#define HOSTED_RNG_H

#include "../standin/types.h"

static inline u64 mix(u64 x)
{
	x = (x + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 29) * 0x94d049bb133111eb;
	return x ^ x >> 32;
}

static inline u64 below(u64 *rng, u64 limit)
{
	*rng = mix(*rng);
	return *rng % limit;
}

#endif
