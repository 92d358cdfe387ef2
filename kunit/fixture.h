/* SPDX-License-Identifier: GPL-2.0 */
/* What the suites share. It keeps to the KUnit of Linux 6.1. */
#ifndef PSISCOPE_KUNIT_FIXTURE_H
#define PSISCOPE_KUNIT_FIXTURE_H

#include <kunit/test.h>

#include "../module/core/check.h"

#define MSEC		1000000ULL
#define SEC		1000000000ULL

/* Of a fixture_snapshot(): HZ is 250, so a jiffy is 4 ms. */
#define JIFFY		(4 * MSEC)
#define PERIOD		2004000000ULL
#define THRESHOLD	3006000000ULL
#define EPOCH		(1000 * SEC)

/* A bit of psiscope_cpu.active or psiscope_snapshot.states. */
#define STATE(name)	BIT(PSISCOPE_##name)
#define EVERY_STATE	0xff

/* Offer @table, whose rows have a name, to TABLE_CASE(). */
#define DEFINE_TABLE(table)						\
	static void table##_name(typeof(&(table)[0]) row, char *desc)	\
	{								\
		strscpy(desc, row->name, KUNIT_PARAM_DESC_SIZE);	\
	}								\
	KUNIT_ARRAY_PARAM(table, table, table##_name)

#define TABLE_CASE(function, table) \
	KUNIT_CASE_PARAM(function, table##_gen_params)

#define DEFINE_SUITE(subject, cases)					\
	static struct kunit_suite subject##_suite = {			\
		.name = "psiscope-" #subject,				\
		.test_cases = cases,					\
	};								\
	kunit_test_suite(subject##_suite)

/**
 * fixture_alloc() - zeroed memory that lasts until the case ends
 * @test: the case, which fails if there is none
 * @size: bytes
 *
 * Return: the memory.
 */
void *fixture_alloc(struct kunit *test, size_t size);

/**
 * fixture_snapshot() - a healthy, idle group that was averaged just now
 * @test: the case
 * @nr_cpus: its number of CPUs
 *
 * Return: a snapshot with every state, of a kernel without the clamp. All its
 * clocks read EPOCH, and all its counters 0.
 */
struct psiscope_snapshot *fixture_snapshot(struct kunit *test, u32 nr_cpus);

/**
 * fixture_widest() - a valid snapshot whose numbers print as wide as any can
 * @test: the case
 * @nr_cpus: its number of CPUs
 *
 * Return: the snapshot.
 */
struct psiscope_snapshot *fixture_widest(struct kunit *test, u32 nr_cpus);

/**
 * fixture_wait() - let time pass on all of a snapshot's clocks
 * @snap: the snapshot
 * @ns: how much
 */
void fixture_wait(struct psiscope_snapshot *snap, u64 ns);

/**
 * fixture_text() - an empty text, with room for any that a case makes
 * @test: the case
 *
 * Return: the text. Its data reads as a string after any append.
 */
struct psiscope_text *fixture_text(struct kunit *test);

/* An empty report, whose @arg is a fixture_text() that gets each finding's line. */
static inline struct psiscope_report fixture_report(struct kunit *test)
{
	return (struct psiscope_report) {
		.emit = psiscope_append_finding,
		.arg = fixture_text(test),
	};
}

static inline struct psiscope_text *report_text(const struct psiscope_report *report)
{
	return report->arg;
}

/**
 * fixture_expect_cuts() - format into a buffer of every size up to enough
 * @test: the case, which fails unless each buffer gets the beginning of @whole,
 *	with the full length reported and nothing written past its end
 * @put: the formatter
 * @arg: its argument
 * @whole: all that it should write
 */
void fixture_expect_cuts(struct kunit *test,
			 void (*put)(struct psiscope_text *text, const void *arg),
			 const void *arg, const char *whole);

#define EXPECT_HAS(test, text, part)					\
	KUNIT_EXPECT_TRUE_MSG(test, strstr((text)->data, part),		\
			      "in:\n%s", (text)->data)
#define EXPECT_LACKS(test, text, part)					\
	KUNIT_EXPECT_FALSE_MSG(test, strstr((text)->data, part),	\
			       "in:\n%s", (text)->data)

#endif
