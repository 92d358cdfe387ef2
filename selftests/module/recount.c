// SPDX-License-Identifier: GPL-2.0
/* A running count that is too high, and the exiting tasks that look just like one. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lib/module.h"
#include "../lib/snapshot.h"
#include "../lib/text.h"

static int last_cpu(void)
{
	return usable_cpus() - 1;
}

static void need_symbols(void)
{
	if (!strcmp(info("psi_bug"), "unknown"))
		skip("needs CONFIG_KALLSYMS_ALL");
}

static void leak_running(const struct group *group, int cpu)
{
	inject("count %lld %d running 1", group->id, cpu);
	undo_with("count %lld %d running -1", group->id, cpu);
	/* The state follows from the count when a task next comes by. */
	stop(spin(group, cpu));
}

static void mend_running(const struct group *group, int cpu)
{
	undo_latest();
	stop(spin(group, cpu));
}

/* Returns the holders. */
static s64 expect_one_too_many(const struct group *group, int cpu)
{
	char *line = finding("task-count severity=error cgroup=%lld cpu=%d counter=running",
			     group->id, cpu);

	EXPECT_EQ(number(line, "value"), number(line, "holders") + 1);
	return number(line, "holders");
}

static void expect_leak_found(const struct group *group, int cpu, int holders)
{
	leak_running(group, cpu);
	EXPECT_EQ(expect_one_too_many(group, cpu), holders);
	EXPECT_EQ(count_lines(read_file(PSISCOPE "check"), "task-count cgroup=1"), 0);
	mend_running(group, cpu);
	expect_no_error();
}

static void leak_in_an_empty_cgroup_is_found(void)
{
	expect_leak_found(new_group(NULL, NULL), last_cpu(), 0);
}

static void leak_beside_busy_tasks_is_found(void)
{
	struct group *top = new_group(NULL, NULL), *group = new_group(top, "a");

	need_symbols();
	contend(group, last_cpu());
	spin(top, last_cpu());
	expect_leak_found(group, last_cpu(), 2);
	expect_leak_found(top, last_cpu(), 3);
}

static void leak_on_the_readers_own_cpu_and_cgroup_is_found(void)
{
	struct group *group = new_group(NULL, NULL);

	need_symbols();
	pin(0);
	enter(group);
	expect_leak_found(group, 0, 1);
}

static void leak_beside_a_zombie_and_a_namespace_is_found(void)
{
	struct group *group = new_group(NULL, NULL);
	pid_t zombie = spin(group, 0);
	siginfo_t end;

	need_symbols();
	MUST(kill(zombie, SIGKILL));
	MUST(waitid(P_PID, zombie, &end, WEXITED | WNOWAIT));
	if (!MUST(fork())) {
		enter(group);
		MUST(unshare(CLONE_NEWCGROUP));
		raise(SIGSTOP);
	}
	MUST(waitid(P_ALL, 0, &end, WSTOPPED));
	expect_leak_found(group, last_cpu(), 0);
}

static void leak_in_the_root_is_found(void)
{
	need("cgroups");
	need_symbols();
	for (int cpu = 0; cpu <= last_cpu(); cpu++) {
		leak_running(whole_system, cpu);
		expect_one_too_many(whole_system, cpu);
		mend_running(whole_system, cpu);
	}
	expect_no_error();
}

/* As the kernel would leak it: in each ancestor too, while tasks come and go elsewhere. */
static void leak_is_found_in_every_ancestor(void)
{
	struct group *top = new_group(NULL, NULL);
	const struct group *line[] = { new_group(top, "a"), top, whole_system };

	need_symbols();
	if (!last_cpu())
		skip("needs a second CPU");
	pin(0);
	start(new_group(top, "forks"), "sh -c 'while :; do (:); done'");
	for (int i = 0; i < COUNT(line); i++)
		leak_running(line[i], 1);
	for (int i = 0; i < COUNT(line); i++)
		expect_one_too_many(line[i], 1);
}

static void set_policy(pid_t pid, int policy, int priority)
{
	const struct sched_param param = { .sched_priority = priority };

	if (sched_setscheduler(pid, policy, &param))
		skip("cannot set a scheduling policy: %s", strerror(errno));
}

/* Start a task that sleeps until the returned descriptor is written to, and then spins or exits. */
static int start_gated(const struct group *group, bool spins, pid_t *pid)
{
	int gate[2];
	char byte;

	MUST(pipe(gate));
	*pid = MUST(fork());
	if (!*pid) {
		enter(group);
		MUST(read(gate[0], &byte, 1));
		while (spins)
			;
		_exit(0);
	}
	AWAIT(strstr(read_file(format("/proc/%d/stat", *pid)), ") S "));
	return gate[1];
}

static bool hides_a_task(const struct group *group)
{
	char *tasks = read_file(PSISCOPE "tasks");

	return capture(group)->cpu[last_cpu()].tasks[2] >
	       count_lines(tasks, "task cgroup=%lld", group->id);
}

