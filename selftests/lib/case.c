// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <kselftest.h>

#include "case.h"

#define CASE_SECONDS	800

struct undo {
	int (*run)(const char *path, const char *text);
	char path[256];
	char text[128];
};

/* Shared between a case and its parent. */
static struct {
	char reason[256];
	int nr_undos;
	struct undo undos[32];
} *shared;

static _Atomic int running, interrupted;

static char *vformat(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		abort();
	return text;
}

char *format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = vformat(format, args);
	va_end(args);
	return text;
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	tap_quote(vformat(format, args));
	va_end(args);
}

void skip(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(shared->reason, sizeof(shared->reason), format, args);
	va_end(args);
	_exit(KSFT_SKIP);
}

void fail_at(const char *file, int line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	note("%s:%d: %s", file, line, vformat(format, args));
	va_end(args);
	_exit(KSFT_FAIL);
}

void expect_equal(const char *file, int line, const char *what, s64 value, s64 expected)
{
	if (value != expected)
		fail_at(file, line, "%s is %lld, not %lld", what, value, expected);
}

void expect_range(const char *file, int line, const char *what, s64 value, s64 low, s64 high)
{
	if (value < low || value > high)
		fail_at(file, line, "%s is %lld, not from %lld to %lld", what, value, low, high);
}

void expect_text(const char *file, int line, const char *what, const char *text,
		 const char *expected)
{
	if (!text || strcmp(text, expected))
		fail_at(file, line, "%s is\n%s\nand not\n%s", what, text ?: "missing", expected);
}

void expect_errno(const char *file, int line, const char *what, bool failed, int expected)
{
	if (!failed || errno != expected)
		fail_at(file, line, "%s: %s, not %s", what, strerror(failed ? errno : 0),
			strerror(expected));
}

s64 expect_success(const char *file, int line, const char *what, s64 result)
{
	if (result < 0)
		fail_at(file, line, "%s: %s", what, strerror(errno));
	return result;
}

s64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

void sleep_ns(s64 ns)
{
	struct timespec time = { ns / SECOND, ns % SECOND };

	nanosleep(&time, NULL);
}

void at_exit(int (*run)(const char *path, const char *text), const char *path, const char *text)
{
	struct undo *undo = &shared->undos[shared->nr_undos];

	EXPECT(shared->nr_undos < COUNT(shared->undos));
	EXPECT(strlen(path) < sizeof(undo->path) && strlen(text) < sizeof(undo->text));
	undo->run = run;
	memcpy(undo->path, path, strlen(path) + 1);
	memcpy(undo->text, text, strlen(text) + 1);
	shared->nr_undos++;
}

static bool pop_undo(void)
{
	struct undo *undo = &shared->undos[--shared->nr_undos];

	if (!undo->run(undo->path, undo->text))
		return true;
	note("cannot undo %s '%s': %s", undo->path, undo->text, strerror(errno));
	return false;
}

void undo_latest(void)
{
	EXPECT(pop_undo());
}

static void end_case(int number)
{
	interrupted = number != SIGALRM;
	if (running)
		kill(-running, SIGKILL);
}

/* Returns one of KSFT_PASS, KSFT_SKIP and KSFT_FAIL. */
static int run_case(const struct test_case *test, void (*prepare)(void))
{
	bool undone = true;
	siginfo_t end;
	pid_t pid;

	pid = MUST(fork());
	if (!pid) {
		setpgid(0, 0);
		signal(SIGINT, SIG_DFL);
		signal(SIGTERM, SIG_DFL);
		prepare();
		test->run();
		_exit(KSFT_PASS);
	}
	setpgid(pid, pid);
	running = pid;
	alarm(CASE_SECONDS);
	/* The zombie keeps the group's id from being reused. */
	MUST(waitid(P_PID, pid, &end, WEXITED | WNOWAIT));
	alarm(0);
	kill(-pid, SIGKILL);
	running = 0;

	/* Before waiting: a task may be unable to exit until this is done. */
	while (shared->nr_undos)
		undone &= pop_undo();
	while (waitpid(-pid, NULL, 0) > 0)
		;

	if (end.si_code != CLD_EXITED)
		note("ended by signal %d", end.si_status);
	return end.si_code == CLD_EXITED && undone ? end.si_status : KSFT_FAIL;
}

static bool chosen(const struct test_case *test, char **names)
{
	const char *tier = getenv("PSISCOPE_TIER");

	if (!*names)
		return !tier || !strcmp(tier, test->tier);
	while (*names && strcmp(*names, test->name))
		names++;
	return *names;
}

void run_each_case(const struct test_case *cases, char **argv, void (*prepare)(void))
{
	const struct test_case *test;
	int plan = 0, skipped = 0;

	setvbuf(stdout, NULL, _IOLBF, 0);
	tap_begin();
	if (geteuid()) {
		tap_skip_all("needs root");
		exit(KSFT_SKIP);
	}
	for (test = cases; test->name; test++)
		plan += chosen(test, argv + 1);
	if (!plan) {
		tap_bail("no such case or tier");
		exit(KSFT_FAIL);
	}
	tap_plan(plan);

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	EXPECT(shared != MAP_FAILED);
	MUST(prctl(PR_SET_CHILD_SUBREAPER, 1));
	signal(SIGALRM, end_case);
	signal(SIGINT, end_case);
	signal(SIGTERM, end_case);

	for (test = cases; test->name && !interrupted; test++) {
		int result;

		if (!chosen(test, argv + 1))
			continue;
		result = run_case(test, prepare);
		skipped += result == KSFT_SKIP;
		if (result == KSFT_SKIP)
			tap_skip(test->name, shared->reason);
		else
			tap(result == KSFT_PASS, "%s", test->name);
	}
	if (tap_end() || interrupted)
		exit(KSFT_FAIL);
	exit(skipped == plan ? KSFT_SKIP : KSFT_PASS);
}
