// SPDX-License-Identifier: GPL-2.0
/*
 * PSI counts the time in which any task stalls, where the shares sum over tasks.
 * So a cgroup's PSI time is divided in the proportion of its tasks' shares. Only
 * if they fall short of it is the difference unknown.
 */
#include <stdlib.h>

#include "reasons.h"
#include "util/units.h"
#include "util/util.h"

/* A cgroup with children is listed if its own tasks have this part of its shares, */
#define OWN_PART	2000
/* or if they lose this part of the window. Both are in hundredths of a percent. */
#define OWN_LEVEL	1000

/**
 * struct sums - one cgroup's shares in one state, ns
 * @all: its own and its descendants'
 * @theirs: those of them that are not the observer's doing
 * @own: of those, its own tasks', but for kernel threads, which stall for others
 * @listed_below: whether a descendant has reasons
 */
struct sums {
	u64 all;
	u64 theirs;
	u64 own;
	bool listed_below;
};

enum psiscope_state state_of_wait(enum psiscope_wait wait)
{
	static const enum psiscope_state states[PSISCOPE_NR_WAITS] = {
		PSISCOPE_CPU_SOME, PSISCOPE_IO_SOME, PSISCOPE_MEM_SOME
	};

	return states[wait];
}

bool share_is_ours(const struct scene *scene, const struct share *share)
{
	u32 self = scene->evidence.self;

	return self && (share->line->who.tid == self || share->line->holder.tid == self);
}

u64 in_window(const struct scene *scene, u64 ns)
{
	return prorate(ns, scene->window.elapsed, scene->evidence.stalls.elapsed);
}

static void find_causes(struct shares *shares, const struct scene *scene, const struct stall *line)
{
	struct share whole = {
		.line = line,
		.cgroup = cgroup_table_find(&scene->table, line->who.cgroup) ?:
			  cgroup_table_find(&scene->table, PSISCOPE_ROOT_CGROUP),
		.ns = line->ns,
	};

	if (!whole.cgroup || line->behind)
		return;
	/* Its cgroup is gone or was not followed, and so its limits are unknown. */
	if (whole.cgroup->group.id != line->who.cgroup && line->wait == PSISCOPE_WAIT_IO)
		share_out(shares, &whole, whole.cause, whole.ns);
	else if (line->wait == PSISCOPE_WAIT_CPU)
		cpu_causes(shares, scene, whole);
	else if (line->wait == PSISCOPE_WAIT_MEM)
		memory_causes(shares, scene, whole);
	else
		io_causes(shares, scene, whole);
}

/* For each cgroup and wait, a line with the PSI time that its children do not account for. */
static struct stall *stand_ins(const struct scene *scene)
{
	const struct cgroup_table *table = &scene->table;
	struct stall *lines = xzalloc(table->nr * PSISCOPE_NR_WAITS * sizeof(*lines));

	for (size_t i = 0; i < table->nr * PSISCOPE_NR_WAITS; i++) {
		const struct cgroup_entry *cgroup = &table->entries[i / PSISCOPE_NR_WAITS];
		const struct cgroup_entry *parent = parent_of(scene, cgroup);
		enum psiscope_wait wait = i % PSISCOPE_NR_WAITS;
		struct stall *above;

		lines[i] = (struct stall){
			.who.cgroup = cgroup->group.id,
			.wait = wait,
			.ns = cgroup->window.growth[state_of_wait(wait)],
		};
		if (!parent)
			continue;
		above = &lines[(parent - table->entries) * PSISCOPE_NR_WAITS + wait];
		above->ns -= MIN(above->ns, prorate(lines[i].ns, parent->window.elapsed,
						    cgroup->window.elapsed));
	}
	return lines;
}

static bool is_own(const struct scene *scene, const struct share *share,
		   const struct cgroup_entry *cgroup)
{
	const struct thread *thread = evidence_thread(&scene->evidence, share->line->who.tid);

	return share->line->who.cgroup == cgroup->group.id && !share_is_ours(scene, share) &&
	       (!(thread && thread->kernel) || share->unclaimed);
}

