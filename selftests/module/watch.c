// SPDX-License-Identifier: GPL-2.0
/* The watcher's switches, counters, ring and tracepoints. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/module.h"
#include "../lib/snapshot.h"
#include "../lib/text.h"

#define RING_SIZE	256
#define INSTANCE	"/sys/kernel/tracing/instances/psiscope-test"
#define KPROBES_ENABLED	"/sys/kernel/debug/kprobes/enabled"

static void need_watcher_off(void)
{
	need("watch");
	if (counter("watching"))
		skip("something else keeps the watcher on");
}

/* By the module's word, by the kernel's list of probes, and by what gets counted. */
static void expect_watching(bool on)
{
	char *probes = read_file("/sys/kernel/debug/kprobes/list");
	s64 before = counter("aggregations");

	EXPECT_EQ(counter("watching"), on);
	EXPECT_EQ(!!strstr(probes, " collect_percpu_times"), on);
	aggregate(whole_system);
	EXPECT_EQ(counter("aggregations") > before, on);
}

static void watcher_is_on_while_anyone_holds_it(void)
{
	int fd;

	need_watcher_off();
	expect_watching(false);
	fd = watch();
	expect_watching(true);
	EXPECT_TEXT(read_file(PSISCOPE "watch"), "watch holders=2\n");
	expect_watching(true);
	close(fd);
	expect_watching(false);
}

static void watcher_is_on_while_the_parameter_is_set(void)
{
	int fd;

	need_watcher_off();
	at_exit(write_file, WATCH_PARAMETER, "0");
	EXPECT_ERRNO(write_file(WATCH_PARAMETER, "maybe"), EINVAL);
	MUST(write_file(WATCH_PARAMETER, "1"));
	MUST(write_file(WATCH_PARAMETER, "1"));
	expect_watching(true);
	fd = watch();
	MUST(write_file(WATCH_PARAMETER, "0"));
	expect_watching(true);
	close(fd);
	expect_watching(false);
}

static void watcher_is_refused_while_kprobes_are_disarmed(void)
{
	need_watcher_off();
	if (!strcmp(info("psi_bug"), "unknown"))
		skip("needs CONFIG_KALLSYMS_ALL");
	at_exit(write_file, KPROBES_ENABLED, "1");
	MUST(write_file(KPROBES_ENABLED, "0"));
	EXPECT(strstr(read_file(PSISCOPE "info"), "\nwatch absent kprobes-disarmed "));
	EXPECT_ERRNO(open(PSISCOPE "watch", O_RDONLY), EOPNOTSUPP);
	EXPECT_ERRNO(write_file(WATCH_PARAMETER, "1"), EOPNOTSUPP);
	MUST(write_file(KPROBES_ENABLED, "1"));
	expect_watching(false);
}

/* An underflow of @ns in each of the first @states states of an idle group. */
static void underflow(const struct group *group, int states, int ns)
{
	struct snapshot *before;

	/* This updates the averages if that is due, from when an underflow is provable. */
	aggregate(group);
	before = capture(group);
	for (int s = 0; s < states; s++)
		inject("oversample %lld 0 %s avgs %d", group->id, state_names[s], ns);
	aggregate(group);
	need_provable(before);
}

static void ring_keeps_the_latest_anomalies(void)
{
	const int rounds = RING_SIZE / IRQ_FULL + 2;
	s64 seq, before;
	const char *events, *at;
	struct group *group;
	char *line;

	watch();
	group = new_group(NULL, NULL);
	events = read_file(PSISCOPE "events");
	before = counter("overwritten") + count_lines(events, "underflow") +
		 count_lines(events, "late");
	for (int round = 1; round <= rounds; round++)
		underflow(group, IRQ_FULL, round);

	events = read_file(PSISCOPE "events");
	seq = number(LINE(events, "counters"), "overwritten");
	EXPECT_EQ(seq, before + rounds * IRQ_FULL - RING_SIZE);
	for (at = events; (line = next_line(&at, "underflow")); seq++)
		LINE(line, "underflow seq=%lld cgroup=%lld state=%s delta=%lld added_ns=0", seq + 1,
		     group->id, state_names[(seq - before) % IRQ_FULL],
		     -1 - (seq - before) / IRQ_FULL);
	EXPECT_EQ(seq, before + rounds * IRQ_FULL);
}

static void anomalies_outlast_readers_and_the_watcher(void)
{
	int fd = watch();
	struct group *group = new_group(NULL, NULL);
	char *line;

	underflow(group, 1, 500);
	line = LINE(read_file(PSISCOPE "events"), "underflow cgroup=%lld", group->id);
	LINE(read_file(PSISCOPE "events"), "%s", line);
	close(fd);
	undo_latest();
	LINE(read_file(PSISCOPE "events"), "%s", line);
}

static void expect_named(const struct group *group, int ns)
{
	underflow(group, 1, ns);
	LINE(read_file(PSISCOPE "events"), "underflow cgroup=%lld delta=%d", group->id, -ns);
}

/* The allocator gives a new group the memory of one that was just freed. */
static void events_name_cgroups_old_new_and_in_reused_memory(void)
{
	struct group *top = new_group(NULL, NULL), *groups[16];

	need_watcher_off();
	for (int i = 0; i < COUNT(groups); i++)
		groups[i] = new_group(top, format("%d", i));
	watch();
	for (int i = 0; i < COUNT(groups); i++) {
		expect_named(groups[i], 1000 + i);
		MUST(rmdir(groups[i]->dir));
	}
	AWAIT(!flat_number(group_file(top, "cgroup.stat"), "nr_dying_descendants"));
	/* Their memory follows after a grace period. */
	sleep_ns(100 * MS);
	for (int i = 0; i < COUNT(groups); i++)
		expect_named(new_group(top, format("%d", i)), 2000 + i);
}

