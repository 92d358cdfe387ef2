// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "module.h"
#include "text.h"

char *beside_tests(const char *name)
{
	char *self = realpath("/proc/self/exe", NULL);

	EXPECT(self);
	return format("%s/%s", dirname(self), name);
}

static bool load(const char *name)
{
	char *file;

	if (!access(format("/sys/module/%s", name), F_OK))
		return true;
	file = beside_tests(format("%s.ko", name));
	if (!access(file, F_OK))
		return !system(format("insmod '%s'", file));
	return !system(format("modprobe -q %s", name));
}

void load_module(void)
{
	if (!load("psiscope"))
		fail("cannot load psiscope.ko: install it, or put it beside the tests");
}

void run_cases(const struct test_case *cases, char **argv)
{
	run_each_case(cases, argv, load_module);
}

char *info(const char *key)
{
	char *line = find_line(read_file(PSISCOPE "info"), "%s", key);

	return line ? line + strlen(key) + 1 : NULL;
}

bool present(const char *part)
{
	return !strcmp(LINE(read_file(PSISCOPE "info"), "%s", part), format("%s present", part));
}

void need(const char *part)
{
	if (!present(part))
		skip("%s %s", part, info(part));
}

int expected(const char *feature)
{
	const char *list = getenv("PSISCOPE_EXPECT");

	return list ? among(feature, list) : -1;
}

void need_disposable(void)
{
	if (!getenv("PSISCOPE_DISPOSABLE"))
		skip("can harm the running kernel; set PSISCOPE_DISPOSABLE=1 to allow that");
}

bool kernel_clamps(void)
{
	return !strcmp(info("kernel_clamp"), "yes");
}

int watch(void)
{
	need("watch");
	return MUST(open(PSISCOPE "watch", O_RDONLY | O_CLOEXEC));
}

s64 counter(const char *name)
{
	return number(strtok(read_file(PSISCOPE "events"), "\n"), name);
}

char *await_finding(const char *words)
{
	char *text;

	AWAIT((text = read_file(PSISCOPE "check"), find_line(text, "%s", words)) ||
	      find_line(text, "result undecided=0"));
	if (find_line(text, "%.*s severity=error", (int)strcspn(words, " "), words))
		EXPECT_GE(number(LINE(text, "result status=failed"), "errors"), 1);
	return LINE(text, "%s", words);
}

char *expect_no_error(void)
{
	char *text = read_file(PSISCOPE "check");

	LINE(text, "result errors=0");
	NO_LINE(text, "result status=failed");
	EXPECT(!strstr(text, "severity=error"));
	return text;
}

void need_injector(void)
{
	/* No package installs the injector, so a machine may well lack it. */
	if (!load("psiscope_inject")) {
		EXPECT(expected("inject") != 1);
		skip("needs psiscope_inject.ko");
	}
}

void inject_command(const char *command)
{
	need_injector();
	if (write_file(FAULT, command))
		fail("the injector refused '%s': %s", command, strerror(errno));
}
