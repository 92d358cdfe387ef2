// SPDX-License-Identifier: GPL-2.0
/* "cgroups", "cgroup", "tasks", "triggers" and "owners". */
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lib/module.h"
#include "../lib/snapshot.h"
#include "../lib/text.h"

/* The record of a group in the text of "cgroups". */
static struct snapshot *record(const char *text, const struct group *group)
{
	const char *start = strstr(text, LINE(text, "group id=%lld", group->id));
	const char *end = strstr(start, "\nend\n");

	EXPECT(end);
	return parse(strndup(start, end + strlen("\nend\n") - start));
}

static void cgroups_are_listed_parents_first(void)
{
	struct group *top = new_group(NULL, NULL), *a = new_group(top, "a");
	struct group *b = new_group(a, "b"), *idle = new_group(top, "idle");
	char *text;

	spin(a, 0);
	contend(b, 0);
	text = read_file(PSISCOPE "cgroups");
	EXPECT(text == strstr(text, "group id=1 path=/"));
	LINE(text, "group id=%lld path=/psiscope-test parent=1", top->id);
	EXPECT(strstr(text, LINE(text, "group path=/psiscope-test/a parent=%lld", top->id)) <
	       strstr(text, LINE(text, "group path=/psiscope-test/a/b parent=%lld", a->id)));
	EXPECT_GE(record(text, whole_system)->cpu[0].tasks[2], 3);
	EXPECT_EQ(record(text, top)->cpu[0].tasks[2], 3);
	EXPECT_EQ(record(text, a)->cpu[0].tasks[2], 3);
	EXPECT_EQ(record(text, b)->cpu[0].tasks[2], 2);
	EXPECT_EQ(record(text, idle)->cpu[0].times[NONIDLE], 0);
}

static void one_cgroup_is_read_by_its_id(void)
{
	struct group *top = new_group(NULL, NULL), *a = new_group(top, "a");
	int fd = MUST(open(PSISCOPE "cgroup", O_RDONLY));

	spin(a, 0);
	LINE(capture(a)->text, "group id=%lld path=/psiscope-test/a parent=%lld", a->id, top->id);
	MUST(lseek(fd, a->id << 24, SEEK_SET));
	EXPECT_EQ(parse(read_rest(fd, 100, NULL))->cpu[0].tasks[2], 1);

	a = new_group(top, "gone");
	MUST(rmdir(a->dir));
	EXPECT_ERRNO(!group_text(a), ENOENT);
	/* The id of a file, and one that nothing has. */
	a->id = top->id + 1;
	EXPECT_ERRNO(!group_text(a), ENOENT);
	a->id = 1LL << 38;
	EXPECT_ERRNO(!group_text(a), ENOENT);
}

static void names_stay_text(void)
{
	struct group *group = new_group(new_group(NULL, NULL), "a b=c\\d\t\033[m\xc3\xa9%s");
	const char *path = "/psiscope-test/a\\040b\\075c\\134d\\011\\033[m\\303\\251%s";

	LINE(read_file(PSISCOPE "cgroups"), "group id=%lld path=%s", group->id, path);
	LINE(capture(group)->text, "group path=%s", path);
	set_name("x\ntask tid=0\x7f");
	LINE(read_file(PSISCOPE "tasks"), "task tid=%d comm=x\\012task\\040tid\\0750\\177", getpid());
}

/* Of spaces, each of which takes four bytes to write. */
static void overlong_path_is_marked(void)
{
	struct group *group = new_group(NULL, NULL);
	char *name = format("%250s", ""), *line;
	struct stat status;

	MUST(chdir(group->dir));
	for (int depth = 0; depth < 17; depth++) {
		MUST(stat(".", &status));
		group->id = status.st_ino;
		MUST(mkdir(name, 0755));
		MUST(chdir(name));
	}
	EXPECT(!value(LINE(capture(group)->text, "group"), "truncated"));
	MUST(stat(".", &status));
	group->id = status.st_ino;
	line = LINE(record(read_file(PSISCOPE "cgroups"), group)->text, "group truncated=1");
	EXPECT_IN(strlen(value(line, "path")), PATH_MAX, 4 * PATH_MAX);
}

