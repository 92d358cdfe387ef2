// SPDX-License-Identifier: GPL-2.0
/* What looks like pressure and is none, and pressure that reads strangely. */
#include "core/names.h"
#include "causes.h"

#define BUSY		9000
#define MOSTLY		7500
#define FULL		8000
#define BACKGROUND	8500
/* Of waits beside busy CPUs: about what the kernel's threads and an observer bring with them. */
#define LITTLE		1500
/* A stall from which it is worth saying that the pressure understates it. */
#define SIZEABLE	1000

/**
 * struct search - what each kind of note is found from
 * @ex: gets the notes
 * @a: the analysis
 * @top: its cgroup
 * @elapsed: the length of its summary
 * @waiters: the tasks within @top, but for psiscope, by their wait for a CPU
 */
struct search {
	struct explanation *ex;
	const struct analysis *a;
	const struct series *top;
	u64 elapsed;
	struct ranking waiters;
};

static struct note *add_note(struct search *s, enum note_kind kind, enum psiscope_state state,
			     const struct series *series)
{
	struct note *note = APPEND(s->ex->notes, s->ex->nr_notes);

	*note = (struct note){ .kind = kind,
			       .state = state,
			       .cgroup = cgroup_hold(series->cgroup) };
	return note;
}

static const struct series *series_of(const struct search *s, const struct psiscope_who *who)
{
	const struct series *series = summary_find(s->a->summary, who->cgroup);

	if (!series)
		return s->top;
	return series;
}

static void find_waiters(struct search *s)
{
	const struct analysis *a = s->a;

	for_each_of(share, a->shares, a->nr_shares) {
		if (has_stalls(a, share->series) && share->line->wait == PSISCOPE_WAIT_CPU &&
		    !share_is_observers(a, share))
			ranking_add(&s->waiters, &share->line->who, share->ns);
	}
	for_each_within(series, a->summary, s->top) {
		for_each_of(thread, series->threads.list, series->threads.nr) {
			if (!has_stalls(a, series) && thread->waited &&
			    thread->who.tid != a->summary->self)
				ranking_add(&s->waiters, &thread->who, thread->waited);
		}
	}
	ranking_sort(&s->waiters);
}

static bool is_background(const struct search *s, const struct psiscope_who *who)
{
	const struct series *series = series_of(s, who);

	while (series && !limits_of(series)->idle)
		series = series->parent;
	return series || thread_of(s->a, who)->flags & THREAD_BACKGROUND;
}

/* A throttled task's wait is its limit's doing, and says nothing of how full the CPUs are. */
static void find_idle_priority(struct search *s)
{
	struct ranking tasks = {};
	u64 others = 0, low = 0;

	for_each_of(waiter, s->waiters.list, s->waiters.nr) {
		if (is_background(s, &waiter->who)) {
			ranking_add(&tasks, &waiter->who, waiter->ns);
			low += waiter->ns;
		} else if (!is_throttled(series_of(s, &waiter->who)) &&
			   !(thread_of(s->a, &waiter->who)->flags & THREAD_KERNEL)) {
			others += waiter->ns;
		}
	}
	if (ratio(low, low + others) >= BACKGROUND && ratio(low, s->elapsed) >= SIZEABLE) {
		struct note *note = add_note(s, NOTE_IDLE_PRIORITY, PSISCOPE_CPU_SOME, s->top);

		note->tasks = parties_of(s->a, &tasks);
		ADD_FACT(&note->seen, SEEN_BACKGROUND, PERCENT(ratio(low, low + others)));
	}
	free(tasks.list);
}

static bool understates(u32 level, u32 figure)
{
	return figure >= SIZEABLE && ratio(level, figure) <= MOSTLY;
}

/* The CPU on which @series stalled most for @wait; zeroed if it stalled on none. */
static struct hot_cpu worst_cpu(const struct series *series, enum psiscope_wait wait)
{
	struct hot_cpu worst = {};

	for_each_of(hot, series->hot.list, series->hot.nr) {
		if (hot->wait == wait && hot->ns > worst.ns)
			worst = *hot;
	}
	return worst;
}

