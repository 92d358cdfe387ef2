// SPDX-License-Identifier: GPL-2.0
/* Whether the scheduler tells PSI of every change to a task, and of each only once. */
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

#include "fixture.h"

#define CHURN_MS	400

static void set_policy(int pid, int policy)
{
	struct sched_param param = { .sched_priority = policy == SCHED_RR };

	/* CONFIG_RT_GROUP_SCHED gives a new cgroup no real-time budget. */
	if (sched_setscheduler(pid, policy, &param) && errno != EPERM)
		die("cannot set policy %d: %m", policy);
}

TEST_F(psi, waiting_for_a_cpu_counts)
{
	start_contention(cg_a);
	EXPECT_GE(percent(cg_a, "cpu").some, 50);
	EXPECT_EQ(0, totals(cg_a, "io").some);
	EXPECT_EQ(0, totals(cg_a, "memory").some);
}

TEST_F(psi, waiting_still_counts_after_changes)
{
	int pids[] = { start(cg_a, spin), start(cg_a, spin) }, i;

	for (i = 0; i < 2; i++) {
		must(setpriority(PRIO_PROCESS, pids[i], 1));
		set_policy(pids[i], SCHED_BATCH);
		pin(pids[i], 1);
	}
	EXPECT_GE(percent(cg_a, "cpu").some, 50);
}

TEST_F(psi, throttling_is_cpu_full)
{
	if (LACKS_CONTROLLER("cpu"))
		return;
	write_text(cg_a, "cpu.max", "1000 1000000");
	start(cg_a, spin);
	ASSERT_TRUE(eventually(read_key(cg_a, "cpu.stat", "usage_usec") > 1000));
	EXPECT_GE(percent(cg_a, "cpu").full, 25);
}

/* The parent of vfork() sleeps uninterruptibly, like a task in iowait. */
static void sleep_deeply(void)
{
	if (!vfork())
		doze();
}

TEST_F(psi, sleep_does_not_count)
{
	int light = start(cg_a, doze), deep = start(cg_a, sleep_deeply);

	ASSERT_TRUE(eventually(has_state(light, 'S') && has_state(deep, 'D')));
	EXPECT_TRUE(all_subsides());
	EXPECT_EQ(0, totals(cg_a, "io").some);
}

TEST_F(psi, iowait_counts)
{
	if (LACKS_SLOW_READS(cg_a))
		return;
	start_io_stall(cg_a);
	EXPECT_GE(percent(cg_a, "io").full, 25);
	EXPECT_EQ(0, totals(cg_a, "memory").some);
}

TEST_F(psi, iowait_ends_with_the_read)
{
	if (LACKS_DISK())
		return;
	read_cold_page();
	move_to(cg_a, 0);
	EXPECT_TRUE(stalls(cg_a, "io", read_cold_page));
	EXPECT_TRUE(subsides(cg_a, "io"));
}

static void spin_briefly(void)
{
	spin_ms(READ_GAP_MS);
}

/* The file may exist with the accounting off. /proc/stat then has no hard IRQ time. */
static bool irq_time_is_accounted(void)
{
	long long ticks;

	return try_read(SYSTEM, "irq") &&
	       sscanf(read_text("/proc", "stat"), "cpu %*d %*d %*d %*d %*d %lld", &ticks) == 1 &&
	       ticks;
}

TEST_F(psi, irq_time_goes_to_the_running_task)
{
	long long begin = now_ms();

	if (LACKS(irq_time_is_accounted(), "IRQ time accounting"))
		return;
	move_to(cg_a, 0);
	EXPECT_TRUE(stalls(cg_a, "irq", spin_briefly));
	EXPECT_EQ(0, totals(cg_b, "irq").full);

	move_to(cg_root, 0);
	EXPECT_TRUE(subsides(cg_a, "irq"));
	EXPECT_LT(totals(cg_a, "irq").full / 1000, now_ms() - begin);
}

/* A task that sleeps just after running ahead of its share has its dequeue delayed. */
static void nap(void)
{
	for (;;) {
		spin_ms(4);
		sleep_ms(2);
	}
}

static void read_pages(void)
{
	for (;;)
		read_cold_page();
}