/*
 * An exiting child wakes its parent, which being real-time takes the CPU at the next
 * chance. In a preemptible kernel that is at once, and the parent can reap the child.
 * Otherwise it comes when a child that reaps itself clears its entries from /proc.
 */
static void catch_in_exit(const struct group *group, int policy)
{
	set_policy(0, SCHED_FIFO | SCHED_RESET_ON_FORK, 3);
	for (int reaps_itself = 0; reaps_itself <= 1; reaps_itself++) {
		pid_t pid;
		int gate = start_gated(group, false, &pid);

		set_policy(pid, policy, policy == SCHED_FIFO);
		signal(SIGCHLD, reaps_itself ? SIG_IGN : SIG_DFL);
		MUST(write(gate, "", 1));
		EXPECT_EQ(waitpid(pid, NULL, 0), reaps_itself ? -1 : pid);
		if (hides_a_task(group))
			return;
	}
	skip("this kernel let the task finish its exit");
}

/* The scheduler lets some tasks go on in the end, and then nothing is in doubt. */
static void expect_doubt_at_most(const struct group *counted_in)
{
	bool before = hides_a_task(counted_in);
	char *result = LINE(expect_no_error(), "result");

	if (!before)
		skip("this kernel did not keep the task waiting");
	if (hides_a_task(counted_in))
		EXPECT(among("task-count", value(LINE(result, "result status=incomplete"),
						 "skipped")));
}

static void hold_behind_a_spinner(int policy, bool remove)
{
	struct group *top = new_group(NULL, NULL), *group = new_group(top, "a");
	pid_t spinner;
	int gate;

	pin(last_cpu());
	gate = start_gated(whole_system, true, &spinner);
	set_policy(spinner, SCHED_FIFO, 2);
	catch_in_exit(group, policy);
	MUST(write(gate, "", 1));
	if (remove && rmdir(group->dir))
		skip("this kernel keeps a cgroup until its tasks have left the CPU");
	expect_doubt_at_most(remove ? top : group);
}

static void idle_task_held_up_in_exit_is_no_error(void)
{
	hold_behind_a_spinner(SCHED_IDLE, false);
}

static void real_time_task_held_up_in_a_removed_cgroup_is_no_error(void)
{
	hold_behind_a_spinner(SCHED_FIFO, true);
}

/* Its CPU is idle, and its run queue empty. */
static void task_throttled_in_exit_is_no_error(void)
{
	struct group *group = controlled_group("cpu");
	pid_t spinner;
	int gate;

	pin(last_cpu());
	if (access(group_file(group, "cpu.max"), F_OK))
		skip("needs CONFIG_CFS_BANDWIDTH");
	gate = start_gated(group, true, &spinner);
	catch_in_exit(group, SCHED_IDLE);
	at_exit(write_file, group_file(group, "cpu.max"), "max");
	set_group(group, "cpu.max", "1000 1000000");
	MUST(write(gate, "", 1));
	sleep_ns(50 * MS);
	expect_doubt_at_most(group);
}

/* Function calls and requests to reschedule that CPU 1 has been sent. */
static s64 ipis(void)
{
	char *text = read_file("/proc/interrupts"), *line;
	s64 sum = 0;

	while ((line = strsep(&text, "\n"))) {
		if (!strstr(line, "Function call") && !strstr(line, "Rescheduling"))
			continue;
		strtoll(strchr(line, ':') + 1, &line, 10);
		sum += strtoll(line, NULL, 10);
	}
	return sum;
}

static void isolated_cpu_is_recounted_without_an_ipi(void)
{
	const int checks = 20;
	struct group *group;
	s64 before;

	if (strcmp(try_read("/sys/devices/system/cpu/isolated") ?: "", "1\n"))
		skip("needs a boot with isolcpus=1");
	group = new_group(NULL, NULL);
	spin(group, 1);
	leak_running(group, 1);
	before = ipis();
	EXPECT(before);
	for (int i = 0; i < checks; i++)
		EXPECT_EQ(expect_one_too_many(group, 1), 1);
	/* The rest of the kernel sends a few. */
	EXPECT_IN(ipis() - before, 0, checks - 1);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		QUICK(leak_in_an_empty_cgroup_is_found),
		QUICK(leak_beside_busy_tasks_is_found),
		QUICK(leak_on_the_readers_own_cpu_and_cgroup_is_found),
		QUICK(leak_beside_a_zombie_and_a_namespace_is_found),
		QUICK(leak_in_the_root_is_found),
		QUICK(leak_is_found_in_every_ancestor),
		QUICK(idle_task_held_up_in_exit_is_no_error),
		QUICK(real_time_task_held_up_in_a_removed_cgroup_is_no_error),
		QUICK(task_throttled_in_exit_is_no_error),
		{ "isolated_cpu_is_recounted_without_an_ipi",
		  isolated_cpu_is_recounted_without_an_ipi, "isolated" },
		{}
	};

	run_cases(cases, argv);
}
