// SPDX-License-Identifier: GPL-2.0
#include "../module/core/decode.h"
#include "fixture.h"

/* Both results are in hundredths of a percent. */
static const struct average {
	const char *name;
	u64 raw;
	u64 printed;
	u32 capped;
} averages[] = {
	{ "nothing", 0, 0, 0 },
	{ "just short of a hundredth", 20, 0, 0 },
	{ "a hundredth", 21, 1, 1 },
	{ "just short of one percent", 2047, 99, 99 },
	{ "one percent", 2048, 100, 100 },
	{ "half", 102400, 5000, 5000 },
	{ "71.579 percent", 146595, 7157, 7157 },
	{ "just short of all", 204799, 9999, 9999 },
	{ "all", 204800, 10000, 10000 },
	{ "just over all", 204801, 10000, 10000 },
	{ "a hundredth over all", 204821, 10001, 10000 },
	{ "far over all", 1000000, 48828, 10000 },
	{ "beyond 32 bits", 1ULL << 32, 209715200, 10000 },
	{ "the largest", U64_MAX, 900719925474099199ULL, 10000 },
};

DEFINE_TABLE(averages);

static void average_truncates_to_hundredths(struct kunit *test)
{
	const struct average *row = test->param_value;

	KUNIT_EXPECT_EQ(test, psiscope_hundredths(row->raw), row->printed);
}

static void percent_is_capped_at_100(struct kunit *test)
{
	const struct average *row = test->param_value;

	KUNIT_EXPECT_EQ(test, psiscope_percent(row->raw), row->capped);
}

static const struct total {
	const char *name;
	u64 ns;
	u64 us;
} totals[] = {
	{ "nothing", 0, 0 },
	{ "just short of a microsecond", 999, 0 },
	{ "a microsecond", 1000, 1 },
	{ "2.5 ms", 2500000, 2500 },
	{ "beyond 32 bits", 15724431977ULL, 15724431 },
	{ "the largest", U64_MAX, 18446744073709551ULL },
};

DEFINE_TABLE(totals);

static void total_truncates_to_microseconds(struct kunit *test)
{
	const struct total *row = test->param_value;

	KUNIT_EXPECT_EQ(test, psiscope_usecs(row->ns), row->us);
}

static struct kunit_case cases[] = {
	TABLE_CASE(average_truncates_to_hundredths, averages),
	TABLE_CASE(percent_is_capped_at_100, averages),
	TABLE_CASE(total_truncates_to_microseconds, totals),
	{}
};

DEFINE_SUITE(decode, cases);
