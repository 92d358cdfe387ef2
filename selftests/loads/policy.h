/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How large a memory balloon should be, in bytes. This is the cache-limiting
 * policy of ChromeOS's VM balloon: take memory until the page cache is down to
 * a target, but never what the kernel needs to stay clear of the OOM killer.
 */
#ifndef POLICY_H
#define POLICY_H

#include "load.h"
#include "zoneinfo.h"

/* The file that is thrashed. A severity's target is a part of it. */
#define POLICY_WORKING_SET	(160 * MIB)

/**
 * policy_target() - the size of the page cache that a severity allows
 * @severity: "moderate", "critical" or "reclaim"
 *
 * Return: the target, or 0 for any other name.
 */
int64_t policy_target(const char *severity);

/**
 * policy_cache() - the page cache that the kernel could reclaim
 * @zones: the state of memory
 * @balloon: the balloon's size; it is locked, and so counted as unevictable
 *
 * Return: its size, at least 0.
 */
int64_t policy_cache(const struct zoneinfo *zones, int64_t balloon);

/**
 * policy_step() - how far to inflate
 * @zones: the state of memory
 * @balloon: the balloon's size
 * @target: from policy_target()
 *
 * Return: the change in size, which is negative to deflate, and at least -@balloon.
 */
int64_t policy_step(const struct zoneinfo *zones, int64_t balloon, int64_t target);

/**
 * policy_in_danger() - whether memory is going faster than policy_step() frees it
 * @zones: the state of memory
 * @balloon: the balloon's size
 * @target: from policy_target()
 *
 * Return: true if less than half of @target stands between it and the OOM killer.
 */
bool policy_in_danger(const struct zoneinfo *zones, int64_t balloon, int64_t target);

/**
 * policy_rescue() - how far to deflate in place of killing a process
 * @balloon: the balloon's size
 * @resident: what killing the process would free
 * @oom_score_adj: the process's; a lower one is more important
 *
 * Return: the amount, from 0 to @balloon.
 */
int64_t policy_rescue(int64_t balloon, int64_t resident, int oom_score_adj);

#endif