/* kswapd's stall is the only sign of a shortage, until the tasks of some cgroup suffer from it. */
static void mark_unclaimed(struct shares *shares, const struct scene *scene)
{
	for_each_of(share, shares->list, shares->nr) {
		if (share->cgroup->group.id != PSISCOPE_ROOT_CGROUP &&
		    for_lack_of_memory(scene, &share->cause) &&
		    ratio(share->ns, scene->window.elapsed) >= NOTABLE)
			return;
	}
	for_each_of(share, shares->list, shares->nr)
		share->unclaimed = share->cause.kind == CAUSE_MEMORY_GLOBAL;
}

static bool belongs(const struct scene *scene, const struct share *share,
		    const struct cgroup_entry *cgroup, enum psiscope_state state)
{
	return state_of_wait(share->line->wait) == state &&
	       cgroup_table_within(&scene->table, share->cgroup->group.id, cgroup->group.id);
}

static bool same_cause(const struct cause *a, const struct cause *b)
{
	return a->kind == b->kind && a->file == b->file && a->limit == b->limit &&
	       a->device == b->device;
}

/* A task's cgroup may have no figure of its own: its stall is then in the nearest that has. */
static u64 counted_in(const struct scene *scene, u64 id, enum psiscope_state state)
{
	const struct cgroup_entry *cgroup = cgroup_table_find(&scene->table, id);

	while (cgroup && !cgroup->window.growth[state])
		cgroup = parent_of(scene, cgroup);
	return cgroup ? cgroup->group.id : PSISCOPE_ROOT_CGROUP;
}

/* Without the module: who waited by /proc, or else who was seen in the state. */
static void guess_tasks(struct reason *reason, const struct scene *scene, u64 cgroup)
{
	const struct evidence *evidence = &scene->evidence;

	for (size_t i = 0; reason->state == PSISCOPE_CPU_SOME && i < evidence->nr_threads; i++) {
		const struct thread *thread = &evidence->threads[i];

		if (thread->who.cgroup == cgroup && thread->waited && thread->who.tid != evidence->self)
			parties_add(&reason->tasks, &thread->who,
				    prorate(thread->waited, scene->window.elapsed, thread->elapsed));
	}
	for (size_t i = 0, known = reason->tasks.nr; !known && i < scene->nr_suspects; i++) {
		const struct suspect *suspect = &scene->suspects[i];
		struct psiscope_who who = { .cgroup = suspect->task.cgroup, .tid = suspect->task.tid };

		memcpy(who.comm, suspect->task.comm, sizeof(who.comm));
		/* For a CPU, cpu_full's looks are those in which it waited. */
		if (suspect->seen[reason->state + 1] &&
		    counted_in(scene, who.cgroup, reason->state) == cgroup)
			parties_add(&reason->tasks, &who, 0);
	}
}

/* The cgroup that had the CPU most, the name in it that did, and the task of that name. */
static void find_holder(struct reason *reason, struct parties *holders)
{
	struct parties names = {};

	parties_rank(holders);
	for (size_t i = 0; i < holders->nr; i++) {
		struct psiscope_who who = holders->list[i].who;

		parties_add(&reason->holders, &(struct psiscope_who){ .cgroup = who.cgroup },
			    holders->list[i].ns);
		who.tid = 0;
		parties_add(&names, &who, holders->list[i].ns);
	}
	parties_rank(&reason->holders);
	parties_rank(&names);

	for (size_t i = 0; !reason->culprit.cgroup && i < names.nr; i++) {
		if (names.list[i].who.cgroup == reason->holders.list->who.cgroup)
			reason->culprit = names.list[i].who;
	}
	for (size_t i = 0; !reason->culprit.tid && i < holders->nr; i++) {
		if (psiscope_namesakes(&holders->list[i].who, &reason->culprit))
			reason->culprit = holders->list[i].who;
	}
	free(names.list);
}

static void find_memory_culprit(struct reason *reason, const struct scene *scene)
{
	const struct cause *cause = &reason->cause;

	if (cause->file == LIMIT_MEMORY_HIGH || cause->file == LIMIT_MEMORY_MAX)
		memory_culprit(scene, cause->limit->cgroup, &reason->culprit, &reason->culprit_size);
	else if (for_lack_of_memory(scene, cause))
		memory_culprit(scene, PSISCOPE_ROOT_CGROUP, &reason->culprit, &reason->culprit_size);
}

