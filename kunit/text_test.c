// SPDX-License-Identifier: GPL-2.0
#include "../module/core/names.h"
#include "fixture.h"

static const struct number {
	const char *name;
	u64 value;
	/* As unsigned, as signed, and as hundredths. */
	const char *text;
} numbers[] = {
	{ "zero", 0, " u=0 s=0 h=0.00" },
	{ "one digit", 9, " u=9 s=9 h=0.09" },
	{ "two digits", 10, " u=10 s=10 h=0.10" },
	{ "three digits", 100, " u=100 s=100 h=1.00" },
	{ "four digits", 7157, " u=7157 s=7157 h=71.57" },
	{ "2^32", 1ULL << 32, " u=4294967296 s=4294967296 h=42949672.96" },
	{ "2^63", 1ULL << 63,
	  " u=9223372036854775808 s=-9223372036854775808 h=92233720368547758.08" },
	{ "the largest", U64_MAX,
	  " u=18446744073709551615 s=-1 h=184467440737095516.15" },
};

DEFINE_TABLE(numbers);

static void numbers_are_decimal(struct kunit *test)
{
	struct psiscope_text *text = fixture_text(test);
	const struct number *row = test->param_value;

	psiscope_pair_u64(text, "u", row->value);
	psiscope_pair_s64(text, "s", row->value);
	psiscope_pair_hundredths(text, "h", row->value);
	KUNIT_EXPECT_STREQ(test, text->data, row->text);
	KUNIT_EXPECT_EQ(test, text->len, strlen(row->text));
}

/* With room to spare, and then with none, which takes another path. */
static void expect_as_printf(struct kunit *test, u64 value)
{
	char roomy[24] = "", tight[24] = "", printed[24];
	struct psiscope_text text = { roomy, sizeof(roomy) - 1 };
	size_t len = snprintf(printed, sizeof(printed), "%llu", value);

	psiscope_put_u64(&text, value);
	KUNIT_EXPECT_STREQ(test, &roomy[0], &printed[0]);
	KUNIT_EXPECT_EQ(test, text.len, len);

	text = (struct psiscope_text) { tight, len };
	psiscope_put_u64(&text, value);
	KUNIT_EXPECT_STREQ(test, &tight[0], &printed[0]);
	KUNIT_EXPECT_EQ(test, text.len, len);
}

/* Both halves of a group of eight digits take every value. */
static void every_four_digits_equal_printf(struct kunit *test)
{
	int value;

	for (value = 0; value < 10000; value++)
		expect_as_printf(test, value * 10000 + 9999 - value);
}

static void numbers_of_every_length_equal_printf(struct kunit *test)
{
	u64 power = 1;
	int i;

	for (i = 0; i < 20; i++, power *= 10) {
		expect_as_printf(test, power - 1);
		expect_as_printf(test, power);
		expect_as_printf(test, power + 1);
	}
	for (i = 0; i < 64; i++) {
		expect_as_printf(test, U64_MAX >> i);
		expect_as_printf(test, 1ULL << i);
	}
}

static const struct string {
	const char *name;
	const char *value;
	const char *text;
} strings[] = {
	{ "empty", "", " k=" },
	{ "plain", "kworker/0:1", " k=kworker/0:1" },
	{ "both ends of printable", "!~", " k=!~" },
	{ "a forged pair", "a b=1", " k=a\\040b\\0751" },
	{ "a forged line", "\nend\n", " k=\\012end\\012" },
	{ "a forged escape", "\\040", " k=\\134040" },
	{ "a terminal's escape", "\033[2J\177", " k=\\033[2J\\177" },
	{ "beyond ASCII", "\303\251\377", " k=\\303\\251\\377" },
};

DEFINE_TABLE(strings);

static void strings_stay_one_value(struct kunit *test)
{
	struct psiscope_text *text = fixture_text(test);
	const struct string *row = test->param_value;

	psiscope_pair_string(text, "k", row->value);
	KUNIT_EXPECT_STREQ(test, text->data, row->text);
}

static const struct set {
	const char *name;
	u32 bits;
	const char *text;
} sets[] = {
	{ "empty", 0, " k=none" },
	{ "one member", 2, " k=b" },
	{ "first and last", 5, " k=a,c" },
	{ "only a bit with no name", 8, " k=none" },
	{ "every bit", U32_MAX, " k=a,b,c" },
};

DEFINE_TABLE(sets);

static void sets_are_listed_by_name(struct kunit *test)
{
	static const char *const names[] = { "a", "b", "c", NULL };
	struct psiscope_text *text = fixture_text(test);
	const struct set *row = test->param_value;

	psiscope_pair_bits(text, "k", row->bits, names);
	KUNIT_EXPECT_STREQ(test, text->data, row->text);
}

static void row_has_the_chosen_states_under_their_names(struct kunit *test)
{
	static const u64 values[] = { 0, 1, 22, 333, 4444, 55555, 666666, U64_MAX };
	struct psiscope_text *text = fixture_text(test), *want = fixture_text(test);
	u32 which;
	int s;

	for (which = 0; which <= EVERY_STATE; which++) {
		text->len = 0;
		want->len = 0;
		for (s = 0; s < PSISCOPE_NR_STATES; s++) {
			if (which & BIT(s))
				psiscope_pair_u64(want, psiscope_state_names[s], values[s]);
		}
		psiscope_put_char(want, '\0');
		psiscope_pair_row(text, psiscope_state_keys, which, values);
		psiscope_put_char(text, '\0');
		KUNIT_ASSERT_STREQ(test, text->data, want->data);
	}
}

static void put_some_of_each(struct psiscope_text *text, const void *unused)
{
	static const u64 row[] = { 1, 2, 3 };

	psiscope_put(text, "key");
	psiscope_pair_s64(text, "a", -500);
	psiscope_pair_string(text, "b", "x y");
	psiscope_pair_hundredths(text, "c", 105);
	psiscope_pair_u64(text, "d", U64_MAX);
	psiscope_pair_row(text, psiscope_state_keys, 5, row);
	psiscope_put_char(text, '\n');
}

static void short_buffer_holds_the_beginning(struct kunit *test)
{
	fixture_expect_cuts(test, put_some_of_each, NULL,
			    "key a=-500 b=x\\040y c=1.05 d=18446744073709551615 io_some=1 mem_some=3\n");
}

static void no_buffer_gives_the_length(struct kunit *test)
{
	struct psiscope_text text = {};

	put_some_of_each(&text, NULL);
	KUNIT_EXPECT_EQ(test, text.len, 71);
}

static struct kunit_case cases[] = {
	TABLE_CASE(numbers_are_decimal, numbers),
	KUNIT_CASE(every_four_digits_equal_printf),
	KUNIT_CASE(numbers_of_every_length_equal_printf),
	TABLE_CASE(strings_stay_one_value, strings),
	TABLE_CASE(sets_are_listed_by_name, sets),
	KUNIT_CASE(row_has_the_chosen_states_under_their_names),
	KUNIT_CASE(short_buffer_holds_the_beginning),
	KUNIT_CASE(no_buffer_gives_the_length),
	{}
};

DEFINE_SUITE(text, cases);
