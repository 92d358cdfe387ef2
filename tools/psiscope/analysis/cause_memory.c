// SPDX-License-Identifier: GPL-2.0
/* A memory stall's site tells its kind, and the counters tell whose limit it was. */
#include "causes.h"

/* By a part of the name: versions and inlining vary the rest. The first match counts. */
static const struct site {
	const char *part;
	enum cause_kind kind;
} sites[] = {
	{ "reclaim_high",		CAUSE_MEMORY_HIGH },
	{ "handle_over_high",		CAUSE_MEMORY_HIGH },
	{ "high_work_func",		CAUSE_MEMORY_HIGH },
	{ "try_charge",			CAUSE_MEMORY_MAX },
	{ "charge_memcg",		CAUSE_MEMORY_MAX },
	{ "compact",			CAUSE_COMPACTION },
	{ "migration_entry_wait",	CAUSE_COMPACTION },
	{ "softleaf_entry_wait",	CAUSE_COMPACTION },
	{ "__alloc_",			CAUSE_MEMORY_GLOBAL },
	{ "perform_reclaim",		CAUSE_MEMORY_GLOBAL },
	{ "node_reclaim",		CAUSE_MEMORY_GLOBAL },
	{ "balance_pgdat",		CAUSE_MEMORY_GLOBAL },
	{ "kswapd",			CAUSE_MEMORY_GLOBAL },
	{ "swap_read",			CAUSE_SWAP_IN },
	{ "blkcg_maybe_throttle",	CAUSE_IO_LIMIT },
	{ "folio_wait_bit",		CAUSE_REFAULT },
	{ "filemap_",			CAUSE_REFAULT },
	{ "read_pages",			CAUSE_REFAULT },
	{ "readahead",			CAUSE_REFAULT },
	{ "page_cache_ra",		CAUSE_REFAULT },
	{ "add_ra_bio",			CAUSE_REFAULT },
	{ "btrfs_submit_compressed",	CAUSE_REFAULT },
	{ "z_erofs_",			CAUSE_REFAULT },
};

enum cause_kind cause_of_site(const char *site)
{
	for_each_of(known, sites, ARRAY_SIZE(sites)) {
		if (strstr(site, known->part))
			return known->kind;
	}
	return CAUSE_UNKNOWN;
}

/* A fault that wants a huge page reclaims however much is free, but leaves kswapd asleep. */
bool memory_is_short(const struct analysis *a)
{
	const u64 *counter = a->machine->counter;

	return counter[KSWAPD_SCANS] || (counter[ALLOC_STALLS] && !counter[COMPACT_STALLS]);
}

/* Whether the machine's memory, and no limit, is at the root of @cause. */
static bool for_lack_of_memory(const struct analysis *a, const struct cause *cause)
{
	bool evicted = cause->kind == CAUSE_REFAULT || cause->kind == CAUSE_SWAP_IN;
	/* kswapd frees a batch at a time, and can sleep through a window while that is used up. */
	bool scarce = usage_memory_is_scarce(a->machine);

	return cause->kind == CAUSE_MEMORY_GLOBAL ||
	       (evicted && !cause->setter && (memory_is_short(a) || scarce));
}

const struct series *memory_counted_in(const struct series *series)
{
	while (series->parent && !series->usage.has_memory)
		series = series->parent;
	return series;
}

/* A task can sleep above memory.high for a whole window, with no new event. */
static u64 hits(const struct series *series, enum limit_file file)
{
	const struct usage *usage = limits_of(series);

	if (file == LIMIT_MEMORY_MAX && usage->gauge[MEMORY_MAX] != NO_LIMIT)
		return usage->counter[MAX_HITS];
	if (file == LIMIT_MEMORY_HIGH && usage->gauge[MEMORY_HIGH] != NO_LIMIT)
		return usage->counter[HIGH_HITS] +
		       (usage->gauge[MEMORY_USED] > usage->gauge[MEMORY_HIGH]);
	return 0;
}

