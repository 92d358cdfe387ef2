// SPDX-License-Identifier: GPL-2.0
/* Random stalls under triggers, whose events must be neither false, lost nor repeated. */
#include "../steps/rng.h"
#include "../steps/steps.h"

#define NR_STEPS	200

static struct task *task;
static u64 window;

/* Returns the seed of the steps. */
static u64 boot_with_window(u64 ns)
{
	u64 seed = mix(mix(run_seed()) + choose(4) + ns);

	window = ns;
	task = boot_with_task(seed & 1);
	return seed;
}

static struct watch *arm_at_random(u64 *rng, enum state state, const struct cred *cred)
{
	return arm(task->group, state, window / (2 + below(rng, 12)), window, cred);
}

static void stall_or_rest(u64 *rng, enum state state)
{
	if (below(rng, 2))
		stall(task, state, 3 * jiffy + below(rng, window >> below(rng, 8)));
	else
		pass(below(rng, 3 * window >> below(rng, 5)));
}

static void take_step(u64 rng, struct watch **watch)
{
	enum state state = below(&rng, 2) ? IO_SOME : MEM_SOME;
	int kind = below(&rng, 16);

	if (kind < 14) {
		stall_or_rest(&rng, state);
	} else if (!*watch) {
		*watch = arm_at_random(&rng, state, &privileged);
		/* A clamp may drop the first look, which covers all the time before it. */
		stall(task, state, 3 * jiffy);
	} else if (kind == 14) {
		expect_fair_events(*watch);
		disarm(*watch);
		*watch = NULL;
	}
}

/* Their windows are equal, since in stock kernels a short one resets a long one. */
TEST(privileged_triggers_that_come_and_go)
{
	u64 seed = boot_with_window(ONE_OF(500, 1000, 4000, 5000, 10000) * MS);
	struct watch *watches[3] = { };

	for (int i = 0; i < NR_STEPS; i++)
		if (step_wanted(i))
			take_step(mix(seed + i), &watches[mix(seed - i) % ARRAY_SIZE(watches)]);
	for (int i = 0; i < ARRAY_SIZE(watches); i++)
		if (watches[i])
			expect_fair_events(watches[i]);
}

/* It is there from the start, since stock kernels seed a later one wrongly. */
TEST(an_unprivileged_trigger)
{
	u64 seed = boot_with_window(ONE_OF(2, 4, 6, 10) * SECOND), rng = seed;
	struct watch *watch = arm_at_random(&rng, IO_SOME, &unprivileged);

	for (int i = 0; i < NR_STEPS; i++) {
		rng = mix(seed + i);
		if (step_wanted(i))
			stall_or_rest(&rng, IO_SOME);
	}
	expect_fair_events(watch);
}