/* Name those behind a reason: the cgroup's own tasks, unless they have next to no part in it. */
static void find_parties(struct reason *reason, const struct scene *scene,
			 const struct shares *shares, bool own_only)
{
	struct parties holders = {};
	u64 longest = 0;

	for_each_of(share, shares->list, shares->nr) {
		const struct stall *line = share->line;

		if (!same_cause(&share->cause, &reason->cause) ||
		    !belongs(scene, share, reason->cgroup, reason->state) ||
		    (own_only && !is_own(scene, share, reason->cgroup)))
			continue;
		if (scene->evidence.has_stalls)
			parties_add(&reason->tasks, &line->who, in_window(scene, share->ns));
		else
			guess_tasks(reason, scene, line->who.cgroup);
		if (line->holder.cgroup)
			parties_add(&holders, &line->holder, share->ns);
		reason->behind += line->behind ? share->ns : 0;
		if (*line->site && share->ns > longest) {
			longest = share->ns;
			reason->site = line->site;
		}
	}
	parties_rank_with_exited(&reason->tasks);
	find_holder(reason, &holders);
	find_memory_culprit(reason, scene);
	free(holders.list);
}

/* Among the reasons from @first on, which are all of @blank's cgroup and state. */
static struct reason *reason_for(struct reasons *reasons, size_t first, const struct reason *blank,
				 const struct cause *cause)
{
	struct reason *reason;

	for (size_t i = first; i < reasons->nr; i++) {
		if (same_cause(&reasons->list[i].cause, cause))
			return &reasons->list[i];
	}
	reason = APPEND(reasons->list, reasons->nr);
	*reason = *blank;
	reason->cause = *cause;
	return reason;
}

static void list_cgroup(struct reasons *reasons, const struct scene *scene,
			const struct cgroup_entry *cgroup, enum psiscope_state state,
			const struct sums *sums)
{
	const struct reason blank = { .state = state, .cgroup = cgroup, .site = "" };
	const struct shares *shares = &reasons->shares;
	u64 left = cgroup->window.growth[state], whole = MAX(left, sums->all);
	size_t first = reasons->nr;

	for_each_of(share, shares->list, shares->nr) {
		struct reason *reason;

		if (!belongs(scene, share, cgroup, state))
			continue;
		reason = reason_for(reasons, first, &blank, &share->cause);
		reason->stall += share->ns;
		/* Until the parties are found, this is what the cgroup's own tasks have of it. */
		reason->behind += is_own(scene, share, cgroup) ? share->ns : 0;
	}
	if (whole > sums->all)
		reason_for(reasons, first, &blank, &blank.cause)->stall += whole - sums->all;

	for (struct reason *reason = reasons->list + first; reason < reasons->list + reasons->nr;
	     reason++) {
		bool own = ratio(reason->behind, reason->stall) >= OWN_LEVEL;
		u64 part = reason->stall;

		reason->stall = part == whole ? left : prorate(left, part, whole);
		left -= reason->stall;
		whole -= part;
		reason->behind = 0;
		reason->echo = !own && sums->listed_below;
		find_parties(reason, scene, shares, own);
	}
}

static struct sums *sum_up(const struct reasons *reasons, const struct scene *scene,
			   enum psiscope_wait wait)
{
	const struct cgroup_entry *entries = scene->table.entries, *cgroup;
	struct sums *sums = xzalloc(scene->table.nr * sizeof(*sums));

	for (size_t i = 0; i < reasons->shares.nr; i++) {
		const struct share *share = &reasons->shares.list[i];

		for (cgroup = share->cgroup; cgroup && share->line->wait == wait;
		     cgroup = parent_of(scene, cgroup)) {
			sums[cgroup - entries].all += share->ns;
			sums[cgroup - entries].theirs += share_is_ours(scene, share) ? 0 : share->ns;
			sums[cgroup - entries].own += is_own(scene, share, cgroup) ? share->ns : 0;
		}
	}
	return sums;
}

