/* SPDX-License-Identifier: GPL-2.0 */
/* The accounts of living tasks, kept in step with their psi_flags. */
#ifndef PSISCOPE_ACCOUNTS_H
#define PSISCOPE_ACCOUNTS_H

#include "../core/ledger.h"

#define PSISCOPE_CHAIN_BITS	10

struct task_struct;

/* Returns 0 or -ENOMEM. Stopping is harmless after a failure. */
int psiscope_accounts_start(void);
void psiscope_accounts_stop(void);

/*
 * These five need interrupts off. @now is by the clock of the task's CPU.
 *
 * The task's flags or cgroup may have changed. @sites, if given, has for each
 * psiscope_wait the site of a stall that has none yet.
 */
void psiscope_follow(struct task_struct *task, u64 now, const char *const *sites);
/* It has just returned from psi_memstall_enter() or psi_memstall_leave(), called by @site. */
void psiscope_follow_memstall(struct task_struct *task, u64 now, const char *site);
/* If its account has a memory stall under way, that had begun by @began. */
void psiscope_backdate_memstall(struct task_struct *task, u64 began);
/* It is about to leave its CPU for another, queued or else being woken. */
void psiscope_follow_migration(struct task_struct *task, u64 now, bool queued);
/* It has run for the last time. A task with an account must come here before it is freed. */
void psiscope_follow_death(struct task_struct *task, u64 now);

/**
 * struct psiscope_stalls - a copy of all accounts, with the stalls under way cut short
 * @ledgers: kvfree() them
 * @count: how many
 * @lost: the stalls that are in none
 */
struct psiscope_stalls {
	struct psiscope_ledger *ledgers;
	unsigned int count;
	u64 lost;
};

/* May sleep. Returns 0 or a negative errno. */
int psiscope_accounts_copy(struct psiscope_stalls *copy);

/* How many stalls have found no account, since the start. */
u64 psiscope_accounts_refused(void);

/* The version of each chain when a reader last listed it. With all 0, every account is new. */
struct psiscope_seen {
	u64 versions[1 << PSISCOPE_CHAIN_BITS];
};

/**
 * struct psiscope_walk - a place among the accounts, which holds no lock; zeroed at first
 * @chain: the index of the chain
 * @version: that chain's version when the walk reached it, or 0 before then
 * @id: the last account that the walk has listed in that chain
 */
struct psiscope_walk {
	unsigned int chain;
	u64 version;
	u64 id;
};

/* Append the next account that has changed since @seen, as in stalls.bin. False at the end. */
bool psiscope_accounts_put_next(struct psiscope_seen *seen, struct psiscope_walk *walk,
				struct psiscope_text *text);

#endif