/* Give @cause the limit in @file, of @series or above, if that was hit more than its own. */
static void try_limit(struct cause *cause, const struct series *series, enum limit_file file)
{
	for (; series; series = series->parent) {
		if (!hits(series, file) ||
		    (cause->setter && hits(series, file) <= hits(cause->setter, cause->file)))
			continue;
		cause->file = file;
		cause->setter = series;
	}
}

struct cause evicted_by(const struct series *series, enum cause_kind kind)
{
	struct cause cause = { .kind = kind };

	try_limit(&cause, series, LIMIT_MEMORY_MAX);
	try_limit(&cause, series, LIMIT_MEMORY_HIGH);
	return cause;
}

bool is_reclaimed_unasked(const struct analysis *a, const struct series *series)
{
	return series->usage.counter[PAGES_RECLAIMED] &&
	       !evicted_by(series, CAUSE_REFAULT).setter && !memory_is_short(a) &&
	       !usage_memory_is_scarce(a->machine) && !a->machine->counter[COMPACT_STALLS] &&
	       !is_hidden(a, CONTROLLER_MEMORY) && a->root->cgroup->system;
}

/* By how much it is over a limit, in hundredths of a percent. */
static u64 overage(u64 used, u64 limit)
{
	if (limit == NO_LIMIT)
		return 0;
	return prorate(WHOLE, less(used, limit), MAX(limit, 1));
}

/*
 * One sleep punishes a cgroup for both, by the square of each
 * overage. So the larger is the cause.
 */
static void try_swap_high(struct cause *cause, const struct series *series)
{
	u64 most = 0;

	if (cause->file == LIMIT_MEMORY_HIGH)
		most = overage(cause->setter->usage.gauge[MEMORY_USED],
			       cause->setter->usage.gauge[MEMORY_HIGH]);
	for (; series; series = series->parent) {
		const u64 *gauge = limits_of(series)->gauge;

		if (overage(gauge[SWAP_USED], gauge[SWAP_HIGH]) <= most)
			continue;
		most = overage(gauge[SWAP_USED], gauge[SWAP_HIGH]);
		*cause = (struct cause){ .kind = CAUSE_SWAP_HIGH,
					 .file = LIMIT_SWAP_HIGH,
					 .setter = series };
	}
}

static enum cause_kind kind_of_refaults(const struct series *series)
{
	const u64 *counter = memory_counted_in(series)->usage.counter;

	if (counter[ANON_REFAULTS] > counter[FILE_REFAULTS])
		return CAUSE_SWAP_IN;
	return CAUSE_REFAULT;
}

/* Counters show what happened, not how long it took: so name the root of it, if there is one. */
static struct cause by_counters(const struct analysis *a, const struct series *series)
{
	const u64 *own = memory_counted_in(series)->usage.counter, *machine = a->machine->counter;
	struct cause cause = evicted_by(series, CAUSE_UNKNOWN);
	bool refaults = own[FILE_REFAULTS] || own[ANON_REFAULTS];
	/* kswapd is in the root; any other task stalls only if it reclaims or refaults. */
	bool affected = series->cgroup->system || machine[ALLOC_STALLS] || refaults;

	if (cause.file == LIMIT_MEMORY_MAX)
		cause.kind = CAUSE_MEMORY_MAX;
	else if (cause.file == LIMIT_MEMORY_HIGH)
		cause.kind = CAUSE_MEMORY_HIGH;
	else if (!series->usage.known ||
		 (is_hidden(a, CONTROLLER_MEMORY) && !usage_memory_is_scarce(a->machine)))
		cause.kind = CAUSE_UNKNOWN;
	else if (memory_is_short(a) && affected)
		cause.kind = CAUSE_MEMORY_GLOBAL;
	else if (refaults && !machine[COMPACT_STALLS])
		cause.kind = kind_of_refaults(series);
	else if (!refaults && machine[COMPACT_STALLS])
		cause.kind = CAUSE_COMPACTION;
	try_swap_high(&cause, series);
	return cause;
}

static struct cause by_site(const struct analysis *a, const struct series *series, const char *site)
{
	struct cause cause = { .kind = cause_of_site(site) };

