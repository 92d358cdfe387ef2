/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How large a guest's balloon should be. Amounts are in bytes.
 *
 * ChromeOS's "balance available" policy keeps host and guest equally far above their
 * critical levels. On its own, it would let a host that stays short take all that the
 * guest has. So each report of the guest also sets a limit to the balloon, which holds
 * whatever the host's room.
 */
#ifndef PSISCOPE_BALANCE_H
#define PSISCOPE_BALANCE_H

#include "core/types.h"

#define MIB	(1LL << 20)

enum balance_decision {
	BALANCE_WAIT,
	BALANCE_HOLD,
	BALANCE_INFLATE,
	BALANCE_DEFLATE,
	BALANCE_RELIEVE,
};

/**
 * struct balance_sample - what QEMU says of the balloon at one moment
 * @now: that moment, ns
 * @balloon: its size
 * @target: the size that it was last asked to have
 * @report_id: changes with each report of the guest
 * @available: the guest's available memory by that report, or -1 if it gave none
 * @free_or_cached: its free memory and page cache, or -1 likewise
 */
struct balance_sample {
	u64 now;
	s64 balloon;
	s64 target;
	s64 report_id;
	s64 available;
	s64 free_or_cached;
};

/**
 * struct balance_reading - both sides at the time of one report
 * @balloon: its size
 * @guest: the guest's available memory
 * @host: the host's
 * @doubtful: the part of @guest that is neither free nor page cache. Linux counts
 *	all dentries and inodes as available, even those that it cannot free.
 */
struct balance_reading {
	s64 balloon;
	s64 guest;
	s64 host;
	s64 doubtful;
};

/**
 * struct balance - the settings, and what the policy remembers; zero all but the first five
 * @ram: the guest's memory
 * @guest_critical: the available memory that the guest needs
 * @host_critical: the available memory that the host needs
 * @bias: the extra room that the guest gets when the balloon is full
 * @guest_critical_given: whether the user chose @guest_critical. If not, it may be lowered.
 * @started: whether balance_observe() has been called
 * @first_size: the balloon's size in the first sample
 * @sample: the latest sample
 * @report: the latest report. If the balloon was moving, with the least size it can have had.
 * @reported_at: when @report came, ns
 * @report_usable: whether @report is of the balloon's present size, and not yet acted on
 * @was_low: whether the last reading had the guest under its level, and the balloon not full
 * @low: the guest's available memory then
 * @reserve: what is kept available beyond the guest's level, because its use has grown
 * @last_inflation: the reading by which the balloon was last inflated
 * @largest: the largest balloon so far
 * @relieved: whether balance_relieve() has been called
 * @ceiling: if so, the size that the balloon does not inflate beyond
 */
struct balance {
	s64 ram;
	s64 guest_critical;
	s64 host_critical;
	s64 bias;
	bool guest_critical_given;

	bool started;
	s64 first_size;
	struct balance_sample sample;
	struct balance_reading report;
	u64 reported_at;
	bool report_usable;
	bool was_low;
	s64 low;
	s64 reserve;
	struct balance_reading last_inflation;
	s64 largest;
	bool relieved;
	s64 ceiling;
};

/* The level to start from, for a guest of that size, if the user gives none. */
s64 balance_default_critical(s64 ram);

/* Take a sample. Call it several times for each report. The first sample must have a report. */
void balance_observe(struct balance *balance, const struct balance_sample *sample);

/* Whether the balloon's target is over its limit, so that a decision cannot wait. */
bool balance_urgent(const struct balance *balance);

/**
 * balance_decide() - take a step, by the latest sample
 * @balance: the policy
 * @host: the host's available memory, or -1 if that is not known
 * @stalls: whether the guest's pressure is over its bound
 * @size: the result: the size that the balloon should have
 *
 * Return: the kind of step.
 */
enum balance_decision balance_decide(struct balance *balance, s64 host, bool stalls, s64 *size);

/* The size to leave the balloon at: its first, or as near to that as the guest can bear. */
s64 balance_final_size(const struct balance *balance);

/* A part of balance_decide(): the next size of a balloon that stands still. Never negative. */
s64 balance_step(struct balance *balance, const struct balance_reading *reading);

/* Another: the next size while the guest stalls too much. It does not ask the host. */
s64 balance_relieve(struct balance *balance, s64 balloon);

#endif
