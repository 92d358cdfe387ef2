// SPDX-License-Identifier: GPL-2.0
/* Random schedules, held to the oracle at every read. */
#include "../steps/rng.h"
#include "../steps/steps.h"

#define NR_GROUPS	8
#define NR_WATCHES	6
#define MAX_TASKS	256

/* What a schedule may have besides the scheduler's steps, reads and new cgroups. */
enum { HIDING = 0x1, PAUSES = 0x2, RACES = 0x4, TRIGGERS = 0x8, CLOCKS = 0x10 };

/* Groups and tasks are made when a step first names them. Slot 0 is the root. */
static struct {
	u64 seed;
	int features, nr_tasks;
	struct group *groups[NR_GROUPS];
	struct task *tasks[MAX_TASKS];
	struct watch *watches[NR_WATCHES];
} world;

static struct group *group_in(int slot)
{
	char name[] = { 'a' + slot - 1, '\0' };
	/* One of the last three, which makes the tree deep. */
	int parent = slot - 1 - mix(world.seed ^ slot) % 3;

	if (!world.groups[slot])
		world.groups[slot] = group_make(group_in(max(parent, 0)), name);
	return world.groups[slot];
}

static struct task *task_in(int slot)
{
	u64 rng = world.seed + slot;

	if (!world.tasks[slot]) {
		struct group *group = group_in(below(&rng, NR_GROUPS));

		world.tasks[slot] = task_make(group, below(&rng, machine.cpus));
	}
	return world.tasks[slot];
}

static void remove_group(int slot)
{
	struct group *group = world.groups[slot];

	if (!slot || !group)
		return;
	for (int i = 1; i < NR_GROUPS; i++)
		if (is_within(world.groups[i], group))
			world.groups[i] = NULL;
	group_remove(group);
}

/* On several CPUs the totals are tightest if most stretches are whole jiffies. */
static u64 some_time(u64 *rng)
{
	static const u64 longest[] = { 20 * MS, 20 * MS, 20 * MS, 200 * MS, 200 * MS, 3 * SECOND };
	u64 ns = below(rng, longest[below(rng, ARRAY_SIZE(longest))]);

	return machine.cpus == 1 || !below(rng, 8) ? ns : ns / jiffy * jiffy;
}

static struct task_step {
	struct task *task, *other;
	struct group *group;
	u64 rng;
} next;

static void block_somehow(struct task_step *step)
{
	struct blocking how = { };

	how.iowait = below(&step->rng, 2);
	how.delayed = below(&step->rng, 2);
	how.special = !how.iowait && !below(&step->rng, 8);
	how.woken = !below(&step->rng, 4);
	how.stays = below(&step->rng, 2);
	how.finished = !below(&step->rng, 4);
	how.idle = !below(&step->rng, 4);
	if (!below(&step->rng, 8))
		how.moved_to = step->group;
	task_block(step->task, how);
}

/*
 * Stock kernels with proxy execution lose a stall at dequeue_task(), so that is left to
 * defects.c. A step that is held may be about to begin one, and must end first.
 */
static bool has_a_stall_to_lose(struct task *task)
{
	AWAIT(!is_claimed(task->core.cpu), "a CPU");
	return task->core.in_iowait || task->memstalls;
}

static void take_task_step(void)
{
	struct task_step step = next;
	int kind = below(&step.rng, 26), cpu = below(&step.rng, machine.cpus);
	int bits = below(&step.rng, 1 << 12);
	struct task *task = step.task;

	self->cpu = below(&step.rng, machine.cpus);
	self->remote = below(&step.rng, 2);
	switch (kind) {
	case 0 ... 3:
		return task_wake(task, bits & 1 ? cpu : task->core.cpu);
	case 4 ... 6:
		return task_run(task);
	case 7 ... 12:
		return block_somehow(&step);
	case 13 ... 16:
		return task_memstall(task, kind == 13);
	case 17 ... 18:
		return task_migrate(task, cpu);
	case 19:
		return task_move(task, step.group);
	case 20:
		return task_throttle(task);
	case 21:
		return task_requeue(task, bits % NR_CHANGES);
	case 22:
		if (has_a_stall_to_lose(task))
			return task_finish_dequeue(task, BY_FAIR_CLASS);
		return task_finish_dequeue(task, bits % NR_FINISHERS);
	case 23:
		if (!has_a_stall_to_lose(task))
			task_block_off_cpu(task);
		return;
	case 24:
		return task_prepare_to_block(task, bits & 1);
	default:
		return task_interrupt(task, bits * 100, bits & 1 ? step.other : NULL);
	}
}