	switch (cause.kind) {
	case CAUSE_MEMORY_HIGH:
		try_limit(&cause, series, LIMIT_MEMORY_HIGH);
		if (strstr(site, "handle_over_high"))
			try_swap_high(&cause, series);
		break;
	case CAUSE_MEMORY_MAX:
		try_limit(&cause, series, LIMIT_MEMORY_MAX);
		break;
	case CAUSE_MEMORY_GLOBAL:
		/* The allocator may have its compaction inlined, as it has its reclaim. */
		if (!memory_is_short(a) && a->machine->counter[COMPACT_STALLS])
			cause.kind = CAUSE_COMPACTION;
		break;
	case CAUSE_REFAULT:
		/* The wait for a page is the same whether it comes from a file or from swap. */
		if (strstr(site, "folio_wait_bit"))
			cause.kind = kind_of_refaults(series);
		return evicted_by(series, cause.kind);
	case CAUSE_SWAP_IN:
		return evicted_by(series, cause.kind);
	default:
		break;
	}
	return cause;
}

void divide_memory_stall(struct analysis *a, struct share *rest)
{
	if (*rest->line->site)
		share_out(a, rest, by_site(a, rest->series, rest->line->site), rest->ns);
	else
		share_out(a, rest, by_counters(a, rest->series), rest->ns);
}

static void describe_refaults(const struct analysis *a, struct draft *draft)
{
	const struct series *counted = memory_counted_in(draft->series);
	const u64 *counter = counted->usage.counter;
	struct facts *evidence = &draft->reason->evidence;
	struct value compressed = ABSENT;
	u64 page = a->summary->page_size;

	if (counter[ZSWAP_INS])
		compressed = BYTES(counter[ZSWAP_INS] * page);
	if (draft->cause.kind == CAUSE_REFAULT)
		ADD_FACT(evidence, FACT_REFAULTED, GROUP(counted->cgroup),
			 BYTES(counter[FILE_REFAULTS] * page));
	else
		ADD_FACT(evidence, FACT_SWAPPED_IN, GROUP(counted->cgroup),
			 BYTES(MAX(counter[ANON_REFAULTS], counter[ZSWAP_INS]) * page), compressed);
}

static void describe_swap_high(struct analysis *a, struct draft *draft)
{
	const struct series *setter = draft->cause.setter;
	const u64 *gauge = setter->usage.gauge;
	char value[24];

	snprintf(value, sizeof(value), "%llu", gauge[SWAP_HIGH]);
	draft_limit(draft, HELD_UNDER_LIMIT, value, BYTES(gauge[SWAP_HIGH]));
	ADD_FACT(&draft->reason->evidence, FACT_OVER_SWAP, CGROUP(setter->cgroup),
		 BYTES(gauge[SWAP_USED]), COUNT(setter->usage.counter[SWAP_HIGH_HITS]));
	advise_memory_limit(a, draft, gauge[SWAP_HIGH]);
	PROPOSE_PLAINLY(a, draft, ADVICE_SWAP_LESS);
}

static void describe_limit(struct analysis *a, struct draft *draft, enum fact_kind held)
{
	const struct series *setter = draft->cause.setter;
	const u64 *counter = setter->usage.counter, *gauge = setter->usage.gauge;
	struct facts *evidence = &draft->reason->evidence;
	u64 limit = gauge[MEMORY_MAX], events = counter[MAX_HITS];
	u64 shared = setter->usage.use[USE_SHARED];
	const char *event = "max";
	char value[24];

	if (draft->cause.file == LIMIT_MEMORY_HIGH) {
		limit = gauge[MEMORY_HIGH];
		events = counter[HIGH_HITS];
		event = "high";
	}
	snprintf(value, sizeof(value), "%llu", limit);
	draft_limit(draft, held, value, BYTES(limit));

	if (a->machine->gauge[SWAP_TOTAL] || gauge[MEMORY_ANON] <= limit / 10 * 9)
		ADD_FACT(evidence, FACT_RECLAIMED, CGROUP(setter->cgroup),
			 BYTES(gauge[MEMORY_USED]), COUNT(events), TEXT(event),
			 BYTES(counter[PAGES_RECLAIMED] * a->summary->page_size));
	else if (shared > gauge[MEMORY_ANON] / 2)
		ADD_FACT(evidence, FACT_NOTHING_BUT_SHARED, CGROUP(setter->cgroup),
			 BYTES(gauge[MEMORY_USED]), COUNT(events), TEXT(event));
	else
		ADD_FACT(evidence, FACT_NOTHING_TO_RECLAIM, CGROUP(setter->cgroup),
			 BYTES(gauge[MEMORY_USED]), COUNT(events), TEXT(event),
			 BYTES(gauge[MEMORY_ANON] - shared));
	advise_memory_limit(a, draft, limit);
	find_memory_holder(a, draft, setter);
	advise_against_holder(a, draft);
	if (counter[OOM_HITS])
		ADD_FACT(evidence, FACT_OUT_OF_MEMORY, COUNT(counter[OOM_HITS]));
}

