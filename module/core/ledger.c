// SPDX-License-Identifier: GPL-2.0
#include "ledger.h"
#include "names.h"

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
		ledger->dropped_ns[sites[i].wait] += sites[i].ns;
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
	if (who->cgroup != other->cgroup)
		return KEEPS_NOTHING;
	if (psiscope_namesakes(who, other) && !other->tid)
		return KEEPS_NAME_FREELY;
	if (psiscope_namesakes(who, other))
		return KEEPS_NAME;
	if (!other->tid && !strcmp(other->comm, PSISCOPE_UNNAMED))
		return KEEPS_CGROUP_FREELY;
	return KEEPS_CGROUP;
}

/*
 * The best to take the time of @holder, of the others and
 * @newcomer; NULL if none has its cgroup.
 */
static struct psiscope_holder *partner_of(struct psiscope_ledger *ledger,
					  const struct psiscope_holder *holder,
					  struct psiscope_holder *newcomer)
{
	enum kept most = kept_by(&holder->who, &newcomer->who);
	struct psiscope_holder *best = newcomer;
	int i;

	for (i = 0; i < PSISCOPE_LEDGER_HOLDERS; i++) {
		struct psiscope_holder *other = &ledger->holders[i];
		enum kept kept = kept_by(&holder->who, &other->who);

		if (other == holder || kept < most)
			continue;
		if (kept > most || best == newcomer || other->ns < best->ns) {
			most = kept;
			best = other;
		}
	}
	if (most == KEEPS_NOTHING)
		return NULL;
	return best;
}

/* The first to give up its place is a stale holder, and then one whose cgroup stays without it. */
static int claim_to_place(struct psiscope_ledger *ledger, const struct psiscope_holder *holder,
			  const struct psiscope_holder *newcomer)
{
	int i;

	if (is_stale(holder, newcomer->last))
		return 0;
	for (i = 0; i < PSISCOPE_LEDGER_HOLDERS; i++) {
		if (&ledger->holders[i] != holder &&
		    ledger->holders[i].who.cgroup == holder->who.cgroup)
			return 1;
	}
	if (newcomer->who.cgroup == holder->who.cgroup)
		return 1;
	return 2;
}

/*
 * The table is full, and lacks @newcomer, which takes the place of the least holder. The time of
 * that one goes to another of its cgroup, which then stands for both: under their name if they
 * share it, as a build's compilers do, and otherwise under PSISCOPE_UNNAMED.
 */
static void replace_holder(struct psiscope_ledger *ledger, struct psiscope_holder newcomer)
{
	struct psiscope_holder *least = NULL, *partner;
	int i, weakest = 0;

	for (i = 0; i < PSISCOPE_LEDGER_HOLDERS; i++) {
		struct psiscope_holder *holder = &ledger->holders[i];
		int claim = claim_to_place(ledger, holder, &newcomer);

		if (!least || claim < weakest || (claim == weakest && holder->ns < least->ns)) {
			least = holder;
			weakest = claim;
		}
	}

	partner = partner_of(ledger, least, &newcomer);
	if (partner && !psiscope_namesakes(&partner->who, &least->who) &&
	    is_stale(least, newcomer.last))
		partner = NULL;
	if (partner && !psiscope_namesakes(&partner->who, &least->who))
		partner->who = (struct psiscope_who) { least->who.cgroup, 0, PSISCOPE_UNNAMED };
	if (partner) {
		partner->who.tid = 0;
		partner->ns += least->ns;
		partner->last = newcomer.last;
	} else {
		ledger->unnamed_ns += least->ns;
	}
	*least = newcomer;
}

void psiscope_ledger_blame(struct psiscope_ledger *ledger, const struct psiscope_who *who,
			   u64 ns, u64 now)
{
	struct psiscope_holder *holder = ledger->holders;
	const struct psiscope_holder *end = holder + PSISCOPE_LEDGER_HOLDERS;

	if (!ns)
		return;
	for (; holder < end && holder->ns; holder++) {
		if (holder->who.tid == who->tid && holder->who.cgroup == who->cgroup &&
		    (who->tid || psiscope_namesakes(&holder->who, who)))
			break;
	}
	if (holder == end) {
		replace_holder(ledger, (struct psiscope_holder) { *who, ns, now });
		return;
	}
	/* A task that is known already may have a new name. */
	holder->who = *who;
	holder->ns += ns;
	holder->last = now;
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

static void format_tally(struct psiscope_text *text, const struct psiscope_ledger *ledger,
			 const struct psiscope_tally *tally)
{
	if (!tally->count)
		return;
	psiscope_put(text, "stall");
	psiscope_pair_u64(text, "tid", ledger->who.tid);
	psiscope_pair_u64(text, "tgid", ledger->tgid);
	psiscope_pair_u64(text, "cgroup", ledger->who.cgroup);
	psiscope_pair_string(text, "state", psiscope_wait_names[tally->wait]);
	psiscope_pair_u64(text, "ns", tally->ns);
	psiscope_pair_u64(text, "count", tally->count);
	psiscope_pair_u64(text, "max_ns", tally->max_ns);
	if (tally->wait != PSISCOPE_WAIT_CPU)
		psiscope_pair_string(text, "site", tally->site ?: "unknown");
	psiscope_pair_string(text, "comm", ledger->who.comm);
	psiscope_put_char(text, '\n');
}

static void format_holder(struct psiscope_text *text, const struct psiscope_ledger *ledger,
			  const struct psiscope_who *holder, u64 ns)
{
	if (!ns)
		return;
	psiscope_put(text, "behind");
	psiscope_pair_u64(text, "tid", ledger->who.tid);
	psiscope_pair_u64(text, "holder", holder->tid);
	psiscope_pair_u64(text, "holder_cgroup", holder->cgroup);
	psiscope_pair_u64(text, "ns", ns);
	psiscope_pair_string(text, "holder_comm", holder->comm);
	psiscope_put_char(text, '\n');
}

void psiscope_format_ledger(struct psiscope_text *text, const struct psiscope_ledger *ledger)
{
	static const struct psiscope_who unnamed = { .comm = PSISCOPE_UNNAMED };
	int i;

	format_tally(text, ledger, &ledger->cpu);
	for (i = 0; i < PSISCOPE_LEDGER_HOLDERS; i++)
		format_holder(text, ledger, &ledger->holders[i].who, ledger->holders[i].ns);
	format_holder(text, ledger, &unnamed, ledger->unnamed_ns);
	for (i = 0; i < PSISCOPE_LEDGER_SITES; i++)
		format_tally(text, ledger, &ledger->sites[i]);
}