static void cgroups_may_vanish_mid_read(void)
{
	struct group *top = new_group(NULL, NULL), *groups[40];
	int fd = MUST(open(PSISCOPE "cgroups", O_RDONLY)), listed = 0;
	char *text = "", piece[1000];

	for (int i = 0; i < COUNT(groups); i++)
		groups[i] = new_group(top, format("%d", i));
	while (!strstr(text, "path=/psiscope-test/1 ")) {
		int size = read(fd, piece, sizeof(piece));

		EXPECT(size > 0);
		text = format("%s%.*s", text, size, piece);
	}
	/* Among them the one at which the walk stands. */
	for (int i = 0; i < COUNT(groups); i++)
		if (i % 13 != 12)
			MUST(rmdir(groups[i]->dir));
	sleep_ns(100 * MS);
	text = format("%s%s", text, read_rest(fd, 1000, NULL));

	for (int i = 0; i < COUNT(groups); i++) {
		int count = count_lines(text, "group id=%lld", groups[i]->id);

		EXPECT_IN(count, i % 13 == 12, 1);
		if (count)
			record(text, groups[i]);
		listed += count;
	}
	EXPECT(listed < COUNT(groups));
	EXPECT_EQ(count_lines(text, "end"), count_lines(text, "group"));
}

static void lists_rewind_only_to_their_start(void)
{
	struct group *top = new_group(NULL, NULL);
	int fd = MUST(open(PSISCOPE "cgroups", O_RDONLY));
	struct group *late;
	char byte;

	for (int i = 0; i < 20; i++)
		new_group(top, format("%d", i));
	EXPECT(read_rest(fd, 1000, NULL));
	EXPECT_ERRNO(pread(fd, &byte, 1, 1) < 0, ESPIPE);
	late = new_group(top, "late");
	MUST(lseek(fd, 0, SEEK_SET));
	record(read_rest(fd, 1000, NULL), late);
}

static void need_namespace(int kind)
{
	if (unshare(kind))
		skip("cannot make the namespace: %s", strerror(errno));
}

static void paths_follow_the_readers_namespace(void)
{
	struct group *top = new_group(NULL, NULL), *home = new_group(top, "home");
	struct group *inner = new_group(home, "inner"), *other = new_group(top, "other");
	char *text;

	enter(home);
	need_namespace(CLONE_NEWCGROUP);
	text = read_file(PSISCOPE "cgroups");
	LINE(text, "group id=%lld path=/", home->id);
	LINE(text, "group id=%lld path=/inner", inner->id);
	LINE(text, "group id=%lld path=/../other", other->id);
	LINE(capture(inner)->text, "group path=/inner");
}

static void task_ids_are_those_of_the_initial_namespace(void)
{
	int names[2];
	pid_t pid;

	need("psi");
	MUST(pipe(names));
	need_namespace(CLONE_NEWPID);
	pid = MUST(fork());
	if (!pid) {
		EXPECT_EQ(getpid(), 1);
		EXPECT_EQ(read(names[0], &pid, sizeof(pid)), sizeof(pid));
		LINE(read_file(PSISCOPE "tasks"), "task tid=%d flags=running,oncpu", pid);
		_exit(0);
	}
	MUST(write(names[1], &pid, sizeof(pid)));
	expect_children(1);
}