/* A task that stayed on one CPU cannot have waited for longer than that CPU stalled. */
static bool has_moved(const struct search *s, const struct ranked *waiter,
		      const struct series *series)
{
	if (!analysis_has(s->a, HAS_CPUS))
		return thread_of(s->a, &waiter->who)->flags & THREAD_MOVED;
	return ratio(ratio(worst_cpu(series, PSISCOPE_WAIT_CPU).ns, series->elapsed),
		     ratio(waiter->ns, s->elapsed)) < BUSY;
}

/*
 * /proc has a wait only once it is over, and so may give one from before the window.
 * Even with every other CPU busy, a true one leaves this much pressure.
 */
static bool fits_pressure(const struct search *s, u32 own, u32 level)
{
	return (u64)level * s->a->summary->cpus * 2 >= prorate(own, own, WHOLE);
}

static bool find_migrating(struct search *s)
{
	for_each_of(waiter, s->waiters.list, s->waiters.nr) {
		const struct series *series = series_of(s, &waiter->who);
		u32 own = ratio(waiter->ns, s->elapsed);
		u32 level = series_level(series, PSISCOPE_CPU_SOME);
		struct note *note;

		if (!waiter->who.tid || series->key != waiter->who.cgroup ||
		    !understates(level, own) || ratio(series->elapsed, s->elapsed) < BUSY ||
		    !has_moved(s, waiter, series) || !fits_pressure(s, own, level))
			continue;
		note = add_note(s, NOTE_MIGRATING_WAITER, PSISCOPE_CPU_SOME, series);
		note->tasks = parties_of(s->a, &(struct ranking){ waiter, 1 });
		ADD_FACT(&note->seen, SEEN_MIGRATING, PERCENT(own), CGROUP(series->cgroup),
			 PERCENT(level));
		return true;
	}
	return false;
}

/* Where the CPUs are unknown, the cgroup that was there throughout and stalled most stands in. */
static void find_diluted(struct search *s, enum psiscope_wait wait)
{
	enum psiscope_state state = state_of_wait(wait);
	struct value name = TEXT(psiscope_state_names[state]);
	struct hot_cpu cpu = worst_cpu(s->top, wait);
	u32 level = series_level(s->top, state), figure = ratio(cpu.ns, s->top->elapsed);
	const struct series *worst = s->top;

	if (analysis_has(s->a, HAS_CPUS)) {
		if (understates(level, figure))
			ADD_FACT(&add_note(s, NOTE_DILUTED, state, s->top)->seen, SEEN_DILUTED_CPU,
				 COUNT(cpu.cpu), PERCENT(figure), name, PERCENT(level));
		return;
	}
	for_each_within(series, s->a->summary, s->top) {
		if (ratio(series->elapsed, s->elapsed) >= BUSY &&
		    series->stall[state] >= worst->stall[state])
			worst = series;
	}
	figure = series_level(worst, state);
	if (understates(level, figure))
		ADD_FACT(&add_note(s, NOTE_DILUTED, state, worst)->seen, SEEN_DILUTED_CGROUP,
			 CGROUP(worst->cgroup), PERCENT(figure), name, PERCENT(level));
}

static u64 cpu_time(const struct series *series)
{
	return usage_cpu_time(limits_of(series));
}

static void find_busy_cgroup(struct search *s)
{
	u64 busy = prorate(WHOLE, cpu_time(s->top), s->elapsed);
	u32 level = series_level(s->top, PSISCOPE_CPU_SOME);

	if (busy >= MOSTLY && level < LITTLE && !is_throttled(s->top))
		ADD_FACT(&add_note(s, NOTE_BUSY_NOT_STALLED, PSISCOPE_CPU_SOME, s->top)->seen,
			 SEEN_BUSY_CGROUP, CGROUP(s->top->cgroup), PERCENT(busy), PERCENT(level));
}

