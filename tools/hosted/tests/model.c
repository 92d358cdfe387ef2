// SPDX-License-Identifier: GPL-2.0
/* The monitor of psiscope's core, which "triggers --try" runs, beside the tree's own. */
#include "../../../module/core/monitor.h"
#include "../steps/rng.h"
#include "../steps/steps.h"

#define NR_STEPS	60
#define MAX_EVENTS	1024

static struct psiscope_monitor monitor;
static u64 events[MAX_EVENTS];
static int nr_events;

static void catch_up(bool stalled)
{
	u64 total = monitor.total + (stalled ? now - monitor.now : 0);

	while (psiscope_monitor_run(&monitor, now, total) && nr_events < MAX_EVENTS)
		events[nr_events++] = monitor.now;
}

static void compare_events(const struct watch *watch)
{
	for (int i = 0; i < min(nr_events, watch->nr_events); i++)
		EXPECT(events[i] == watch->events[i], "event %d is at %s, and the model's at %s", i,
		       duration(watch->events[i] - watch->created),
		       duration(events[i] - watch->created));
	EXPECT(nr_events == watch->nr_events, "there are %d events, and the model has %d",
	       watch->nr_events, nr_events);
}

static void run_both(u64 window, const struct cred *cred)
{
	u64 seed = mix(mix(run_seed()) + choose(8) + window), rng = seed;
	struct task *task = boot_with_task(false);
	u64 threshold = window / (3 + below(&rng, 12)) / US * US;
	struct watch *watch;
	int taken = 0;

	/* The kernel drops the stall of a CPU that was not busy for a whole jiffy. */
	task_run(task_make(ROOT, 0));
	/* From its second run on, the averaging worker is a jiffy behind its period. */
	pass(PERIOD + jiffy);
	watch = arm(ROOT, IO_SOME, threshold, window, cred);
	monitor.trigger = (struct psiscope_trigger){
		.aggregator = watch->privileged ? PSISCOPE_POLL : PSISCOPE_AVGS,
		.threshold = threshold, .window = window,
	};
	psiscope_monitor_arm(&monitor, SECOND / jiffy, now, PERIOD);
	for (int i = 0; i < NR_STEPS; i++) {
		rng = mix(seed + i);
		if (!step_wanted(i))
			continue;
		taken++;
		BLOCK(task, .iowait = true);
		pass(3 * jiffy + below(&rng, window >> below(&rng, 6)));
		catch_up(true);
		task_run(task);
		BLOCK(task);
		pass(below(&rng, 3 * window >> below(&rng, 5)));
		catch_up(false);
	}
	compare_events(watch);
	EXPECT(nr_events || taken < NR_STEPS, "there is no event to compare");
}

TEST(a_privileged_trigger)
{
	run_both(ONE_OF(500, 1000, 2000, 5000, 10000) * MS, &privileged);
}

TEST(an_unprivileged_trigger)
{
	run_both(ONE_OF(2, 4, 10) * SECOND, &unprivileged);
}
