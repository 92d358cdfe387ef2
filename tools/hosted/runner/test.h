/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a test can ask of the runner. A test is run in trials, each in a process of
 * its own, which ends at the first failure. No test frees memory.
 */
#ifndef HOSTED_TEST_H
#define HOSTED_TEST_H

#include "../tree.h"

#define MAX_STEPS	4096

void register_test(const char *file, const char *name, void (*run)(void));

/* Its suite is the file that it is in. */
#define TEST(name)							\
	static void name(void);						\
	static void ATTRIBUTE(constructor) register_##name(void)	\
	{								\
		register_test(__FILE__, #name, name);			\
	}								\
	static void name(void)

/** choose() - a number below @count. There is a trial for every sequence of answers. */
int choose(int count);

#define ONE_OF(...) ({					\
	const s64 values_[] = { __VA_ARGS__ };		\
	values_[choose(ARRAY_SIZE(values_))];		\
})

/** choose_build() - each build of the tree in turn */
const struct tree *choose_build(void);

/** run_seed() - the seed that the user gave */
u64 run_seed(void);

/**
 * step_wanted() - whether to take that step of a random schedule
 * @step: below MAX_STEPS
 *
 * The runner shortens a failing schedule by leaving steps out.
 */
bool step_wanted(int step);

/** journal() - a line of the schedule that a failure shows */
void __printf(2, 3) journal(u64 time, const char *format, ...);

/** journal_stack() - add where in the tree's code the caller is */
void journal_stack(void);

/** note() - a figure for the report; of all trials' notes, the last in order of text is shown */
void __printf(1, 2) note(const char *format, ...);

void __noreturn __printf(1, 2) fail(const char *format, ...);
void __noreturn __printf(1, 2) skip(const char *format, ...);

/** known_defect() - fail in the one way that stock kernels are known to */
void __noreturn __printf(1, 2) known_defect(const char *format, ...);

#define EXPECT(holds, ...)	((holds) ? (void)0 : fail(__VA_ARGS__))

#endif
