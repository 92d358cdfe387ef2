/* SPDX-License-Identifier: GPL-2.0 */
/* The module under test, and the fault injector. */
#ifndef SELFTESTS_MODULE_H
#define SELFTESTS_MODULE_H

#include "case.h"

#define PSISCOPE	"/sys/kernel/debug/psiscope/"
#define WATCH_PARAMETER	"/sys/module/psiscope/parameters/watch"

/** beside_tests() - the path of a file that is installed with the collection */
char *beside_tests(const char *name);

void load_module(void);

/** info() - the rest of @key's line in "info", or NULL */
char *info(const char *key);

/** present() - whether "info" says so of "psi", "irq", "cgroups" or "watch" */
bool present(const char *part);

/** need() - skip the case, with the module's reason, unless @part is present */
void need(const char *part);

/**
 * expected() - what whoever booted this kernel knows about it
 * @feature: "clamp", "inject", "symbols" or "watch"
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
 * finding() - the line of "check" that matches a pattern
 * @pattern: as for find_line()
 *
 * It may be missing only while "check" says that something is undecided.
 */
char *__printf(1, 2) finding(const char *pattern, ...);

/** expect_no_error() - "check" must find none; returns its text */
char *expect_no_error(void);

/** inject() - give the injector a command, or skip the case for lack of it */
void __printf(1, 2) inject(const char *command, ...);

/** undo_with() - have the injector run a command when the case ends */
void __printf(1, 2) undo_with(const char *command, ...);

#endif
