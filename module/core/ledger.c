// SPDX-License-Identifier: GPL-2.0
/*
 * The command's BPF programs include this file too. Their verifier follows every path, and
 * takes only loops that it can count. So loops here go by an index up to a constant.
 */
#include "ledger.h"

/* 36 years. */
#define BEYOND_ANY_NS	(1ULL << 60)

/* The index of the site of @tally, or else of the first unused one, or else the table's size. */
static int place_of(const struct psiscope_ledger *ledger, const struct psiscope_tally *tally)
{
	int i;

	for (i = 0; i < PSISCOPE_LEDGER_SITES; i++) {
		const struct psiscope_tally *held = &ledger->sites[i];

		if (!held->count || (held->site == tally->site && held->wait == tally->wait))
			break;
	}
	return i;
}

bool psiscope_ledger_fits(const struct psiscope_ledger *ledger, const struct psiscope_tally *tally)
{
	return place_of(ledger, tally) < PSISCOPE_LEDGER_SITES;
}

bool psiscope_ledger_can_merge(const struct psiscope_ledger *ledger,
			       const struct psiscope_ledger *other)
{
	int i, place, needed = 0;

	for (i = 0; i < PSISCOPE_LEDGER_SITES; i++) {
		if (ledger->sites[i].count)
			needed++;
		if (!other->sites[i].count)
			continue;
		place = place_of(ledger, &other->sites[i]);
		if (place == PSISCOPE_LEDGER_SITES || !ledger->sites[place].count)
			needed++;
	}
	return needed <= PSISCOPE_LEDGER_SITES;
}

u64 psiscope_ledger_add(struct psiscope_ledger *ledger, const struct psiscope_tally *tally)
{
	struct psiscope_tally *sites = ledger->sites, sum;
	u64 dropped = 0;
	int i;

	if (tally->wait == PSISCOPE_WAIT_CPU) {
		psiscope_tally_add(&ledger->cpu, tally);
		return 0;
	}

	sum = *tally;
	for (i = 0; i < PSISCOPE_LEDGER_SITES; i++) {
		if (sites[i].site == tally->site && sites[i].wait == tally->wait)
			break;
	}
	if (i < PSISCOPE_LEDGER_SITES) {
		psiscope_tally_add(&sum, &sites[i]);
	} else {
		i--;
		dropped = sites[i].count;
		if (sites[i].wait == PSISCOPE_WAIT_IO)
			ledger->dropped_ns[PSISCOPE_WAIT_IO] += sites[i].ns;
		else
			ledger->dropped_ns[PSISCOPE_WAIT_MEM] += sites[i].ns;
	}
	for (; i > 0; i--)
		sites[i] = sites[i - 1];
	sites[0] = sum;
	return dropped;
}

static bool is_stale(const struct psiscope_holder *holder, u64 now)
{
	return holder->last + PSISCOPE_HOLDER_STALE < now;
}

static struct psiscope_who unnamed_in(u64 cgroup)
{
	return (struct psiscope_who) { cgroup, 0, PSISCOPE_UNNAMED };
}

/* How much is kept if the time of @who is added to that of @other. */
enum kept {
	KEEPS_NOTHING,
	KEEPS_CGROUP,		/* but both lose their names */
	KEEPS_CGROUP_FREELY,	/* @other has no name to lose */
	KEEPS_NAME,		/* but both lose their tids */
	KEEPS_NAME_FREELY,	/* @other has no tid to lose */
};

static enum kept kept_by(const struct psiscope_who *who, const struct psiscope_who *other)
{
	const struct psiscope_who unnamed = unnamed_in(who->cgroup);

	if (who->cgroup != other->cgroup)
		return KEEPS_NOTHING;
	if (psiscope_namesakes(who, other) && !other->tid)
		return KEEPS_NAME_FREELY;
	if (psiscope_namesakes(who, other))
		return KEEPS_NAME;
	if (!other->tid && psiscope_namesakes(other, &unnamed))
		return KEEPS_CGROUP_FREELY;
	return KEEPS_CGROUP;
}

static void swap_holders(struct psiscope_holder *a, struct psiscope_holder *b)
{
	struct psiscope_holder was_a = *a;

	*a = *b;
	*b = was_a;
}

/* The first to give up its place is a stale holder, and then one whose cgroup stays without it. */
static int claim_to_place(const struct psiscope_holder *holders,
			  const struct psiscope_holder *holder,
			  const struct psiscope_holder *newcomer)
{
	bool met_one = newcomer->who.cgroup == holder->who.cgroup;
	int i;

	if (is_stale(holder, newcomer->last))
		return 0;
	for (i = 0; i < PSISCOPE_LEDGER_HOLDERS; i++) {
		if (holders[i].who.cgroup != holder->who.cgroup)
			continue;
		if (met_one)
			return 1;
		met_one = true;
	}
	return 2;
}

