// SPDX-License-Identifier: GPL-2.0
/* Tasks that sleep in state D and in no pressure; and for a journal, what holds that up. */
#include "causes.h"

/* In hundredths of a percent. */
#define THROUGHOUT	9500
/*
 * The fewer the looks, the more of them must agree: a half, and
 * this much divided by their number.
 */
#define DOUBT		15000

static bool has_any(const char *site, const char *const *parts)
{
	while (*parts && !strstr(site, *parts))
		parts++;
	return *parts;
}

static bool is_iowait(const char *site)
{
	static const char *const parts[] = {
		"folio_wait", "wait_on_page", "wait_on_buffer", "balance_dirty_pages",
		"rq_qos_wait", "do_get_write_access", "ioc_", "blk_", "bio_wait", "_dio_", NULL
	};

	return has_any(site, parts);
}

static bool is_journal(const char *site)
{
	static const char *const parts[] = {
		"jbd2", "transaction", "xlog_", "xfs_log", "btrfs_sync_log",
		"wait_for_commit", "wait_current_trans", NULL
	};

	return has_any(site, parts);
}

/* The looks tell of a task that wakes now and then, if chance cannot account for them. */
static u64 time_in_state_d(const struct analysis *a, const struct thread *thread)
{
	if (!thread->looks || thread->flags & THREAD_KERNEL ||
	    ratio(thread->seen_blocked, a->summary->elapsed) < WHOLE / 2 + DOUBT / thread->looks)
		return thread->blocked;
	return MAX(thread->blocked, thread->seen_blocked);
}

/* How much of a thread's sleep may have been in iowait or in a memory stall. */
static u64 time_counted(const struct analysis *a, const struct series *series,
			const struct thread *thread)
{
	const struct summary *summary = a->summary;
	u64 counted = 0;

	/* Even with every other CPU busy, its cgroup would show this much of it. */
	if (!has_stalls(a, series) || summary->lost.no_room || summary->lost.other)
		counted = (series->stall[PSISCOPE_IO_SOME] + series->stall[PSISCOPE_MEM_SOME]) *
			  MAX(summary->cpus, 1);
	for_each_of(line, series->stalls.lines, series->stalls.nr) {
		if (line->wait != PSISCOPE_WAIT_CPU &&
		    (line->who.tid == thread->who.tid || !strcmp(line->who.comm, PSISCOPE_UNNAMED)))
			counted += line->ns;
	}
	return counted;
}

static bool is_told(const struct explanation *ex, const struct series *series, enum cause_kind kind)
{
	for_each_of(reason, ex->reasons.list, ex->reasons.nr) {
		if (reason->cgroup == series->cgroup && reason->kind == kind &&
		    reason->level >= SIZEABLE_STALL)
			return true;
	}
	return false;
}

/* The journal waits for the disk in the task's place, and so for whatever holds the disk up. */
static void find_cause(struct note *note, const struct explanation *ex, struct analysis *a,
		       struct ranked *sleeper)
{
	const struct series *series = summary_find(a->summary, sleeper->who.cgroup);
	struct reason *reason;
	struct draft draft = { .series = series, .site = "", .tasks = { sleeper, 1 } };
	struct disk_verdict verdict;

	if (!series || !series->usage.known)
		return;
	verdict = judge_disk(a, series, sleeper->ns);
	if (verdict.others)
		draft.cause = (struct cause){ .kind = CAUSE_IO_CONTENTION, .device = verdict.disk };
	else if (!find_neighbours_io_max(a, series, sleeper->ns, &draft.cause))
		return;
	if (is_told(ex, series, draft.cause.kind))
		return;

	reason = APPEND(note->causes.list, note->causes.nr);
	reason->kind = draft.cause.kind;
	reason->state = PSISCOPE_IO_SOME;
	reason->cgroup = cgroup_hold(series->cgroup);
	draft.reason = reason;
	if (verdict.others)
		describe_io_contention(a, &draft);
	else
		describe_io_limit(a, &draft);
}

static void describe(struct note *note, const struct analysis *a, const struct ranking *sleepers)
{
	const struct ranked *last = &sleepers->list[sleepers->nr - 1];
	u32 least = ratio(last->ns, a->summary->elapsed);
	struct value site = ABSENT;

	note->tasks = parties_of(a, sleepers);
	for (size_t i = 0; i < note->tasks.nr; i++) {
		const char *wchan = thread_of(a, &sleepers->list[i].who)->wchan;

		if (*wchan && !is_iowait(wchan))
			note->tasks.list[i].site = xstrdup(wchan);
	}
	if (note->tasks.list->site)
		site = TEXT(note->tasks.list->site);
	if (thread_of(a, &last->who)->blocked < last->ns)
		ADD_FACT(&note->seen, SEEN_BLOCKED_AT_LOOKS, PERCENT(least), site);
	else if (least >= THROUGHOUT)
		ADD_FACT(&note->seen, SEEN_BLOCKED, site);
	else
		ADD_FACT(&note->seen, SEEN_BLOCKED_PARTLY, PERCENT(least), site);
}

void note_blocked(struct explanation *ex, struct analysis *a)
{
	const struct summary *summary = a->summary;
	struct ranking sleepers = {};
	struct note *note;

	for_each_within(series, summary, summary->top) {
		for_each_of(thread, series->threads.list, series->threads.nr) {
			u64 blocked = time_in_state_d(a, thread), counted;

			if (blocked < summary->elapsed / 2)
				continue;
			counted = time_counted(a, series, thread);
			if (counted < blocked / 2)
				ranking_add(&sleepers, &thread->who, blocked - counted);
		}
	}
	if (!sleepers.nr)
		return;

	ranking_sort(&sleepers);
	note = APPEND(ex->notes, ex->nr_notes);
	note->kind = NOTE_BLOCKED_NOT_COUNTED;
	note->state = PSISCOPE_NR_STALLS;
	note->cgroup = cgroup_hold(summary->top->cgroup);
	describe(note, a, &sleepers);
	for_each_of(sleeper, sleepers.list, sleepers.nr) {
		const struct thread *thread = thread_of(a, &sleeper->who);

		if (is_journal(thread->wchan) && !(thread->flags & THREAD_KERNEL)) {
			find_cause(note, ex, a, sleeper);
			break;
		}
	}
	free(sleepers.list);
}
