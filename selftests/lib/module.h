/* SPDX-License-Identifier: GPL-2.0 */
/* The module under test, and the fault injector. */
#ifndef SELFTESTS_MODULE_H
#define SELFTESTS_MODULE_H

#include "text.h"

#define PSISCOPE	"/sys/kernel/debug/psiscope/"
#define FAULT		"/sys/kernel/debug/psiscope_inject/fault"
#define WATCH_PARAMETER	"/sys/module/psiscope/parameters/watch"

/** beside_tests() - the path of a file that is installed with the collection */
char *beside_tests(const char *name);

void load_module(void);

/** run_cases() - run_each_case(), each with the module loaded */
void __noreturn run_cases(const struct test_case *cases, char **argv);

/** info() - the rest of @key's line in "info", or NULL */
char *info(const char *key);

/** present() - whether "info" says so of "psi", "irq", "cgroups", "watch" or "stalls" */
bool present(const char *part);

/** need() - skip the case, with the module's reason, unless @part is present */
void need(const char *part);

/**
 * expected() - what whoever booted this kernel knows about it
 * @feature: "clamp", "clones", "inject", "symbols" or "watch"
 *
 * Return: 1 if it is in the list $PSISCOPE_EXPECT, 0 if not, -1 without a list.
 */
int expected(const char *feature);

/** need_disposable() - skip a case that can do harm, unless $PSISCOPE_DISPOSABLE is set */
void need_disposable(void);

bool kernel_clamps(void);

/** watch() - switch the watcher on until the result is closed */
int watch(void);

/** counter() - one of the watcher's counters */
s64 counter(const char *name);

/**
 * await_finding() - the line of "check" that matches a pattern
 * @words: as for find_line()
 *
 * It may be missing only while "check" says that something is undecided.
 */
char *await_finding(const char *words);
#define finding(...)	await_finding(format(__VA_ARGS__))

/** expect_no_error() - "check" must find none; returns its text */
char *expect_no_error(void);

/** need_injector() - load the injector, or skip the case for lack of it */
void need_injector(void);

/** inject_command() - give the injector a command, or skip the case for lack of it */
void inject_command(const char *command);
#define inject(...)	inject_command(format(__VA_ARGS__))

/* Have the injector run a command when the case ends. */
#define undo_with(...)	at_exit(write_file, FAULT, format(__VA_ARGS__))

#endif
