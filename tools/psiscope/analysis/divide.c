// SPDX-License-Identifier: GPL-2.0
/* The first step of any analysis: which cgroups are listed, and the causes of each stall. */
#include "causes.h"

static void (*const dividers[PSISCOPE_NR_WAITS])(struct analysis *a, struct share *rest) = {
	[PSISCOPE_WAIT_CPU]	= divide_cpu_stall,
	[PSISCOPE_WAIT_IO]	= divide_io_stall,
	[PSISCOPE_WAIT_MEM]	= divide_memory_stall,
};

/* In an instant, each cgroup's stall is of the time since its own averages were updated. */
static u64 stall_in_window(const struct summary *summary, const struct series *series,
			   enum psiscope_wait wait)
{
	u64 stall = series->stall[state_of_wait(wait)];

	if (summary->instant)
		return prorate(stall, summary->elapsed, series->elapsed);
	return stall;
}

static void decide_claim(struct analysis *a, const struct series *series, enum psiscope_wait wait)
{
	const struct summary *summary = a->summary;
	struct claim *claim = &a->of[series->place].claims[wait];
	u32 has = summary->has;

	if (series->lacks_stalls)
		has &= ~HAS_STALLS;
	if (series != summary->top)
		claim->parent = &a->of[series->parent->place].claims[wait];
	claim->elapsed = series->elapsed;
	if (summary->instant)
		claim->elapsed = summary->elapsed;
	if (summary->is_slice && series->stalling[wait])
		claim->elapsed = series->stalling[wait];
	claim->stall = stall_in_window(summary, series, wait);
	claim->unseen = series->unseen[wait];
	if (series->size > 1)
		claim->lag = summary->lag;

	if (has_stalls(a, series)) {
		claim_add_stalls(claim, wait, &series->stalls, &series->threads, summary->self);
	} else if (wait == PSISCOPE_WAIT_CPU) {
		for_each_of(thread, series->threads.list, series->threads.nr)
			claim_add_waiter(claim, thread, summary->self);
	}
	claim_decide(claim, wait, has);
}

static u64 longest_wait(const struct series *series)
{
	u64 longest = 0;

	for_each_of(thread, series->threads.list, series->threads.nr)
		longest = MAX(longest, thread->waited);
	return longest;
}

/* Until a cgroup's own turn, its estimate holds the stall of its children. */
static void estimate(struct analysis *a, const struct series *series, enum psiscope_wait wait)
{
	struct stall *line = &a->of[series->place].estimates[wait];
	u64 stall = stall_in_window(a->summary, series, wait);

	*line = (struct stall){ .who.cgroup = series->key,
				.wait = wait,
				.ns = less(stall, line->ns) };
	/*
	 * The CPUs weigh differently for a parent, so that the
	 * difference can miss its own tasks.
	 */
	if (wait == PSISCOPE_WAIT_CPU && a->of[series->place].claims[wait].listed &&
	    !has_stalls(a, series) && analysis_has(a, HAS_WAITERS))
		line->ns = MAX(line->ns, MIN(stall, longest_wait(series)));
	if (a->summary->instant)
		line->ns = prorate(line->ns, series->elapsed, a->summary->elapsed);
	if (series->parent)
		a->of[series->parent->place].estimates[wait].ns += stall;
}

static void divide_stalls(struct analysis *a, const struct series *series)
{
	struct worked_out *own = &a->of[series->place];
	struct stalls stalls = { own->estimates, PSISCOPE_NR_WAITS };

	if (has_stalls(a, series))
		stalls = series->stalls;
	own->first_share = a->nr_shares;
	for_each_of(line, stalls.lines, stalls.nr) {
		struct share rest = { .line = line,
				      .series = series,
				      .ns = line->ns,
				      .whole = line->ns };

		if (line->behind || !line->ns || !(a->summary->waits & BIT(line->wait)))
			continue;
		dividers[line->wait](a, &rest);
		share_out(a, &rest, (struct cause){ .kind = CAUSE_UNKNOWN }, rest.ns);
	}
	for (const struct series *above = series; above; above = above->parent)
		a->of[above->place].end_share = a->nr_shares;
}

void analysis_open(struct analysis *a, const struct summary *summary)
{
	static const struct usage unknown;
	const struct series *top = summary->top, *root = top;

	*a = (struct analysis){ .summary = summary, .machine = &unknown };
	a->of = xzalloc(summary->nr * sizeof(*a->of));
	while (root->parent)
		root = root->parent;
	a->root = root;
	if (root->cgroup->system)
		a->machine = &root->usage;

	for (size_t i = top->place + top->size; i-- > top->place;) {
		for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
			decide_claim(a, summary->list[i], wait);
			estimate(a, summary->list[i], wait);
		}
	}
	for_each_within(series, summary, top)
		divide_stalls(a, series);
}

void analysis_close(struct analysis *a)
{
	for_each_of(users, a->disks, a->nr_disks)
		free(users->of);
	free(a->disks);
	free(a->runners.list);
	free(a->shared_limits);
	free(a->of);
	free(a->shares);
}