static void find_busy_machine(struct search *s)
{
	u64 room = s->elapsed * s->a->summary->cpus, waited = 0, limited = 0;
	u32 level = series_level(s->top, PSISCOPE_CPU_SOME), busy = machine_busy(s->a);

	for_each_of(waiter, s->waiters.list, s->waiters.nr) {
		if (!is_throttled(series_of(s, &waiter->who)))
			waited += waiter->ns;
	}
	for_each_within(series, s->a->summary, s->top) {
		if (is_throttled(series) && !is_throttled(series->parent))
			limited += cpu_time(series);
	}
	if (limited && s->waiters.nr)
		level = MIN(level, ratio(waited, room));
	if (busy >= BUSY && level < LITTLE && ratio(limited, room) <= WHOLE - MOSTLY)
		ADD_FACT(&add_note(s, NOTE_BUSY_NOT_STALLED, PSISCOPE_CPU_SOME, s->top)->seen,
			 SEEN_BUSY_MACHINE, PERCENT(busy), PERCENT(level));
}

/* The part of its memory limit that a cgroup uses, if it does not stall on memory; else 0. */
static u32 quiet_fullness(const struct series *series)
{
	const u64 *gauge = series->usage.gauge;

	if (series->gap || series_level(series, PSISCOPE_MEM_SOME) >= NOTABLE)
		return 0;
	return ratio(gauge[MEMORY_USED], MIN(gauge[MEMORY_HIGH], gauge[MEMORY_MAX]));
}

/* The wait for an evicted page may count as I/O alone. */
static bool pages_are_missed(const struct explanation *ex)
{
	for_each_of(reason, ex->reasons.list, ex->reasons.nr) {
		if (reason->state == PSISCOPE_IO_SOME && reason->level >= SIZEABLE &&
		    (reason->kind == CAUSE_REFAULT || reason->kind == CAUSE_SWAP_IN))
			return true;
	}
	return false;
}

static void find_full(struct search *s)
{
	const struct series *fullest = s->top;
	struct value full, level;
	struct note *note;

	for (const struct series *above = s->top; above; above = above->parent) {
		if (quiet_fullness(above) >= quiet_fullness(fullest))
			fullest = above;
	}
	for_each_within(series, s->a->summary, s->top) {
		if (quiet_fullness(series) > quiet_fullness(fullest))
			fullest = series;
	}
	if (quiet_fullness(fullest) <= FULL || pages_are_missed(s->ex))
		return;

	note = add_note(s, NOTE_FULL_NOT_STALLED, PSISCOPE_MEM_SOME, fullest);
	full = PERCENT(quiet_fullness(fullest));
	level = PERCENT(series_level(fullest, PSISCOPE_MEM_SOME));
	if (fullest->cgroup->system)
		ADD_FACT(&note->seen, SEEN_FULL_MACHINE, full,
			 BYTES(fullest->usage.gauge[MEMORY_AVAILABLE]), level);
	else
		ADD_FACT(&note->seen, SEEN_FULL_CGROUP, CGROUP(fullest->cgroup), full, level);
}

static void find_stolen(struct search *s)
{
	const u64 *ticks = s->a->machine->counter;
	u32 stolen = ratio(ticks[STOLEN_TICKS], ticks[ALL_TICKS]);

	if (stolen >= SIZEABLE)
		ADD_FACT(&add_note(s, NOTE_STOLEN, PSISCOPE_CPU_SOME, s->top)->seen, SEEN_STOLEN,
			 PERCENT(stolen));
}

void notes_find(struct explanation *ex, struct analysis *a)
{
	struct search s = { .ex = ex,
			    .a = a,
			    .top = a->summary->top,
			    .elapsed = a->summary->elapsed };

	if (a->summary->gap || a->summary->instant)
		return;
	find_waiters(&s);
	note_blocked(ex, a);
	find_stolen(&s);
	find_idle_priority(&s);
	if (!find_migrating(&s))
		find_diluted(&s, PSISCOPE_WAIT_CPU);
	find_diluted(&s, PSISCOPE_WAIT_IO);
	find_diluted(&s, PSISCOPE_WAIT_MEM);
	if (s.top->cgroup->system)
		find_busy_machine(&s);
	else
		find_busy_cgroup(&s);
	find_full(&s);
	free(s.waiters.list);
}
