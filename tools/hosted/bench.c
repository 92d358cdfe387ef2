// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: hosted-bench BASE.so BASE-AGAIN.so NEW.so
 *
 * Time the scheduler's hooks in each build. The second is the first once more, at
 * another address, so the difference between those two is the noise.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "kernel/kernel.h"

#define ROUNDS		101
#define REPEATS		10000

enum { BASE, AGAIN, NEW, NR_BUILDS };

/* Each is in a cgroup of its own, beside the other's. The first is on the CPU. */
static struct task_struct *first, *second;
static struct rq *rq;

void kernel_fault(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	verrx(2, format, args);
}

void unsupplied(const char *symbol)
{
	errx(2, "PSI calls %s, which is not supplied", symbol);
}

/* The hooks alone, without the stand-in scheduler around them. */
static void switch_to(struct task_struct *next, bool sleep)
{
	struct task_struct *prev = rq->curr;

	rq->curr = next;
	tree->account_irqtime(rq, prev, next);
	tree->sched_switch(prev, next, sleep);
	prev->on_cpu = 0;
	next->on_cpu = 1;
}

static int preempt(void)
{
	switch_to(second, false);
	switch_to(first, false);
	return 2;
}

static int sleep_and_wake(void)
{
	tree->dequeue(first, DEQUEUE_SLEEP);
	switch_to(second, true);
	tree->enqueue(first, ENQUEUE_WAKEUP);
	switch_to(first, false);
	return 3;
}

static int memstall(void)
{
	unsigned long flags;

	tree->memstall_enter(&flags);
	tree->memstall_leave(&flags);
	return 2;
}

static int tick(void)
{
	sched_interrupt(0, 1000);
	tree->account_irqtime(rq, first, NULL);
	return 1;
}

static const struct load {
	const char *name;
	int (*run)(void);
	int depth;
} loads[] = {
	{ "preemption", preempt, 1 }, { "preemption", preempt, 5 },
	{ "sleep and wakeup", sleep_and_wake, 1 }, { "sleep and wakeup", sleep_and_wake, 5 },
	{ "memory stall", memstall, 5 }, { "tick with IRQ time", tick, 5 },
};

static struct task_struct *runnable_task(struct group *parent)
{
	struct task *task = task_create(cgroup_mkdir(parent, "leaf"), 0, "task");

	sched_wake(task, 0);
	sched_switch(0, task);
	return &task->core;
}

static double time_events(const struct load *load)
{
	struct timespec start, end;
	long events = 0;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	for (int i = 0; i < REPEATS; i++, now += 1000)
		events += load->run();
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
	return ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / events;
}

/* In a child, since the stand-in kernel boots once. */
static void measure(const struct tree *build, const struct load *load, double *ns)
{
	struct group *group = &root_group;
	int status;

	if (fork()) {
		if (wait(&status) < 0 || status)
			errx(2, "a trial of \"%s\" failed", load->name);
		return;
	}
	kernel_boot(build, &(struct machine){ .cpus = 1 });
	for (int level = 1; level < load->depth; level++)
		group = cgroup_mkdir(group, "a");
	second = runnable_task(group);
	first = runnable_task(group);
	self->task = first;
	rq = cpu_rq(0);
	if (load->run != memstall) {
		local_irq_disable();
		spin_lock(&rq->lock);
	}
	time_events(load);
	*ns = time_events(load);
	_exit(0);
}

static int compare(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

struct spread {
	double low, median, high;
};

/* The quartiles of one build's times, each divided by another's of the same round, if given. */
static struct spread spread_of(const double *times, const double *divisors)
{
	double sorted[ROUNDS];

	for (int i = 0; i < ROUNDS; i++)
		sorted[i] = times[i] / (divisors ? divisors[i] : 1);
	qsort(sorted, ROUNDS, sizeof(*sorted), compare);
	return (struct spread){ sorted[ROUNDS / 4], sorted[ROUNDS / 2], sorted[ROUNDS * 3 / 4] };
}

static void report(const struct load *load, double (*times)[ROUNDS])
{
	struct spread ratio = spread_of(times[NEW], times[BASE]);
	struct spread noise = spread_of(times[AGAIN], times[BASE]);
	const char *word = ratio.low > noise.high ? "slower" :
			   ratio.high < noise.low ? "faster" : "within noise";

	printf("  %-19s %5d %8.1f %7.1f %6.3f  %.3f-%.3f  %.3f-%.3f  %s\n", load->name, load->depth,
	       spread_of(times[BASE], NULL).median, spread_of(times[NEW], NULL).median,
	       ratio.median, ratio.low, ratio.high, noise.low, noise.high, word);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	double (*times)[ROUNDS] = mmap(NULL, NR_BUILDS * sizeof(*times), PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const struct tree *builds[NR_BUILDS];

	if (argc != 1 + NR_BUILDS)
		errx(2, "give three builds, as tools/hosted/bench does");
	for (int b = 0; b < NR_BUILDS; b++)
		builds[b] = load_build(argv[1 + b]);
	printf("  %-19s %5s %8s %7s %6s  %11s  %11s\n", "", "depth", "base ns", "new ns", "ratio",
	       "quartiles", "noise");
	fflush(stdout);
	for (const struct load *load = loads; load < loads + ARRAY_SIZE(loads); load++) {
		for (int turn = 0; turn < ROUNDS * NR_BUILDS; turn++) {
			/* The order rotates from round to round. */
			int round = turn / NR_BUILDS, b = (turn + round) % NR_BUILDS;

			measure(builds[b], load, &times[b][round]);
		}
		report(load, times);
	}
	return 0;
}
