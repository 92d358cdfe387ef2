/* SPDX-License-Identifier: GPL-2.0 */
/* The measurements, and the reads that they share. Every failure ends the program. */
#ifndef BENCH_H
#define BENCH_H

#include "load.h"
#include "trial.h"

#define PSISCOPE	"/sys/kernel/debug/psiscope/"

/**
 * reads_open() - open a subject's files for reads_kept()
 * @subject: its @fds are set
 */
void reads_open(struct subject *subject);

/**
 * reads_kept() - read each of a subject's open files with one pread()
 * @subject: after reads_open()
 */
void reads_kept(const struct subject *subject);

/**
 * reads_fresh() - open, read to the end and close each of a subject's files
 * @subject: needs only its @paths
 */
void reads_fresh(const struct subject *subject);

/**
 * reads_path() - open a file, read it to its end, and close it
 * @path: the file
 */
void reads_path(const char *path);

/**
 * bench_cgroups() - time a sweep over cgroups, and a read of one
 * @count: how many to have; those that are missing are made, and left behind
 */
void bench_cgroups(int count);

/**
 * bench_effects() - count the allocations and IPIs of reading snapshot.bin
 * @reads: how many times to read it
 */
void bench_effects(int reads);

/**
 * bench_stalls() - time two loads with the accounting of stalls on, against off
 * @rounds: as for trial_compare()
 */
void bench_stalls(int rounds);
/* The least ns that its two loads take, as things stand. Under -icount those are instructions. */
void bench_counts(int rounds);

/**
 * crowd_churn() - let cgroups come and go, each with one process of a name of its own
 * @count: how many cgroups
 */
void crowd_churn(int count);

/**
 * crowd_threads() - start threads that sleep, print a line, and never return
 * @count: how many threads
 */
void crowd_threads(int count);

#endif
