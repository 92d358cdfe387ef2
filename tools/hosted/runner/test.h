/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a test can ask of the runner. A test is run in trials, each in a process of
 * its own, which ends at the first failure. No test frees memory.
 */
#ifndef HOSTED_TEST_H
#define HOSTED_TEST_H

#include "../tree.h"
#include "results.h"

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

void register_probe(const struct fix *fix, void (*run)(void));

/*
 * A probe tells whether the tree has the very bug that one upstream commit fixed. It is
 * no test, and runs only if that could explain a failure. After @name come the members of
 * a struct fix. It first makes sure of what the unfixed kernel got right, with the steps
 * of any test, and then ends in conclude_lacking() or expect_fault().
 */
#define PROBE(name, ...)						\
	static void name(void);						\
	static void ATTRIBUTE(constructor) register_##name(void)	\
	{								\
		register_probe(&(struct fix){ __VA_ARGS__ }, name);	\
	}								\
	static void name(void)

/** conclude_lacking() - end a probe's trial. One trial with @lacking is enough. */
void __noreturn conclude_lacking(bool lacking);

/** expect_fault() - the fix is lacking if the trial now fails in words that match @pattern */
void expect_fault(const char *pattern);

/** choose() - a number below @count. There is a trial for every sequence of answers. */
int choose(int count);

#define ONE_OF(...) ({					\
	const s64 values_[] = { __VA_ARGS__ };		\
	values_[choose(ARRAY_SIZE(values_))];		\
})

/** choose_build() - each build of the tree in turn */
const struct tree *choose_build(void);

/** is_first_build() - whether it is the one that choose_build() gives first */
bool is_first_build(const struct tree *build);

/** run_seed() - the seed that the user gave */
u64 run_seed(void);

/** host_runs_32_bits() - whether one of the runners is built for them */
bool host_runs_32_bits(void);

/** wide_divisions() - the file that ../divisions wrote, or NULL if the compiler lacks -m32 */
const char *wide_divisions(void);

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

/** leave_to_another_runner() - end a trial that a later runner's build is for */
void __noreturn leave_to_another_runner(void);

/** known_defect() - fail in the one way that stock kernels are known to */
void __noreturn __printf(1, 2) known_defect(const char *format, ...);

/** known_limit() - likewise, where they do so on purpose */
void __noreturn __printf(1, 2) known_limit(const char *format, ...);

/** expect_defect_if() - without @expected, known_defect() is a failure like any other */
void expect_defect_if(bool expected);

/** came_with() - the defect that this trial is about to report came with that commit */
void came_with(const char *commit);

#define EXPECT(holds, ...)	((holds) ? (void)0 : fail(__VA_ARGS__))

#endif
