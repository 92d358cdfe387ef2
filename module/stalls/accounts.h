/* SPDX-License-Identifier: GPL-2.0 */
/* The accounts of living tasks, kept in step with their psi_flags. */
#ifndef PSISCOPE_ACCOUNTS_H
#define PSISCOPE_ACCOUNTS_H

#include "../core/ledger.h"

struct task_struct;

/* Returns 0 or -ENOMEM. Stopping is harmless after a failure. */
int psiscope_accounts_start(void);
void psiscope_accounts_stop(void);

/*
 * These four need interrupts off. @now is by the clock of the task's CPU.
 *
 * The task's flags or cgroup may have changed. @sites, if given, has for each
 * psiscope_wait the site of a stall that has none yet.
 */
void psiscope_follow(struct task_struct *task, u64 now, const char *const *sites);
/* It has just returned from psi_memstall_enter() or psi_memstall_leave(), called by @site. */
void psiscope_follow_memstall(struct task_struct *task, u64 now, const char *site);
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

#endif