/* The deepest cgroups that account for the pressure; failing any, the scene's own. */
static void list_state(struct reasons *reasons, const struct scene *scene, enum psiscope_wait wait)
{
	const struct cgroup_entry *entries = scene->table.entries, *above;
	struct sums *all_sums = sum_up(reasons, scene, wait);
	enum psiscope_state state = state_of_wait(wait);

	/* Children have the higher ids. */
	for (size_t i = scene->table.nr; i--;) {
		const struct cgroup_entry *cgroup = &entries[i];
		const struct sums *sums = &all_sums[i];
		u64 whole = MAX(sums->all, cgroup->window.growth[state]);
		bool last_resort = cgroup->group.id == scene->cgroup && !sums->listed_below;
		u64 part = last_resort ? whole - (sums->all - sums->theirs) : sums->own;

		if (cgroup->level[state] < NOTABLE || (scene->window.exact && !cgroup->window.exact) ||
		    !cgroup_table_within(&scene->table, cgroup->group.id, scene->cgroup))
			continue;
		if (prorate(cgroup->level[state], part, whole) < NOTABLE) {
			reasons->own_doing |= last_resort ? BIT(state) : 0;
			continue;
		}
		if (sums->listed_below && ratio(part, whole) < OWN_PART &&
		    ratio(part, cgroup->window.elapsed) < OWN_LEVEL)
			continue;

		list_cgroup(reasons, scene, cgroup, state, sums);
		for (above = parent_of(scene, cgroup); above; above = parent_of(scene, above))
			all_sums[above - entries].listed_below = true;
	}
	free(all_sums);
}

static int by_stall(const void *left, const void *right)
{
	const struct reason *a = left, *b = right;

	return compare(b->stall, a->stall) ?: compare(b->cgroup->group.id, a->cgroup->group.id) ?:
	       compare(a->state, b->state) ?: compare(b->cause.kind, a->cause.kind);
}

static void find_shares(struct reasons *reasons, const struct scene *scene)
{
	const struct stalls *stalls = &scene->evidence.stalls;
	const struct stall *lines = stalls->lines;
	size_t nr = stalls->nr;

	*reasons = (struct reasons){};
	if (!scene->evidence.has_stalls) {
		reasons->stand_ins = stand_ins(scene);
		lines = reasons->stand_ins;
		nr = scene->table.nr * PSISCOPE_NR_WAITS;
	}
	for (size_t i = 0; i < nr; i++)
		find_causes(&reasons->shares, scene, &lines[i]);
	mark_unclaimed(&reasons->shares, scene);
}

static void rank(struct reasons *reasons)
{
	if (reasons->nr)
		qsort(reasons->list, reasons->nr, sizeof(*reasons->list), by_stall);
}

void reasons_find(struct reasons *reasons, const struct scene *scene)
{
	find_shares(reasons, scene);
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++)
		list_state(reasons, scene, wait);
	rank(reasons);
}

void reasons_of(struct reasons *reasons, const struct scene *scene, u64 id, enum psiscope_wait wait)
{
	const struct cgroup_entry *cgroup = cgroup_table_find(&scene->table, id);
	enum psiscope_state state = state_of_wait(wait);
	struct sums *all_sums, *sums;
	u64 whole, theirs;

	find_shares(reasons, scene);
	if (!cgroup)
		return;
	all_sums = sum_up(reasons, scene, wait);
	sums = &all_sums[cgroup - scene->table.entries];
	list_cgroup(reasons, scene, cgroup, state, sums);
	rank(reasons);

	whole = MAX(sums->all, cgroup->window.growth[state]);
	theirs = whole - (sums->all - sums->theirs);
	if (theirs < whole / 2 && prorate(cgroup->level[state], theirs, whole) < NOTABLE)
		reasons->own_doing = BIT(state);
	free(all_sums);
}

void reasons_free(struct reasons *reasons)
{
	for (size_t i = 0; i < reasons->nr; i++) {
		free(reasons->list[i].tasks.list);
		free(reasons->list[i].holders.list);
	}
	free(reasons->list);
	free(reasons->shares.list);
	free(reasons->stand_ins);
}