static void read_next_group(void)
{
	read_group(next.group);
}

static void switch_trigger(u64 *rng)
{
	struct watch **watch = &world.watches[below(rng, NR_WATCHES)];
	struct group *group = group_in(below(rng, 3));
	bool plain = below(rng, 2) && tree->unprivileged;
	u64 window = (1 + below(rng, 5)) * (plain ? 2 * SECOND : 500 * MS);
	enum state state = below(rng, NR_STATES);

	if (*watch) {
		disarm(*watch);
		*watch = NULL;
	} else if (!group->hidden && has_state(state) && window == (unsigned long)window) {
		*watch = arm(group, state, window >> below(rng, 8), window,
			     plain ? &unprivileged : &privileged);
	}
}

/* A race lasts for a few steps, in which time creeps. */
static void take_step(u64 rng)
{
	int kind = below(&rng, 100), slot = below(&rng, NR_GROUPS);
	int point = world.features & RACES && !below(&rng, 6) ? below(&rng, 16) : -1;

	if (held_fiber && (kind >= 85 || !below(&rng, 4)))
		stop_racing();
	if (held_fiber)
		pass(100);
	if (kind < 60) {
		next.task = task_in(below(&rng, world.nr_tasks));
		next.other = task_in(below(&rng, world.nr_tasks));
		next.group = group_in(slot);
		next.rng = rng;
		if (point >= 0 && !held_fiber)
			start_racing(take_task_step, point);
		else
			take_task_step();
	} else if (kind < 72) {
		next.group = group_in(slot);
		if (point >= 0 && !held_fiber)
			start_racing(read_next_group, point);
		else
			read_next_group();
	} else if (kind < 78) {
		if (world.features & TRIGGERS)
			switch_trigger(&rng);
	} else if (kind < 85) {
		group_in(slot);
	} else if (kind < 86) {
		remove_group(slot);
	} else if (kind < 89 && world.features & HIDING && tree->hiding) {
		group_hide(group_in(slot), !below(&rng, 3));
	} else if (kind == 89 && world.features & PAUSES) {
		freeze(below(&rng, 5 * PERIOD));
	} else {
		pass(some_time(&rng));
	}
}

static void run_schedules(int seeds, int steps, int least_cpus, int most_cpus, int features)
{
	u64 rng = world.seed = mix(mix(run_seed()) + choose(seeds) + 1000 * features + most_cpus);
	struct machine wanted = { .cpus = least_cpus + below(&rng, most_cpus - least_cpus + 1) };

	wanted.clock = 1 + below(&rng, 1ULL << (10 + below(&rng, 45)));
	wanted.housekeeping = below(&rng, 2);
	if (features & CLOCKS) {
		wanted.unstable_clock = true;
		wanted.skew = below(&rng, 50 * MS);
		wanted.clock_cost = below(&rng, 2) * below(&rng, 200);
	}
	boot_machine(wanted);
	world.features = features;
	world.nr_tasks = min(2 + machine.cpus * (1 + (int)below(&rng, 3)), MAX_TASKS);
	world.groups[0] = ROOT;
	for (int i = 0; i < steps; i++)
		if (step_wanted(i))
			take_step(mix(world.seed + i) ^ rng);
}

TEST(on_one_cpu)
{
	run_schedules(12, 1500, 1, 1, 0);
}

TEST(on_a_few_cpus)
{
	run_schedules(12, 1500, 2, 8, 0);
}

TEST(on_many_cpus)
{
	run_schedules(1, 1000, 9, 127, 0);
}

TEST(on_128_cpus)
{
	run_schedules(1, 2000, 128, 128, 0);
}

TEST(with_cgroups_hidden_and_shown)
{
	run_schedules(8, 1500, 1, 3, HIDING);
}

TEST(with_pauses_that_wrap_the_counters)
{
	run_schedules(8, 1500, 1, 3, PAUSES);
}

TEST(with_clocks_that_differ_and_run_on)
{
	run_schedules(6, 1000, 2, 4, CLOCKS);
}

TEST(with_readers_and_writers_interleaved)
{
	run_schedules(12, 1000, 1, 3, RACES);
}

TEST(with_triggers_that_come_and_go)
{
	run_schedules(8, 1000, 1, 3, TRIGGERS | RACES | HIDING);
}
