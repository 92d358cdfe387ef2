// SPDX-License-Identifier: GPL-2.0
/* The lists and "check" with 5,000 cgroups, with 20,000 tasks, and under stress. */
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../lib/module.h"
#include "../lib/snapshot.h"
#include "../lib/text.h"

#define NR_CGROUPS	5000
#define NR_TASKS	20000
#define STACK_SIZE	1024

/*
 * Ten times the items cost 1, 10 or 100 times as much, by the order of the walk.
 * A busy host moves that by a factor of three.
 */
#define CONSTANT_RATIO	5
#define LINEAR_RATIO	50

static char buffer[64 << 20];

static s64 kib(const char *key)
{
	return flat_number("/proc/meminfo", key);
}

/* Scaled from what the first tenth took. */
static void need_memory(s64 free_before)
{
	s64 rest = 9 * (free_before - kib("MemFree:"));

	if (rest > kib("MemAvailable:") - 65536)
		skip("needs %lld MiB more memory", rest / 1024 + 64);
}

static s64 cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

/* Into @buffer, asking for all of it at once. */
static char *read_list(const char *name)
{
	int fd = MUST(open(format(PSISCOPE "%s", name), O_RDONLY));
	size_t size = 0, got;

	while ((got = MUST(read(fd, buffer + size, sizeof(buffer) - 1 - size))))
		size += got;
	if (size == sizeof(buffer) - 1)
		skip("this machine has too many CPUs for the test's buffer");
	buffer[size] = '\0';
	close(fd);
	return buffer;
}

/* The least of three means, each over enough time for a coarse clock. */
#define COST(statement) ({						\
	s64 best_ = LLONG_MAX;						\
									\
	for (int trial_ = 0; trial_ < 3; trial_++) {			\
		s64 start_ = cpu_ns(), spent_, runs_ = 0;		\
									\
		do {							\
			statement;					\
			runs_++;					\
		} while ((spent_ = cpu_ns() - start_) < 100 * MS);	\
		best_ = spent_ / runs_ < best_ ? spent_ / runs_ : best_;\
	}								\
	best_;								\
})

static void expect_ratio(const char *what, s64 tenth, s64 whole, int limit)
{
	note("%s: %lld us for a tenth, %lld us for all", what, tenth / 1000, whole / 1000);
	EXPECT_IN(whole, 0, limit * tenth);
}

/* A reader that has stopped half way holds a record or two, not the list. */
static void expect_bounded_memory(const char *name)
{
	size_t half = strlen(read_list(name)) / 2;
	s64 before = kib("SUnreclaim:") + kib("VmallocUsed:"), each;
	int fds[8];

	for (int i = 0; i < COUNT(fds); i++) {
		fds[i] = MUST(open(format(PSISCOPE "%s", name), O_RDONLY));
		for (size_t size = 0; size < half;)
			size += MUST(read(fds[i], buffer, half - size));
	}
	each = (kib("SUnreclaim:") + kib("VmallocUsed:") - before) / COUNT(fds);
	note("%s: a reader holds %lld KiB after %zu KiB", name, each, half / 1024);
	EXPECT(each < (s64)half / 1024 / 2);
	for (int i = 0; i < COUNT(fds); i++)
		close(fds[i]);
}