static void describe_shortage(struct analysis *a, struct draft *draft)
{
	const struct usage *machine = a->machine;

	draft->reason->trouble = TROUBLE_SHORTAGE;
	ADD_FACT(&draft->reason->evidence, FACT_SHORTAGE, BYTES(machine->gauge[MEMORY_AVAILABLE]),
		 BYTES(machine->gauge[MEMORY_MAX]), COUNT(machine->counter[ALLOC_STALLS]),
		 BYTES(machine->counter[KSWAPD_SCANS] * a->summary->page_size));
	find_memory_holder(a, draft, a->root);
	draft->decisive = draft->reason->evidence.nr;
	advise_against_shortage(a, draft);
	advise_against_holder(a, draft);
	PROPOSE_PLAINLY(a, draft, ADVICE_ADD_MEMORY);
}

static void describe_without_limit(struct analysis *a, struct draft *draft, bool evicted)
{
	const struct series *counted = memory_counted_in(draft->series);
	struct reason *reason = draft->reason;

	if (is_hidden(a, CONTROLLER_MEMORY)) {
		ADD_PLAIN_FACT(&reason->evidence, FACT_LIMITS_HIDDEN);
		PROPOSE(a, draft, ADVICE_RAISE_HIDDEN_LIMIT, TEXT("memory"));
	} else if (evicted && is_reclaimed_unasked(a, counted)) {
		reason->trouble = TROUBLE_SETTING;
		ADD_FACT(&reason->evidence, FACT_RECLAIMED_UNASKED,
			 BYTES(counted->usage.counter[PAGES_RECLAIMED] * a->summary->page_size));
		PROPOSE_PLAINLY(a, draft, ADVICE_END_RECLAIM);
	} else {
		ADD_PLAIN_FACT(&reason->evidence, FACT_NO_LIMIT_HIT);
		if (evicted)
			PROPOSE_PLAINLY(a, draft, ADVICE_KEEP_CACHE);
		else
			PROPOSE_PLAINLY(a, draft, ADVICE_RAISE_UNSEEN_LIMIT);
	}
	draft->decisive = reason->evidence.nr;
	if (!evicted)
		reason->trouble = TROUBLE_SETTING;
}

void describe_memory(struct analysis *a, struct draft *draft)
{
	const struct cause *cause = &draft->cause;
	bool evicted = cause->kind == CAUSE_REFAULT || cause->kind == CAUSE_SWAP_IN;

	if (evicted)
		describe_refaults(a, draft);
	if (cause->kind == CAUSE_SWAP_HIGH)
		describe_swap_high(a, draft);
	else if (cause->setter && evicted)
		describe_limit(a, draft, HELD_PUSHED_OUT);
	else if (cause->setter)
		describe_limit(a, draft, HELD_UNDER_LIMIT);
	else if (for_lack_of_memory(a, cause))
		describe_shortage(a, draft);
	else
		describe_without_limit(a, draft, evicted);
}

void describe_compaction(struct analysis *a, struct draft *draft)
{
	ADD_FACT(&draft->reason->evidence, FACT_COMPACTED,
		 COUNT(a->machine->counter[COMPACT_STALLS]));
	PROPOSE_PLAINLY(a, draft, ADVICE_FEWER_HUGE_PAGES);
}
