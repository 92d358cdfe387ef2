// SPDX-License-Identifier: GPL-2.0
/* How often the command reads a pressure file, and what that costs other programs. */
#include <poll.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "../lib/group.h"
#include "../lib/module.h"

#define GROUPS	32

static void need_command(void)
{
	if (system("command -v psiscope >/dev/null"))
		skip("the psiscope command is not installed");
}

static int count_opens(int notify)
{
	struct inotify_event event;
	int opens = 0;

	while (read(notify, &event, sizeof(event)) > 0)
		opens += !!(event.mask & IN_OPEN);
	return opens;
}

/* Runs the command; returns how often it opened the group's cpu.pressure. */
static int opens_by(const struct group *group, const char *arguments, s64 *ns)
{
	int notify = MUST(inotify_init1(IN_NONBLOCK));
	s64 begin = now_ns();

	/* With a close between them, two opens are not merged into one event. */
	MUST(inotify_add_watch(notify, pressure_file(group, "cpu"), IN_OPEN | IN_CLOSE));
	EXPECT_EQ(system(format("psiscope 2>/dev/null %s >/dev/null", arguments)), 0);
	*ns = now_ns() - begin;
	return count_opens(notify);
}

static void a_file_is_read_at_most_once_a_second(void)
{
	static const char *const views[] = {
		"explain", "record -r 1 -d 2.2 -o -", "record -o - -- true"
	};
	struct group *group = new_group(NULL, NULL);
	s64 ns;

	need_command();
	EXPECT_EQ(opens_by(group, format("show --source files -c %s", group->dir), &ns), 1);
	for (int i = 0; i < COUNT(views); i++) {
		int opens = opens_by(group, format("--source files -c %s %s", group->dir, views[i]),
				     &ns);

		EXPECT_IN(opens, 2, 1 + ns / SECOND);
	}
	EXPECT_EQ(opens_by(group, "explain --source files", &ns), 2);
}

static void the_module_reads_none(void)
{
	struct group *group = new_group(NULL, NULL);
	s64 ns;

	need_command();
	EXPECT_EQ(opens_by(group, format("explain -c %s", group->dir), &ns), 0);
}

/* The groups are nested, so that all have the same stall. Every other one is read. */
static void a_trigger_keeps_most_of_its_events(void)
{
	struct group *group = new_group(NULL, NULL);
	struct pollfd triggers[GROUPS];
	int events[2] = {};
	s64 end;

	need_command();
	for (int i = 0; i < GROUPS; i++) {
		group = new_group(group, "g");
		triggers[i] = (struct pollfd){ arm(group, "avgs", "some 100000 2000000"), POLLPRI };
		if (i % 2)
			start(whole_system, format("psiscope record --source files -c %s -o - %s",
						   group->dir, "2>/dev/null"));
	}
	contend(group, 0);

	for (end = now_ns() + 30 * SECOND; now_ns() < end;) {
		MUST(poll(triggers, GROUPS, 100));
		for (int i = 0; i < GROUPS; i++)
			events[i % 2] += !!(triggers[i].revents & POLLPRI);
	}
	note("events: %d unread, %d read", events[0], events[1]);
	EXPECT_GE(events[0], GROUPS);
	EXPECT_GE(events[1], events[0] * 4 / 5);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		LONG(a_file_is_read_at_most_once_a_second),
		LONG(the_module_reads_none),
		LONG(a_trigger_keeps_most_of_its_events),
		{}
	};

	run_cases(cases, argv);
}