/* A task that wakes on the reader's CPU must not have to wait for the end of the read. */
static void expect_preemptible(const char *name)
{
	s64 *wakeups = mmap(NULL, sizeof(*wakeups), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const struct sched_param priority = { .sched_priority = 1 };
	s64 jiffy = SECOND / atoll(info("hz")), start, spent, seen;
	pid_t pid;

	pin(0);
	pid = MUST(fork());
	while (!pid) {
		sleep_ns(jiffy);
		++*wakeups;
	}
	MUST(sched_setscheduler(pid, SCHED_FIFO, &priority));
	AWAIT(*wakeups);
	seen = *wakeups;
	start = now_ns();
	read_list(name);
	spent = now_ns() - start;
	seen = *wakeups - seen;
	stop(pid);
	note("%s: %lld wakeups in %lld ms", name, seen, spent / MS);
	/* Wide, as the host takes the CPU from both. A read that never yields allows 1 or 2. */
	EXPECT_GE(seen, spent / jiffy / 20);
}

/* The least time that an aggregation takes when the watcher has to name its cgroup. */
static s64 underflow_cost(const struct group *group)
{
	int fd = MUST(open(pressure_file(group, "cpu"), O_RDONLY));
	s64 least = LLONG_MAX;

	for (int i = 0; i < 50; i++) {
		s64 start;

		aggregate(group);
		inject("oversample %lld 0 io_some avgs 500", group->id);
		start = now_ns();
		MUST(pread(fd, buffer, 256, 0));
		start = now_ns() - start;
		least = start < least ? start : least;
	}
	close(fd);
	LINE(read_file(PSISCOPE "events"), "underflow cgroup=%lld delta=-500", group->id);
	return least;
}

static void watcher_names_one_of_five_thousand_cgroups_at_once(void)
{
	struct group *top = new_group(NULL, NULL), *last = NULL;
	s64 free_before = kib("MemFree:"), first;
	int fd = watch();

	first = underflow_cost(top);
	for (int i = 0; i < NR_CGROUPS; i++) {
		if (i == NR_CGROUPS / 10)
			need_memory(free_before);
		last = new_group(top, format("%d", i));
	}
	EXPECT_IN(underflow_cost(last), 0, CONSTANT_RATIO * first);
	/* Now as a cgroup that was there before the watcher. */
	close(fd);
	last = new_group(top, "older");
	watch();
	EXPECT_IN(underflow_cost(last), 0, CONSTANT_RATIO * first);
}

static void five_thousand_cgroups(void)
{
	struct group *top = new_group(NULL, NULL), *parent = NULL, *last = NULL;
	s64 free_before = kib("MemFree:"), list = 0, check = 0, one = 0;
	int others = count_lines(read_list("cgroups"), "group");

	for (int i = 0; i < NR_CGROUPS; i++) {
		if (i == NR_CGROUPS / 10) {
			need_memory(free_before);
			list = COST(read_list("cgroups"));
			check = COST(read_list("check"));
			one = COST(free(group_text(last)));
		}
		/* Mostly siblings, since a list of them is what a walk could rescan. */
		last = new_group(parent ?: top, format("%d", i));
		parent = parent ?: last;
	}
	EXPECT_EQ(count_lines(read_list("cgroups"), "group parent=%lld", parent->id),
		  NR_CGROUPS - 1);
	EXPECT_EQ(count_lines(buffer, "end"), others + NR_CGROUPS);
	LINE(expect_no_error(), "result groups=%d", others + NR_CGROUPS);

	expect_ratio("cgroups", list, COST(read_list("cgroups")), LINEAR_RATIO);
	expect_ratio("check", check, COST(read_list("check")), LINEAR_RATIO);
	expect_ratio("cgroup", one, COST(free(group_text(last))), CONSTANT_RATIO);
	expect_bounded_memory("cgroups");
	expect_preemptible("cgroups");
	expect_preemptible("check");
	expect_preemptible("triggers");
}

static int sleep_then_spin(void *gate)
{
	syscall(SYS_futex, gate, FUTEX_WAIT, 0, NULL);
	for (;;)
		;
	return 0;
}

/* Threads that are runnable, and so hold a flag, but that a limit keeps off the CPU. */
static void add_tasks(const struct group *top, int count)
{
	int *gate = mmap(NULL, 2 * sizeof(*gate), PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS, -1, 0), *made = gate + 1;
	struct group *group = new_group(top, format("%d", count));
	char *stacks = malloc(count * STACK_SIZE);
	pid_t pid = MUST(fork());

	if (!pid) {
		enter(group);
		/* Bind the symbol now, which takes more stack than the threads have. */
		syscall(SYS_gettid);
		while (*made < count - 1) {
			MUST(clone(sleep_then_spin, stacks + (*made + 1) * STACK_SIZE,
				   CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD,
				   gate));
			++*made;
		}
		sleep_then_spin(gate);
	}
	while (*made < count - 1) {
		EXPECT(!waitpid(pid, NULL, WNOHANG));
		sleep_ns(100 * MS);
	}
	AWAIT(!find_line(read_list("tasks"), "task cgroup=%lld", group->id));
	if (write_file(group_file(group, "cpu.max"), "1000 1000000"))
		skip("needs CONFIG_CFS_BANDWIDTH");
	at_exit(write_file, group_file(group, "cpu.max"), "max");
	EXPECT_EQ(syscall(SYS_futex, gate, FUTEX_WAKE, INT_MAX), count);
	/* A task has no flag while its wakeup is queued, or while it changes CPU. */
	AWAIT(count_lines(read_list("tasks"), "task cgroup=%lld", group->id) == count);
}

static void raise_limit(const char *path, int least)
{
	char *old = read_file(path);

	if (atoi(old) >= least)
		return;
	MUST(write_file(path, format("%d", least)));
	at_exit(write_file, path, old);
}

static void twenty_thousand_tasks(void)
{
	struct group *top = controlled_group("cpu");
	s64 free_before, list, check;

	raise_limit("/proc/sys/kernel/threads-max", NR_TASKS + 5000);
	set_group(top, "cgroup.subtree_control", "+cpu");
	free_before = kib("MemFree:");
	add_tasks(top, NR_TASKS / 10);
	need_memory(free_before);
	list = COST(read_list("tasks"));
	check = COST(read_list("check"));

	add_tasks(top, NR_TASKS - NR_TASKS / 10);
	note("%s", LINE(expect_no_error(), "result"));
	expect_ratio("tasks", list, COST(read_list("tasks")), LINEAR_RATIO);
	expect_ratio("check", check, COST(read_list("check")), LINEAR_RATIO);
	expect_bounded_memory("tasks");
	expect_preemptible("tasks");
	expect_preemptible("check");
}

static void no_false_error_in_ten_thousand_checks(void)
{
	struct group *top, *groups[2];
	s64 undecided = 0, forks;
	char *dir;

	if (system("command -v stress-ng >/dev/null"))
		skip("needs stress-ng");
	dir = scratch_dir();
	top = controlled_group("memory");
	groups[0] = new_group(top, "a");
	groups[1] = new_group(groups[0], "b");
	set_group(top, "memory.high", "48M");
	start(groups[0], format("stress-ng -q --temp-path %s --switch 1 --fork 1 --yield 1", dir));
	start(groups[1], format("stress-ng -q --temp-path %s --hdd 1 --hdd-bytes 64M %s", dir,
				"--pthread 1 --pthread-max 16 --affinity 1"));
	AWAIT(capture(groups[1])->cpu[0].times[NONIDLE] && capture(top)->total[AVGS][CPU_SOME]);
	EXPECT_EQ(nice(-10), -10);

	forks = flat_number("/proc/stat", "processes");
	for (int i = 0; i < 10000; i++) {
		char *text = expect_no_error();

		undecided += !find_line(text, "result undecided=0");
		free(text);
	}
	forks = flat_number("/proc/stat", "processes") - forks;
	note("%lld checks left something undecided, while %lld tasks were made", undecided, forks);
	EXPECT_IN(undecided, 0, 100);
	EXPECT(forks && !waitpid(-1, NULL, WNOHANG));
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		LONG(five_thousand_cgroups),
		LONG(watcher_names_one_of_five_thousand_cgroups_at_once),
		LONG(twenty_thousand_tasks),
		LONG(no_false_error_in_ten_thousand_checks),
		{}
	};

	run_cases(cases, argv);
}
