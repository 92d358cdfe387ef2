/* SPDX-License-Identifier: GPL-2.0 */
/* Sampling any source: for a time, around a command, or to its end. */
#ifndef PSISCOPE_SAMPLER_H
#define PSISCOPE_SAMPLER_H

#include "analysis/cgroup_table.h"
#include "analysis/stalls.h"
#include "host/child.h"
#include "options.h"
#include "source/events.h"

/**
 * struct sampler - a run of samples of the chosen group
 * @interval: the time between two samples of a live source, ns
 * @duration: stop at the first sample this long after the first, ns
 * @sample: takes each snapshot, which the source's next operation ends. Returns
 *	0, 1 to stop, or the result of fail().
 * @started: optional: called once the first sample has been taken and the command, if any,
 *	runs. Until then the run can still be refused. Returns 0, or the result of fail().
 * @exited: optional: called when the command has exited, before it is reaped
 * @arg: the argument of these, and of the callback in @events
 * @events: the place in the anomalies
 * @procs: the open cgroup.procs that the command is to join, or NULL
 * @prompt: whether the last sample is taken as soon as the run ends, whatever the source's pace
 * @urgent: whether to keep sampling on a machine that is short of memory or CPUs
 * @stopping: whether the current sample is the last, of a live source
 * @interrupted: the signal that has ended the run or was passed on to the command, or 0
 * @samples: how many were taken
 * @elapsed: from the first to the latest, by the source's clock, ns
 * @first: the time of the first
 * @taken: when the latest was, by CLOCK_MONOTONIC
 * @child: the command
 */
struct sampler {
	u64 interval;
	u64 duration;
	int (*sample)(const struct psiscope_snapshot *snap, void *arg);
	int (*started)(void *arg);
	void (*exited)(void *arg);
	void *arg;
	struct events events;
	const int *procs;
	bool prompt;
	bool urgent;
	bool stopping;
	int interrupted;
	u64 samples;
	u64 elapsed;
	u64 first;
	u64 taken;
	struct child child;
};

/**
 * sampler_run() - take the samples, at least one
 * @sampler: the sampler
 * @opts: the options
 *
 * The command, if any, starts after the first sample and ends before
 * the last. SIGINT, SIGTERM and SIGHUP are passed on to it, and without one
 * they end the run in good order. So does the removal of the cgroup.
 *
 * Return: 0, or the result of fail().
 */
int sampler_run(struct sampler *sampler, const struct options *opts);

/* For a sampler that is driven from outside: take the current sample. */
int sampler_take(struct sampler *sampler, const struct options *opts);

/* Likewise: step a recording, and take its next sample. Returns 1 at the end. */
int sampler_step(struct sampler *sampler, const struct options *opts);

/* Fail unless the command, if any, has succeeded. */
int sampler_verdict(const struct sampler *sampler, const struct options *opts);

/* Switch the watcher on if there is one. Otherwise fail, saying why. */
int sampler_watch(const struct options *opts);

/* Replace @table with a fresh sample of every cgroup. Returns 0, or the result of fail(). */
int sample_cgroups(struct cgroup_table *table, struct source *src);

/* The same for only some cgroups of the running kernel. */
int sample_some_cgroups(struct cgroup_table *table, struct source *src,
			const struct psiscope_group *wanted, size_t nr, enum sweep_kind kind);

/* Replace @stalls with all since their accounting began. Returns 0, or the result of fail(). */
int sample_stalls(struct stalls *stalls, struct source *src);

#endif
