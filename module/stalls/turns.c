// SPDX-License-Identifier: GPL-2.0
/*
 * To charge every waiter at every switch would take each one's lock. Instead a
 * CPU logs its turns, and a wait looks back through them when it is over.
 */
#include <linux/percpu.h>
#include <linux/smp.h>

#include "identity.h"
#include "turns.h"

/* Also a bound on the work that one wait does under the run queue's lock. */
#define NR_TURNS	64

/* It began when the one before it ended. The idle task has no tid. */
struct turn {
	struct psiscope_who who;
	u64 until;
};

/**
 * struct log - written by its own CPU alone, and read by any
 * @ended: how many turns have; it may wrap
 * @running: whose turn it is, or NULL. A task outlives its last turn by a grace period.
 * @turns: the last of those that have ended
 */
struct log {
	unsigned long ended;
	struct task_struct *running;
	struct turn turns[NR_TURNS];
};

static struct log __percpu *logs __read_mostly;

void psiscope_turn_ends(struct task_struct *prev, struct task_struct *next, u64 now)
{
	struct log *log = this_cpu_ptr(logs);
	struct turn *turn = &log->turns[log->ended % NR_TURNS];

	smp_wmb(); /* the last count before this overwrites a turn: see read_turn() */
	psiscope_identify(&turn->who, prev);
	turn->until = now;
	WRITE_ONCE(log->running, next);
	/* The turn before its count. */
	smp_store_release(&log->ended, log->ended + 1);
}

/* False if it has been overwritten. Those from before the start are all zeros. */
static __always_inline bool read_turn(struct log *log, unsigned long number, struct turn *turn)
{
	/* A torn copy is thrown away. */
	*turn = data_race(log->turns[number % NR_TURNS]);
	smp_rmb(); /* the turn before the count that vouches for it */
	return READ_ONCE(log->ended) - number < NR_TURNS;
}

/* Walks back from the turn under way to the beginning of @wait. */
static void blame_span(struct psiscope_ledger *ledger, struct log *log, struct psiscope_span wait)
{
	/* Pairs with the release in psiscope_turn_ends(). */
	unsigned long number = smp_load_acquire(&log->ended);
	struct task_struct *running = READ_ONCE(log->running);
	struct turn turn = {}, earlier;

	if (running && log->turns[(number - 1) % NR_TURNS].until < wait.until)
		psiscope_identify(&turn.who, running);

	while (wait.from < wait.until) {
		if (!read_turn(log, --number, &earlier)) {
			ledger->unnamed_ns += wait.until - wait.from;
			return;
		}
		if (earlier.until < wait.until) {
			if (turn.who.tid && turn.who.tid != ledger->who.tid)
				psiscope_ledger_blame(ledger, &turn.who,
						      wait.until - max(earlier.until, wait.from),
						      wait.until);
			wait.until = earlier.until;
		}
		turn = earlier;
	}
}

void psiscope_turns_blame(struct psiscope_ledger *ledger, const struct task_struct *task,
			  struct psiscope_span wait)
{
	struct log *log = per_cpu_ptr(logs, task_cpu(task));

	while (wait.from < wait.until) {
		struct psiscope_span throttle = { wait.from, wait.from };

		if (psiscope_maybe_throttled(task, wait))
			throttle = psiscope_last_throttle(task, wait);
		blame_span(ledger, log, (struct psiscope_span) { throttle.until, wait.until });
		wait.until = throttle.from;
	}
}

static void seed(void *unused)
{
	WRITE_ONCE(this_cpu_ptr(logs)->running, current);
}

void psiscope_turns_seed(void)
{
	on_each_cpu(seed, NULL, true);
}

int psiscope_turns_start(void)
{
	logs = alloc_percpu(struct log);
	return logs ? 0 : -ENOMEM;
}

void psiscope_turns_stop(void)
{
	free_percpu(logs);
	logs = NULL;
}