static void tasks_with_a_flag_are_listed(void)
{
	struct group *group = new_group(NULL, NULL);
	int last = usable_cpus() - 1;
	pid_t waiting, asleep, other;
	char *text;

	set_name("spinner");
	waiting = spin(group, 0);
	asleep = spin(group, 0);
	other = spin(group, last);
	MUST(kill(asleep, SIGSTOP));
	MUST(waitpid(asleep, NULL, WUNTRACED));
	AWAIT(!find_line(read_file(PSISCOPE "tasks"), "task tid=%d", asleep));

	pin(0);
	set_name("reader");
	text = read_file(PSISCOPE "tasks");
	LINE(text, "task tid=%d cpu=0 flags=running,oncpu comm=reader", getpid());
	LINE(text, "task tid=%d cpu=0 flags=running cgroup=%lld comm=spinner", waiting, group->id);
	LINE(text, "task tid=%d cpu=%d cgroup=%lld", other, last, group->id);
	EXPECT_EQ(count_lines(text, "task cgroup=%lld", group->id), 2);
}

static void triggers_show_what_the_kernel_parsed(void)
{
	struct group *group = new_group(NULL, NULL);
	pid_t first = spin(group, 0), second = spin(group, 0);
	struct snapshot *before, *after;
	char *text, *line;
	int fd;

	await_weight(group, 0, 30 * MS);
	stop(first);
	stop(second);
	aggregate(group);
	before = capture(group);
	/* 2^32 + 150000, which the kernel takes without complaint. */
	arm(whole_system, "poll", "some 4295117296 1000000");
	fd = arm(group, "avgs", "full 1234567 4000000");
	text = read_file(PSISCOPE "triggers");
	after = capture(group);

	LINE(text, "trigger cgroup=1 state=cpu_some aggregator=poll threshold_ns=150000000 %s",
	     "window_ns=1000000000");
	line = LINE(text, "trigger cgroup=%lld state=cpu_full aggregator=avgs", group->id);
	LINE(line, "trigger threshold_ns=1234567000 window_ns=4000000000");
	LINE(line, "trigger window_value=0 prev_growth=0 total_poll=0 last_event=0 pending=0");
	EXPECT_IN(number(line, "total_avgs"), before->total[AVGS][CPU_FULL],
		  after->total[AVGS][CPU_FULL]);
	EXPECT_IN(number(line, "avg_total"), before->avg_total[CPU_FULL], after->avg_total[CPU_FULL]);
	EXPECT_IN(number(line, "window_start"), before->now, number(line, "now"));
	EXPECT_IN(number(line, "now"), before->now, after->now);

	close(fd);
	NO_LINE(read_file(PSISCOPE "triggers"), "trigger cgroup=%lld", group->id);
}

static s64 key_of(const struct group *group)
{
	return number(LINE(read_file(PSISCOPE "triggers"),
			   "trigger cgroup=%lld threshold_ns=123000000", group->id),
		      "key");
}

static void owners_have_their_triggers_keys(void)
{
	struct group *group = new_group(NULL, NULL);
	int system = arm(whole_system, "poll", "some 123000 1000000");
	int own = arm(group, "poll", "some 123000 1000000");
	int copy = MUST(dup(system));
	char *text;

	close(system);
	text = read_file(PSISCOPE "owners");
	EXPECT(key_of(group) != key_of(whole_system));
	LINE(text, "owner key=%llu pid=%d fd=%d", key_of(whole_system), getpid(), copy);
	LINE(text, "owner key=%llu pid=%d fd=%d", key_of(group), getpid(), own);
	NO_LINE(text, "owner pid=%d fd=%d", getpid(), system);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		QUICK(cgroups_are_listed_parents_first),
		QUICK(one_cgroup_is_read_by_its_id),
		QUICK(names_stay_text),
		QUICK(overlong_path_is_marked),
		QUICK(cgroups_may_vanish_mid_read),
		QUICK(lists_rewind_only_to_their_start),
		QUICK(paths_follow_the_readers_namespace),
		QUICK(task_ids_are_those_of_the_initial_namespace),
		QUICK(tasks_with_a_flag_are_listed),
		QUICK(triggers_show_what_the_kernel_parsed),
		QUICK(owners_have_their_triggers_keys),
		{}
	};

	run_cases(cases, argv);
}
