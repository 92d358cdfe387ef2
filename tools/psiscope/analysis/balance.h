/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How large a guest's balloon should be: ChromeOS's "balance available" policy, which
 * keeps host and guest equally far above their critical levels. Amounts are in bytes.
 */
#ifndef PSISCOPE_BALANCE_H
#define PSISCOPE_BALANCE_H

#include "core/types.h"

#define MIB	(1LL << 20)

/**
 * struct balance - the settings, and what the policy remembers; zero all but the first four
 * @ram: the guest's memory
 * @guest_critical: the available memory that the guest needs. The policy may lower it.
 * @host_critical: the host's
 * @bias: the extra room that the guest gets when the balloon is full
 * @largest: the largest balloon so far
 * @was_low: whether the last reading had the guest under its level, and the balloon not full
 * @low: the guest's available memory then
 * @relieved: whether pressure has ever made it give memory back
 * @ceiling: if so, the size that it does not inflate beyond
 */
struct balance {
	s64 ram;
	s64 guest_critical;
	s64 host_critical;
	s64 bias;
	s64 largest;
	bool was_low;
	s64 low;
	bool relieved;
	s64 ceiling;
};

/**
 * struct balance_reading - both sides at one moment
 * @balloon: its size
 * @guest: the guest's free memory and page cache
 * @host: the host's available memory
 */
struct balance_reading {
	s64 balloon;
	s64 guest;
	s64 host;
};

/* The size that the balloon should have next, which is never negative. */
s64 balance_step(struct balance *balance, const struct balance_reading *reading);

/* The same, in its place, while the guest stalls too much. It does not ask the host. */
s64 balance_relieve(struct balance *balance, s64 balloon);

#endif
