// SPDX-License-Identifier: GPL-2.0
/* What "info" says, and that what is absent is absent everywhere. */
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "../lib/module.h"
#include "../lib/snapshot.h"
#include "../lib/text.h"

static void info_describes_this_kernel(void)
{
	s64 hz = atoll(info("hz")), jiffy = (SECOND + hz / 2) / hz, period;
	struct timespec resolution;
	struct utsname name;
	struct snapshot *snap;

	MUST(uname(&name));
	EXPECT_TEXT(info("release"), name.release);
	EXPECT_TEXT(info("format"), "1");
	MUST(clock_getres(CLOCK_MONOTONIC_COARSE, &resolution));
	EXPECT_EQ(jiffy, resolution.tv_nsec);
	EXPECT_EQ(present("psi"), !access("/proc/pressure", F_OK));
	need("psi");

	/* The kernel converts through whole microseconds. */
	period = atoll(info("period_ns"));
	EXPECT_IN(period, (2 * hz + 1) * jiffy - 1000, (2 * hz + 1) * jiffy + 1000);
	EXPECT_EQ(atoll(info("clamp_ns")), period * 3 / 2);
	snap = capture(whole_system);
	EXPECT_EQ(snap->hz, hz);
	EXPECT_EQ(snap->period, period);
	LINE(snap->text, "psiscope clock=kernel kernel_clamp=%s", info("kernel_clamp"));
}

static void info_says_what_the_boot_expects(void)
{
	need("psi");
	if (expected("clamp") < 0)
		skip("PSISCOPE_EXPECT is not set");
	EXPECT_TEXT(info("kernel_clamp"), expected("clamp") ? "yes" : "no");
	EXPECT_TEXT(info("psi_bug"), expected("symbols") ? "no" : "unknown");
	EXPECT_EQ(present("watch"), expected("watch"));
	EXPECT_EQ(present("stalls"), expected("watch"));
	if (expected("watch"))
		EXPECT_TEXT(info("watch_poll"), expected("clones") ? "unknown" : "yes");
	EXPECT(present("cgroups"));
}

static void every_possible_cpu_is_listed(void)
{
	char *ranges = read_file("/sys/devices/system/cpu/possible"), *range;
	struct snapshot *snap;
	int listed = 0, online = 0;

	need("psi");
	snap = capture(whole_system);
	while ((range = strsep(&ranges, ","))) {
		for (int id = atoi(range); id <= abs(atoi(strchr(range, '-') ?: range)); id++) {
			EXPECT(listed < snap->nr_cpus);
			online += snap->cpu[listed].online;
			EXPECT_EQ(snap->cpu[listed++].id, id);
		}
	}
	EXPECT_EQ(snap->nr_cpus, listed);
	EXPECT_EQ(online, sysconf(_SC_NPROCESSORS_ONLN));
}

static void irq_full_is_absent_and_not_zero(void)
{
	static const char *const files[] = { "snapshot", "total", "avg", "percpu", "pressure" };
	bool irq;

	need("psi");
	irq = !access("/proc/pressure/irq", F_OK);
	EXPECT_EQ(present("irq"), irq);
	EXPECT_EQ(!!info("irq_accounting"), irq);
	for (int i = 0; i < COUNT(files); i++)
		EXPECT_EQ(!!strstr(read_file(format(PSISCOPE "%s", files[i])), "irq_full"), irq);
	if (irq)
		return;
	LINE(read_file(PSISCOPE "info"), "irq absent not-configured");
	EXPECT(strstr(info("irq"), "CONFIG_IRQ_TIME_ACCOUNTING"));
}

static void absent_watcher_cannot_be_switched_on(void)
{
	need("psi");
	if (present("watch"))
		skip("the watcher is present");
	if (access("/sys/kernel/debug/kprobes", F_OK)) {
		LINE(read_file(PSISCOPE "info"), "watch absent not-configured");
		EXPECT(strstr(info("watch"), "PROBES"));
	}
	EXPECT_ERRNO(!try_read(PSISCOPE "watch"), EOPNOTSUPP);
	EXPECT_ERRNO(!try_read(PSISCOPE "events"), EOPNOTSUPP);
	EXPECT_ERRNO(write_file(WATCH_PARAMETER, "1"), EOPNOTSUPP);
	EXPECT(strchr("0N", *read_file(WATCH_PARAMETER)));
}

static void absent_stalls_cannot_be_switched_on(void)
{
	need("psi");
	if (present("stalls"))
		skip("stalls can be accounted");
	EXPECT_ERRNO(!try_read(PSISCOPE "stalls"), EOPNOTSUPP);
	EXPECT_ERRNO(write_file("/sys/module/psiscope/parameters/stalls", "1"), EOPNOTSUPP);
}

static void disabled_group_gives_the_remedy_and_no_percent(void)
{
	struct group *group = new_group(NULL, NULL);
	char *text;

	spin(group, 0);
	set_group(group, "cgroup.pressure", "0");
	text = group_text(group);
	EXPECT(text);
	LINE(text, "group id=%lld absent=disabled remedy=write-1-to-cgroup.pressure", group->id);
	LINE(text, "psiscope enabled=0");
	LINE(text, "cpu0.tasks running=1");
	EXPECT(!strstr(text, "percent.") && !strstr(text, "projected."));
	expect_no_error();

	set_group(group, "cgroup.pressure", "1");
	EXPECT(!value(LINE(capture(group)->text, "group"), "absent"));
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		QUICK(info_describes_this_kernel),
		QUICK(info_says_what_the_boot_expects),
		QUICK(every_possible_cpu_is_listed),
		QUICK(irq_full_is_absent_and_not_zero),
		QUICK(absent_watcher_cannot_be_switched_on),
		QUICK(absent_stalls_cannot_be_switched_on),
		QUICK(disabled_group_gives_the_remedy_and_no_percent),
		{}
	};

	run_cases(cases, argv);
}