/* One number that orders holders by @grade, and then by their time. */
static u64 rank_of(unsigned int grade, const struct psiscope_holder *holder)
{
	return grade * BEYOND_ANY_NS + holder->ns;
}

/* Bring the holder with the weakest claim, and of those the one with least time, to the front. */
static void put_least_first(struct psiscope_holder *holders, const struct psiscope_holder *newcomer)
{
	u64 lowest = U64_MAX;
	int i;

	for (i = 0; i < PSISCOPE_LEDGER_HOLDERS; i++) {
		u64 rank = rank_of(claim_to_place(holders, &holders[i], newcomer), &holders[i]);

		if (rank < lowest) {
			swap_holders(&holders[0], &holders[i]);
			lowest = rank;
		}
	}
}

/* Bring the holder that can take the time of the first with least loss to the second place. */
static void put_partner_second(struct psiscope_holder *holders)
{
	u64 lowest = U64_MAX;
	int i;

	for (i = 1; i < PSISCOPE_LEDGER_HOLDERS; i++) {
		enum kept kept = kept_by(&holders[0].who, &holders[i].who);
		u64 rank = rank_of(KEEPS_NAME_FREELY - kept, &holders[i]);

		if (rank < lowest) {
			swap_holders(&holders[1], &holders[i]);
			lowest = rank;
		}
	}
}

/*
 * The table is full, and lacks @newcomer, which takes the place of the least holder. The time of
 * that one goes to another of its cgroup, which then stands for both: under their name if they
 * share it, as a build's compilers do, and otherwise under PSISCOPE_UNNAMED.
 *
 * The holders that are chosen move to fixed places, and are compared by one rank. With indexes
 * and grades instead, BPF's verifier would follow all that comes after once for each value.
 */
static void replace_holder(struct psiscope_ledger *ledger, struct psiscope_holder *newcomer)
{
	struct psiscope_holder *least = &ledger->holders[0], *partner = &ledger->holders[1];
	enum kept kept, by_newcomer;
	u64 now = newcomer->last;

	put_least_first(ledger->holders, newcomer);
	put_partner_second(ledger->holders);
	kept = kept_by(&least->who, &partner->who);
	by_newcomer = kept_by(&least->who, &newcomer->who);
	if (by_newcomer > kept) {
		swap_holders(partner, newcomer);
		kept = by_newcomer;
	}

	if (kept == KEEPS_NOTHING || (kept < KEEPS_NAME && is_stale(least, now))) {
		ledger->unnamed_ns += least->ns;
	} else {
		if (kept < KEEPS_NAME)
			partner->who = unnamed_in(least->who.cgroup);
		partner->who.tid = 0;
		partner->ns += least->ns;
		partner->last = now;
	}
	*least = *newcomer;
}

static bool is_same_holder(const struct psiscope_who *a, const struct psiscope_who *b)
{
	return a->tid == b->tid && a->cgroup == b->cgroup && (a->tid || psiscope_namesakes(a, b));
}

void psiscope_ledger_blame(struct psiscope_ledger *ledger, const struct psiscope_who *who,
			   u64 ns, u64 now)
{
	int i;

	if (!ns)
		return;
	for (i = 0; i < PSISCOPE_LEDGER_HOLDERS; i++) {
		struct psiscope_holder *holder = &ledger->holders[i];

		if (holder->ns && !is_same_holder(&holder->who, who))
			continue;
		/* A task that is known already may have a new name. */
		holder->who = *who;
		holder->ns += ns;
		holder->last = now;
		return;
	}
	replace_holder(ledger, &(struct psiscope_holder) { *who, ns, now });
}

u64 psiscope_ledger_merge(struct psiscope_ledger *ledger, const struct psiscope_ledger *other)
{
	u64 dropped = 0;
	int i;

	psiscope_tally_add(&ledger->cpu, &other->cpu);
	ledger->unnamed_ns += other->unnamed_ns;
	for (i = 0; i < PSISCOPE_NR_WAITS; i++)
		ledger->dropped_ns[i] += other->dropped_ns[i];
	for (i = 0; i < PSISCOPE_LEDGER_HOLDERS; i++)
		psiscope_ledger_blame(ledger, &other->holders[i].who, other->holders[i].ns,
				      other->holders[i].last);
	for (i = PSISCOPE_LEDGER_SITES - 1; i >= 0; i--) {
		if (other->sites[i].count)
			dropped += psiscope_ledger_add(ledger, &other->sites[i]);
	}
	return dropped;
}

u64 psiscope_ledger_count(const struct psiscope_ledger *ledger)
{
	u64 count = ledger->cpu.count;
	int i;

	for (i = 0; i < PSISCOPE_LEDGER_SITES; i++)
		count += ledger->sites[i].count;
	return count;
}