static void poll_wakes_on_a_new_anomaly(void)
{
	struct pollfd events = { .events = POLLIN | POLLPRI };
	struct group *group;
	pid_t sleeper;

	watch();
	group = new_group(NULL, NULL);
	events.fd = MUST(open(PSISCOPE "events", O_RDONLY));
	EXPECT(read_rest(events.fd, 4096, NULL));
	aggregate(group);
	EXPECT_EQ(poll(&events, 1, 0), 0);

	sleeper = MUST(fork());
	if (!sleeper) {
		s64 start = now_ns();

		/* At its timeout poll() looks once more, even if nothing woke it. */
		EXPECT_EQ(poll(&events, 1, 30000), 1);
		EXPECT(now_ns() - start < 30 * SECOND);
		EXPECT_EQ(events.revents, POLLIN | POLLPRI);
		_exit(0);
	}
	AWAIT(strstr(read_file(format("/proc/%d/stat", sleeper)), ") S "));
	underflow(group, 1, 500);
	expect_children(1);

	EXPECT_EQ(poll(&events, 1, 0), 1);
	MUST(lseek(events.fd, 0, SEEK_SET));
	LINE(read_rest(events.fd, 4096, NULL), "underflow cgroup=%lld", group->id);
	EXPECT_EQ(poll(&events, 1, 0), 0);
}

static void scratch_groups_are_ignored(void)
{
	const int rounds = 50;
	s64 aggregations, clamped;

	watch();
	inject("scratch");
	aggregations = counter("aggregations");
	clamped = counter("would_clamp");
	for (int i = 0; i < rounds; i++)
		inject("scratch");
	EXPECT_EQ(counter("would_clamp"), clamped);
	/* The live groups' workers go on meanwhile. */
	EXPECT_IN(counter("aggregations") - aggregations, 0, rounds - 1);
}

static int remove_instance(const char *path, const char *unused)
{
	return rmdir(path);
}

/* Trace this task alone, in a buffer of its own. */
static void trace(const char *event)
{
	if (access("/sys/kernel/tracing/instances", F_OK))
		skip("tracefs is not mounted");
	MUST(mkdir(INSTANCE, 0755));
	at_exit(remove_instance, INSTANCE, "");
	MUST(write_file(INSTANCE "/options/context-info", "0"));
	MUST(write_file(format(INSTANCE "/events/psiscope/%s/filter", event),
			format("common_pid == %d", getpid())));
	MUST(write_file(format(INSTANCE "/events/psiscope/%s/enable", event), "1"));
}

static void every_aggregation_is_counted_and_traced(void)
{
	struct snapshot *snaps[6];
	s64 aggregations, missed;
	struct group *group;
	const char *text;

	watch();
	group = new_group(NULL, NULL);
	defer_worker(group);
	contend(group, 0);
	trace("aggregate");
	aggregations = counter("aggregations");
	missed = counter("missed");
	snaps[0] = capture(group);
	for (int i = 1; i < COUNT(snaps); i++) {
		await_weight(group, 0, 20 * MS);
		aggregate(group);
		snaps[i] = capture(group);
	}
	aggregate(whole_system);
	EXPECT_GE(counter("aggregations") - aggregations, COUNT(snaps));
	EXPECT_EQ(counter("missed"), missed);

	text = read_file(INSTANCE "/trace");
	EXPECT_EQ(count_lines(text, "aggregate: system=1 aggregator=avgs"), 1);
	EXPECT_EQ(count_lines(text, "aggregate: system=0 aggregator=avgs"), COUNT(snaps) - 1);
	for (int i = 1; i < COUNT(snaps); i++) {
		const struct snapshot *a = snaps[i - 1], *b = snaps[i];
		u32 busy = taken(a, b, 0, NONIDLE);
		char *line = next_line(&text, "aggregate:");

		EXPECT_EQ(number(line, "weight"), busy * a->hz / SECOND);
		for (int s = 0; s < NR_STALLS; s++)
			if (a->states & 1 << s)
				EXPECT_EQ(number(line, state_names[s]),
					  b->total[AVGS][s] - a->total[AVGS][s]);
	}
}

static void underflow_is_traced(void)
{
	struct group *group;
	char *line;

	watch();
	group = new_group(NULL, NULL);
	trace("underflow");
	underflow(group, 1, 500);
	line = LINE(read_file(PSISCOPE "events"), "underflow cgroup=%lld", group->id);
	LINE(read_file(INSTANCE "/trace"),
	     "underflow: seq=%lld cgroup=%lld cpu=0 state=io_some aggregator=avgs delta=-500 %s",
	     number(line, "seq"), group->id, "added_ns=0");
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		QUICK(watcher_is_on_while_anyone_holds_it),
		QUICK(watcher_is_on_while_the_parameter_is_set),
		QUICK(watcher_is_refused_while_kprobes_are_disarmed),
		QUICK(ring_keeps_the_latest_anomalies),
		QUICK(anomalies_outlast_readers_and_the_watcher),
		QUICK(events_name_cgroups_old_new_and_in_reused_memory),
		QUICK(poll_wakes_on_a_new_anomaly),
		QUICK(scratch_groups_are_ignored),
		QUICK(every_aggregation_is_counted_and_traced),
		QUICK(underflow_is_traced),
		{}
	};

	run_cases(cases, argv);
}
