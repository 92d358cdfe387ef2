// SPDX-License-Identifier: GPL-2.0
/* All parts here are in hundredths of a percent. */
#include <stdlib.h>

#include "notes.h"
#include "util/units.h"
#include "util/util.h"

#define BUSY		9000
#define MOSTLY		7500
#define FULL		8000
#define BACKGROUND	8500
/* Of waits beside busy CPUs: about what the kernel's threads and an observer bring with them. */
#define LITTLE		1500
/* A stall from which it is worth saying that the pressure understates it. */
#define SIZEABLE	1000

/**
 * struct finder - what each kind of note is found from
 * @notes: those so far
 * @scene: the scene
 * @reasons: its reasons
 * @top: its cgroup
 * @waiters: the tasks within that, but for the observer, by their wait for a CPU
 */
struct finder {
	struct notes *notes;
	const struct scene *scene;
	const struct reasons *reasons;
	const struct cgroup_entry *top;
	struct parties waiters;
};

static struct note *add(struct finder *f, enum note_kind kind, enum psiscope_state state,
			const struct cgroup_entry *cgroup, u32 figure)
{
	struct note *note = APPEND(f->notes->list, f->notes->nr);

	*note = (struct note){
		.kind = kind, .state = state, .cgroup = cgroup, .figure = figure,
		.level = cgroup->level[state],
	};
	return note;
}

/* The entry of a cgroup within the scene's, or NULL. */
static const struct cgroup_entry *in_scene(const struct finder *f, u64 cgroup)
{
	const struct cgroup_table *table = &f->scene->table;

	if (!cgroup || !cgroup_table_within(table, cgroup, f->top->group.id))
		return NULL;
	return cgroup_table_find(table, cgroup) ?: f->top;
}

static void find_waiters(struct finder *f)
{
	const struct evidence *evidence = &f->scene->evidence;
	const struct shares *shares = &f->reasons->shares;
	u64 elapsed = f->scene->window.elapsed;

	for (size_t i = 0; evidence->has_stalls && i < shares->nr; i++) {
		const struct share *share = &shares->list[i];

		if (share->line->wait == PSISCOPE_WAIT_CPU && !share_is_ours(f->scene, share) &&
		    in_scene(f, share->line->who.cgroup))
			parties_add(&f->waiters, &share->line->who, in_window(f->scene, share->ns));
	}
	for (size_t i = 0; !evidence->has_stalls && i < evidence->nr_threads; i++) {
		const struct thread *thread = &evidence->threads[i];

		if (thread->waited && thread->who.tid != evidence->self &&
		    in_scene(f, thread->who.cgroup))
			parties_add(&f->waiters, &thread->who,
				    prorate(thread->waited, elapsed, thread->elapsed));
	}
	parties_rank(&f->waiters);
}

static bool counted(const struct finder *f, const struct thread *thread,
		    const struct cgroup_entry *cgroup)
{
	const struct stalls *stalls = &f->scene->evidence.stalls;

	/* Had it been counted throughout, its cgroup would show it. */
	if (!f->scene->evidence.has_stalls)
		return cgroup->level[PSISCOPE_IO_SOME] + cgroup->level[PSISCOPE_MEM_SOME] >= NOTABLE;
	for (size_t i = 0; i < stalls->nr; i++) {
		if (stalls->lines[i].who.tid == thread->who.tid)
			return true;
	}
	return stalls->lost;
}

static void find_blocked(struct finder *f)
{
	const struct evidence *evidence = &f->scene->evidence;
	struct note *note = NULL;

	for (size_t i = 0; i < evidence->nr_threads; i++) {
		const struct thread *thread = &evidence->threads[i];
		const struct cgroup_entry *cgroup = in_scene(f, thread->who.cgroup);

		if (!thread->blocked || !cgroup || counted(f, thread, cgroup))
			continue;
		note = note ?: add(f, NOTE_BLOCKED_NOT_COUNTED, PSISCOPE_IO_SOME, f->top, 0);
		parties_add(&note->tasks, &thread->who, 0);
	}
}

