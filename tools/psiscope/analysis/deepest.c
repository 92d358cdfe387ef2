// SPDX-License-Identifier: GPL-2.0
/*
 * A child's stall is its parent's too, so every pressure shows all the way up to the root. It is
 * listed for the deepest cgroups that reach 1%. A cgroup above those is listed too only if its
 * own part is 1% of the time and a fifth of its stall. Every subcommand goes by this one rule.
 */
#include "causes.h"

#define OWN_PART	5

/* Beside a few cgroups of the usual weight, it would run for longer. */
bool is_starved(const struct thread *thread, u64 waited, u64 elapsed)
{
	return waited >= elapsed / OWN_PART && thread->ran <= waited / OWN_PART;
}

bool is_own_part(u64 own, u64 stall)
{
	return own >= stall / OWN_PART;
}

static bool is_notable(const struct claim *claim, u64 ns)
{
	return ns && ns >= claim->elapsed / (WHOLE / NOTABLE);
}

/*
 * Kernel threads stall on behalf of others, unless they are kept from the CPU: then all who need
 * them stall too. Returns whether @line counts as the cgroup's own.
 */
static bool add_line(struct claim *claim, const struct stall *line, const struct threads *threads)
{
	const struct thread *thread = threads_find(threads, line->who.tid);
	enum cause_kind cause = CAUSE_UNKNOWN;

	if (line->wait == PSISCOPE_WAIT_MEM)
		cause = cause_of_site(line->site);
	if (thread && thread->flags & THREAD_KERNEL &&
	    !(line->wait == PSISCOPE_WAIT_CPU && is_starved(thread, line->ns, claim->elapsed))) {
		if (cause == CAUSE_MEMORY_GLOBAL)
			claim->kswapd += line->ns;
		return false;
	}
	if (cause == CAUSE_MEMORY_GLOBAL || cause == CAUSE_REFAULT || cause == CAUSE_SWAP_IN)
		claim->victims += line->ns;
	claim->own += line->ns;
	return true;
}

void claim_add_stalls(struct claim *claim, enum psiscope_wait wait, const struct stalls *stalls,
		      const struct threads *threads, u32 self)
{
	bool own = false;

	for_each_of(line, stalls->lines, stalls->nr) {
		bool observer = self && line->who.tid == self;

		if (line->wait != wait)
			continue;
		if (!line->behind) {
			claim->all += line->ns;
			if (observer)
				claim->observers += line->ns;
			own = !observer && add_line(claim, line, threads);
		} else if (!observer && self && line->holder.tid == self) {
			claim->observers += line->ns;
			if (own)
				claim->own = less(claim->own, line->ns);
		}
	}
}

void claim_add_waiter(struct claim *claim, const struct thread *thread, u32 self)
{
	if (thread->who.tid != self && (!(thread->flags & THREAD_KERNEL) ||
					is_starved(thread, thread->waited, claim->elapsed)))
		claim->own += thread->waited;
}

/* kswapd's stall is the only sign of a shortage, until other tasks suffer from it. */
bool claim_has_kswapd(const struct claim *claim)
{
	return !is_notable(claim, claim->victims);
}

/*
 * PSI counts the time in which any task stalls, so the tasks' own times may add up to more.
 * If they add up to less, stalls were lost, and what no descendant has of those is its own.
 */
static u64 own_by_stalls(const struct claim *claim)
{
	u64 whole = MAX(claim->all, claim->stall);
	u64 own = claim->own + less(claim->stall, MAX(claim->all, claim->below) + claim->lag);

	if (claim_has_kswapd(claim))
		own += claim->kswapd;
	if (claim->listed_below)
		own = MIN(own, claim->stall);
	else if (claim->observers)
		own = prorate(claim->stall, less(whole, claim->observers), whole);
	else
		own = claim->stall;
	return less(own, claim->unseen_below);
}

/*
 * Parent and child are read at different moments, and weigh the CPUs differently. So the
 * difference between them proves a stall of the parent's only beyond what that may explain.
 */
static u64 own_by_difference(const struct claim *claim, bool waiters_known)
{
	u64 left = less(claim->stall, claim->below);

	if (waiters_known && claim->listed_below)
		return MIN(claim->stall, claim->own);
	if (waiters_known && is_notable(claim, claim->own))
		return left;
	return less(left, claim->unseen_below + claim->lag);
}

static void tell_parent(const struct claim *claim, u32 has)
{
	struct claim *parent = claim->parent;

	parent->all += claim->all;
	parent->observers += claim->observers;
	parent->victims += claim->victims;
	parent->listed_below |= claim->listed || claim->listed_below;
	if (claim->listed) {
		parent->below += claim->stall;
	} else {
		parent->below += claim->below;
		parent->own += claim->own;
	}
	/* The stalls of a listed cgroup's tasks are known up to its end. */
	if (!claim->listed || !(has & HAS_STALLS))
		parent->unseen_below += claim->unseen + claim->unseen_below;
}

void claim_decide(struct claim *claim, enum psiscope_wait wait, u32 has)
{
	u64 own;

	if (has & HAS_STALLS)
		own = own_by_stalls(claim);
	else
		own = own_by_difference(claim, wait == PSISCOPE_WAIT_CPU && has & HAS_WAITERS);
	claim->listed = is_notable(claim, own) &&
			(!claim->listed_below || is_own_part(own, claim->stall));
	claim->own_doing = !claim->listed && !claim->listed_below &&
			   is_notable(claim, claim->stall) && claim->observers > claim->all / 2;
	if (claim->parent)
		tell_parent(claim, has);
}
