/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each actor of the soak is a process that takes one kind of step over and over.
 * A step returns whether it counts, which it does not if a reload got in its
 * way. It ends its process on failure, with the cause on standard error.
 */
#ifndef SOAK_ACTORS_H
#define SOAK_ACTORS_H

#include <stdbool.h>

/* churn.c */
bool churn_cgroup(void);
bool churn_poll_trigger(void);
bool churn_avgs_trigger(void);
bool churn_cpu(void);

/* module.c */
bool module_reload(void);
bool module_watch(void);
bool module_stalls(void);

/* readers.c */
bool readers_all(void);
bool readers_check(void);
bool readers_killed(void);
bool readers_starved(void);

/** readers_list() - find the module's files, before the first reload */
void readers_list(void);

/** readers_events() - fail if the watcher has seen an underflow since the last load */
void readers_events(void);

#endif