static bool background(const struct finder *f, const struct psiscope_who *who)
{
	const struct thread *thread = evidence_thread(&f->scene->evidence, who->tid);
	const struct cgroup_entry *cgroup = in_scene(f, who->cgroup);

	while (cgroup && !usage_of(f->scene, cgroup)->idle)
		cgroup = parent_of(f->scene, cgroup);
	return cgroup || (thread && thread->background);
}

/* A throttled task's wait is its limit's doing, and says nothing of how full the CPUs are. */
static bool throttled(const struct finder *f, const struct psiscope_who *who)
{
	return cpu_throttled(f->scene, in_scene(f, who->cgroup));
}

static void find_idle_priority(struct finder *f)
{
	struct parties tasks = {};
	u64 all = 0, low = 0;

	for_each_of(party, f->waiters.list, f->waiters.nr) {
		const struct thread *thread = evidence_thread(&f->scene->evidence, party->who.tid);

		if (background(f, &party->who)) {
			parties_add(&tasks, &party->who, party->ns);
			low += party->ns;
		} else if (throttled(f, &party->who) || (thread && thread->kernel)) {
			continue;
		}
		all += party->ns;
	}
	if (ratio(low, all) >= BACKGROUND && ratio(low, f->scene->window.elapsed) >= SIZEABLE)
		add(f, NOTE_IDLE_PRIORITY, PSISCOPE_CPU_SOME, f->top, ratio(low, all))->tasks = tasks;
	else
		free(tasks.list);
}

static bool understates(u32 level, u32 figure)
{
	return figure >= SIZEABLE && ratio(level, figure) <= MOSTLY;
}

/* A task that stayed on one CPU cannot have waited for longer than that CPU stalled. */
static bool moved(const struct finder *f, const struct party *waiter,
		  const struct cgroup_entry *cgroup)
{
	const struct window_cpu *cpu = window_worst_cpu(&cgroup->window, PSISCOPE_CPU_SOME);
	const struct thread *thread = evidence_thread(&f->scene->evidence, waiter->who.tid);

	if (!cpu)
		return thread && thread->moved;
	return ratio(ratio(cpu->time[PSISCOPE_CPU_SOME], cgroup->window.elapsed),
		     ratio(waiter->ns, f->scene->window.elapsed)) < BUSY;
}

/*
 * /proc has a wait only once it is over, and so may give one from before the window.
 * Even with every other CPU busy, a true one leaves this much pressure.
 */
static bool fits_pressure(const struct finder *f, u32 own, const struct cgroup_entry *cgroup)
{
	return (u64)cgroup->level[PSISCOPE_CPU_SOME] * f->scene->evidence.cpus * 2 >=
	       prorate(own, own, WHOLE);
}

static bool find_migrating(struct finder *f)
{
	for (size_t i = 0; i < f->waiters.nr; i++) {
		const struct party *waiter = &f->waiters.list[i];
		const struct cgroup_entry *cgroup = in_scene(f, waiter->who.cgroup);
		u32 own = ratio(waiter->ns, f->scene->window.elapsed);

		if (waiter->who.tid && cgroup->group.id == waiter->who.cgroup && !cgroup->gap &&
		    cgroup->window.exact && understates(cgroup->level[PSISCOPE_CPU_SOME], own) &&
		    ratio(cgroup->window.elapsed, f->scene->window.elapsed) >= BUSY &&
		    moved(f, waiter, cgroup) && fits_pressure(f, own, cgroup)) {
			parties_add(&add(f, NOTE_MIGRATING_WAITER, PSISCOPE_CPU_SOME, cgroup, own)->tasks,
				    &waiter->who, waiter->ns);
			return true;
		}
	}
	return false;
}

static void find_diluted(struct finder *f, enum psiscope_state state)
{
	const struct window *window = &f->scene->window;
	const struct window_cpu *cpu = window_worst_cpu(window, state);
	const struct cgroup_entry *worst;

	if (cpu && understates(f->top->level[state], ratio(cpu->time[state], window->elapsed)))
		add(f, NOTE_DILUTED, state, f->top, ratio(cpu->time[state], window->elapsed))->cpu = cpu;
	else if (!cpu && cgroup_table_worst(&f->scene->table, f->top->group.id, BIT(state), &worst, 1) &&
		 understates(f->top->level[state], worst->level[state]))
		add(f, NOTE_DILUTED, state, worst, worst->level[state])->level = f->top->level[state];
}

