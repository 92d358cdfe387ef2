// SPDX-License-Identifier: GPL-2.0
/* A writer sleeps in balance_dirty_pages() while there are more dirty pages than are allowed. */
#include "causes.h"

/* The kernel's default, in percent of the memory that could be cache. */
#define USUAL_RATIO	20
/* In hundredths of a percent of what is allowed. */
#define NEARLY		7500

static bool is_at_ceiling(const struct analysis *a)
{
	return ratio(a->machine->use[USE_DIRTY], a->machine->use[USE_DIRTY_ALLOWED]) >= NEARLY;
}

/* Whether the pages that were dirtied could have reached what is allowed between two readings. */
static bool may_reach_ceiling(const struct analysis *a)
{
	u64 dirtied = a->machine->counter[PAGES_DIRTIED] * a->summary->page_size;
	u64 allowed = a->machine->use[USE_DIRTY_ALLOWED];

	return allowed && prorate(dirtied, NSEC_PER_SEC, a->summary->elapsed) >= allowed;
}

enum answer is_held_by_dirty_pages(const struct analysis *a, const struct series *series)
{
	const struct usage *counted = &memory_counted_in(series)->usage;

	if (is_at_ceiling(a) && counted == &series->usage &&
	    counted->use[USE_DIRTY] >= a->machine->use[USE_DIRTY] / 2)
		return YES;
	if ((is_at_ceiling(a) || may_reach_ceiling(a)) &&
	    (counted->use[USE_DIRTY] || io_total(a, limits_of(series), WRITES) ||
	     !limits_of(series)->nr_devices))
		return PERHAPS;
	return NO;
}

/* It is low if the default would allow twice as much. Writers run freely up to 3/4 of that. */
static bool setting_is_low(const struct analysis *a)
{
	const u64 *value = a->root->tuning.value;
	u64 usual = a->machine->gauge[MEMORY_AVAILABLE] / 100 * USUAL_RATIO;

	if (value[DIRTY_BYTES])
		return value[DIRTY_BYTES] < usual / 2;
	return a->root->tuning.known && a->root->cgroup->system &&
	       value[DIRTY_RATIO] <= USUAL_RATIO / 2;
}

static void describe_setting(struct analysis *a, struct draft *draft)
{
	const u64 *value = a->root->tuning.value, *use = a->machine->use;
	struct value setting = TEXT("vm.dirty_ratio"), amount = COUNT(value[DIRTY_RATIO]);

	if (value[DIRTY_BYTES]) {
		setting = TEXT("vm.dirty_bytes");
		amount = BYTES(value[DIRTY_BYTES]);
	}
	if (use[USE_DIRTY_ALLOWED] && a->root->tuning.known)
		ADD_FACT(&draft->reason->evidence, FACT_DIRTY, setting, amount,
			 BYTES(use[USE_DIRTY_ALLOWED]), BYTES(use[USE_DIRTY]));
	else
		ADD_PLAIN_FACT(&draft->reason->evidence, FACT_DIRTY_UNREAD);
}

void describe_dirty_throttle(struct analysis *a, struct draft *draft)
{
	const struct series *victim = victim_of(a, draft), *limited = victim;
	const struct device *disk = a->of[victim->place].disk.disk;
	struct proposal proposal;

	describe_setting(a, draft);
	draft->reason->trouble = TROUBLE_ITSELF;
	if (setting_is_low(a)) {
		draft->reason->trouble = TROUBLE_SETTING;
		proposal = PROPOSE_PLAINLY(a, draft, ADVICE_RAISE_DIRTY);
		propose_for_machine(&proposal, (struct change){ .knob = KNOB_DIRTY_RATIO,
								.value = USUAL_RATIO });
	} else if (disk && a->of[victim->place].disk.others) {
		describe_disk_rivals(a, draft, disk);
	}

	/* A cgroup may dirty only the same part of the memory that its limit leaves it. */
	while (limited && limits_of(limited)->gauge[MEMORY_HIGH] == NO_LIMIT &&
	       limits_of(limited)->gauge[MEMORY_MAX] == NO_LIMIT)
		limited = limited->parent;
	if (limited && !is_at_ceiling(a))
		ADD_FACT(&draft->reason->evidence, FACT_DIRTY_UNDER_LIMIT, CGROUP(limited->cgroup));
	PROPOSE_PLAINLY(a, draft, ADVICE_WRITE_LESS);
}