static void reclaim(void)
{
	for (;;)
		grow_cache();
}

/*
 * Keep tasks in every state that PSI knows, apply @disturb to each in turn, and
 * stop them. A change that was lost or told twice leaves a count that never
 * returns to zero, or one that the kernel complains of.
 */
static void churn(struct __test_metadata *_metadata, void (*disturb)(int pid, int round))
{
	int pids[6], nr = 0, round, i;
	long long end;

	use_controller("cpu");
	if (have_disk() && use_controller("memory")) {
		write_text(cg_parent, "memory.high", "4M");
		read_cold_page();
		pids[nr++] = start(cg_a, read_pages);
		pids[nr++] = start(cg_a, reclaim);
	}
	pids[nr++] = start(cg_a, nap);
	pids[nr++] = start(cg_a, nap);
	pids[nr++] = start(cg_b, nap);
	pids[nr++] = start(cg_b, spin);

	end = now_ms() + CHURN_MS;
	for (round = 0; round < 5 || now_ms() < end; round++) {
		for (i = 0; i < nr; i++)
			disturb(pids[i], round + i);
		sleep_ms(3);
	}

	for (i = 0; i < nr; i++)
		must(kill(pids[i], SIGSTOP));
	for (i = 0; i < nr; i++)
		ASSERT_TRUE(eventually(has_state(pids[i], 'T')));
	ASSERT_TRUE(all_subsides());
	write_text(cg_parent, "cgroup.kill", "1");
	EXPECT_TRUE(eventually(!read_key(cg_parent, "cgroup.events", "populated")));
	EXPECT_TRUE(all_subsides());
}

static void leave_alone(int pid, int round)
{
}

TEST_F(psi, delayed_dequeue_leaves_no_pressure)
{
	churn(_metadata, leave_alone);
}

/* It ends by itself: User-mode Linux 6.12 can crash if a task is killed inside fork(). */
static void fork_and_exit(void)
{
	long long end = now_ms() + CHURN_MS;

	do {
		if (!must(fork()))
			_exit(0);
		must(wait(NULL));
	} while (now_ms() < end);
}

TEST_F(psi, fork_and_exit_leave_no_pressure)
{
	int first = start(cg_a, fork_and_exit), second = start(cg_a, fork_and_exit);

	ASSERT_TRUE(finish(first) && finish(second));
	EXPECT_TRUE(all_subsides());
}

static void change_cgroup(int pid, int round)
{
	move_to(round % 2 ? cg_a : cg_b, pid);
}

TEST_F(psi, cgroup_moves_leave_no_pressure)
{
	churn(_metadata, change_cgroup);
}

static void change_priority(int pid, int round)
{
	static const int policies[] = { SCHED_RR, SCHED_BATCH, SCHED_IDLE };

	must(setpriority(PRIO_PROCESS, pid, round % 4));
	/* Only in passing, or a real-time task would keep the others from running. */
	set_policy(pid, policies[round % 3]);
	set_policy(pid, SCHED_OTHER);
}

TEST_F(psi, priority_changes_leave_no_pressure)
{
	struct sched_param above_the_tasks = { .sched_priority = 2 };

	if (LACKS(!sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &above_the_tasks),
		  "SCHED_FIFO"))
		return;
	churn(_metadata, change_priority);
}

/* A runnable task is moved at once, and a sleeping one by its wakeup. */
static void change_cpu(int pid, int round)
{
	if (round % 5)
		pin(pid, round);
	else
		unpin(pid);
}

TEST_F(psi, migrations_leave_no_pressure)
{
	if (LACKS(nr_cpus() > 1, "two CPUs"))
		return;
	churn(_metadata, change_cpu);
}

static void change_quota(int pid, int round)
{
	write_text(cg_a, "cpu.max", "%s 10000", round % 8 ? "2000" : "max");
}

TEST_F(psi, throttling_leaves_no_pressure)
{
	if (LACKS_CONTROLLER("cpu"))
		return;
	churn(_metadata, change_quota);
}

/* PSI complains once in a boot, and may have done so before any case watched. */
TEST_F(psi, kernel_has_never_complained)
{
	EXPECT_EQ(0, complaints(open_kernel_log(true)));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv, true);
}