static u64 cpu_time(const struct finder *f, const struct cgroup_entry *cgroup)
{
	const struct usage *usage = usage_of(f->scene, cgroup);

	return prorate(usage->counter[CPU_USAGE_US] * NSEC_PER_USEC, f->scene->window.elapsed,
		       usage->elapsed);
}

static void find_busy_cgroup(struct finder *f)
{
	u64 busy = prorate(WHOLE, cpu_time(f, f->top), f->scene->window.elapsed);

	if (busy >= MOSTLY && f->top->level[PSISCOPE_CPU_SOME] < LITTLE &&
	    !cpu_throttled(f->scene, f->top))
		add(f, NOTE_BUSY_NOT_STALLED, PSISCOPE_CPU_SOME, f->top, (u32)busy);
}

static void find_busy_machine(struct finder *f)
{
	const struct scene *scene = f->scene;
	u64 room = scene->window.elapsed * scene->evidence.cpus, waited = 0, limited = 0;
	u32 level = f->top->level[PSISCOPE_CPU_SOME], busy = evidence_busy(&scene->evidence);

	for (size_t i = 0; i < f->waiters.nr; i++)
		waited += throttled(f, &f->waiters.list[i].who) ? 0 : f->waiters.list[i].ns;
	for (size_t i = 0; i < scene->table.nr; i++) {
		const struct cgroup_entry *cgroup = &scene->table.entries[i];

		if (cpu_throttled(scene, cgroup) && !cpu_throttled(scene, parent_of(scene, cgroup)))
			limited += cpu_time(f, cgroup);
	}
	if (limited && f->waiters.nr)
		level = MIN(level, ratio(waited, room));
	if (busy >= BUSY && level < LITTLE && ratio(limited, room) <= WHOLE - MOSTLY)
		add(f, NOTE_BUSY_NOT_STALLED, PSISCOPE_CPU_SOME, f->top, busy)->level = level;
}

static u32 fullness(const struct usage *usage)
{
	return usage ? ratio(usage->gauge[MEMORY_USED],
			     MIN(usage->gauge[MEMORY_HIGH], usage->gauge[MEMORY_MAX])) : 0;
}

/* The fullest of those that are within the scene's cgroup, or above it. */
static void find_full(struct finder *f)
{
	const struct cgroup_table *table = &f->scene->table;
	const struct cgroup_entry *fullest = NULL;
	const struct usage *found = NULL;

	for_each_of(cgroup, table->entries, table->nr) {
		const struct usage *usage = evidence_usage(&f->scene->evidence, cgroup->group.id);

		if (fullness(usage) > MAX(FULL, fullness(found)) && !cgroup->gap &&
		    cgroup->level[PSISCOPE_MEM_SOME] < NOTABLE &&
		    (in_scene(f, cgroup->group.id) ||
		     cgroup_table_within(table, f->top->group.id, cgroup->group.id))) {
			fullest = cgroup;
			found = usage;
		}
	}
	if (fullest)
		add(f, NOTE_FULL_NOT_STALLED, PSISCOPE_MEM_SOME, fullest, fullness(found))->usage = found;
}

void notes_find(struct notes *notes, const struct scene *scene, const struct reasons *reasons)
{
	struct finder f = {
		.notes = notes, .scene = scene, .reasons = reasons,
		.top = cgroup_table_find(&scene->table, scene->cgroup),
	};

	*notes = (struct notes){};
	if (!f.top || scene->window.gap || !scene->window.exact)
		return;

	find_waiters(&f);
	find_blocked(&f);
	find_idle_priority(&f);
	if (!find_migrating(&f))
		find_diluted(&f, PSISCOPE_CPU_SOME);
	find_diluted(&f, PSISCOPE_IO_SOME);
	find_diluted(&f, PSISCOPE_MEM_SOME);
	if (scene->cgroup == PSISCOPE_ROOT_CGROUP)
		find_busy_machine(&f);
	else
		find_busy_cgroup(&f);
	find_full(&f);
	free(f.waiters.list);
}

void notes_free(struct notes *notes)
{
	for (size_t i = 0; i < notes->nr; i++)
		free(notes->list[i].tasks.list);
	free(notes->list);
}
