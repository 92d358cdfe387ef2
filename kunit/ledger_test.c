// SPDX-License-Identifier: GPL-2.0
/* One task's stalls: what is summed, and what makes room when there is none. */
#include "../module/core/ledger.h"
#include "fixture.h"

static const char *const sites[] = { "a", "b", "c", "d", "e", "f", "g", "h" };
static_assert(ARRAY_SIZE(sites) == PSISCOPE_LEDGER_SITES + 1);

static struct psiscope_ledger *new_ledger(struct kunit *test)
{
	struct psiscope_ledger *ledger = kunit_kzalloc(test, sizeof(*ledger), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, ledger);
	ledger->who = (struct psiscope_who) { .cgroup = 42, .tid = 7, .comm = "a b" };
	ledger->tgid = 6;
	return ledger;
}

static u64 stall(struct psiscope_ledger *ledger, enum psiscope_wait wait, const char *site, u64 ns)
{
	return psiscope_ledger_add(ledger, &(struct psiscope_tally) { ns, ns, 1, site, wait });
}

static void blame(struct psiscope_ledger *ledger, u32 tid, char name, u64 ns, u64 now)
{
	psiscope_ledger_blame(ledger, &(struct psiscope_who) { 9, tid, { name } }, ns, now);
}

/* Holders 1 to 8, named 'a' to 'h', with 10 to 80 ns. */
static struct psiscope_ledger *full_ledger(struct kunit *test)
{
	struct psiscope_ledger *ledger = new_ledger(test);
	int i;

	for (i = 1; i <= PSISCOPE_LEDGER_HOLDERS; i++)
		blame(ledger, i, 'a' + i - 1, 10 * i, 0);
	return ledger;
}

static const char *lines(struct kunit *test, const struct psiscope_ledger *ledger)
{
	struct psiscope_text *text = fixture_text(test);

	psiscope_format_ledger(text, ledger);
	return text->data;
}

#define EXPECT_LINE(test, ledger, line)	KUNIT_EXPECT_NOT_NULL(test, strstr(lines(test, ledger), line))

static void each_state_and_site_has_a_line(struct kunit *test)
{
	struct psiscope_ledger *ledger = new_ledger(test);

	stall(ledger, PSISCOPE_WAIT_CPU, NULL, 30);
	stall(ledger, PSISCOPE_WAIT_MEM, sites[0], 5);
	stall(ledger, PSISCOPE_WAIT_IO, sites[0], 2);
	stall(ledger, PSISCOPE_WAIT_CPU, NULL, 12);
	stall(ledger, PSISCOPE_WAIT_MEM, NULL, 1);
	stall(ledger, PSISCOPE_WAIT_MEM, sites[0], 9);
	blame(ledger, 3, 'x', 25, 0);
	blame(ledger, 3, '=', 15, 0);
	KUNIT_EXPECT_STREQ(test, lines(test, ledger),
			   "stall tid=7 tgid=6 cgroup=42 state=cpu ns=42 count=2 max_ns=30 comm=a\\040b\n"
			   "behind tid=7 holder=3 holder_cgroup=9 ns=40 holder_comm=\\075\n"
			   "stall tid=7 tgid=6 cgroup=42 state=mem ns=14 count=2 max_ns=9 site=a comm=a\\040b\n"
			   "stall tid=7 tgid=6 cgroup=42 state=mem ns=1 count=1 max_ns=1 site=unknown comm=a\\040b\n"
			   "stall tid=7 tgid=6 cgroup=42 state=io ns=2 count=1 max_ns=2 site=a comm=a\\040b\n");
}

static void the_oldest_site_makes_room_and_is_counted(struct kunit *test)
{
	struct psiscope_ledger *ledger = new_ledger(test);
	int i;

	for (i = 0; i < 3 * PSISCOPE_LEDGER_SITES; i++)
		KUNIT_EXPECT_EQ(test, 0, stall(ledger, PSISCOPE_WAIT_IO,
					       sites[i % PSISCOPE_LEDGER_SITES], 1));
	KUNIT_EXPECT_EQ(test, 0, stall(ledger, PSISCOPE_WAIT_IO, sites[0], 1));
	KUNIT_EXPECT_EQ(test, 3, stall(ledger, PSISCOPE_WAIT_IO, sites[PSISCOPE_LEDGER_SITES], 1));
	KUNIT_EXPECT_EQ(test, psiscope_ledger_count(ledger), 3 * PSISCOPE_LEDGER_SITES + 2 - 3);
	KUNIT_EXPECT_NULL(test, strstr(lines(test, ledger), "site=b"));
	KUNIT_EXPECT_EQ(test, ledger->dropped_ns[PSISCOPE_WAIT_IO], 3);
}

static void a_full_ledger_fits_only_its_own_sites(struct kunit *test)
{
	struct psiscope_tally known = { 1, 1, 1, sites[0], PSISCOPE_WAIT_IO };
	struct psiscope_tally other_wait = { 1, 1, 1, sites[0], PSISCOPE_WAIT_MEM };
	struct psiscope_tally other_site = { 1, 1, 1, sites[PSISCOPE_LEDGER_SITES], PSISCOPE_WAIT_IO };
	struct psiscope_ledger *ledger = new_ledger(test);
	int i;

	for (i = 0; i < PSISCOPE_LEDGER_SITES; i++) {
		KUNIT_EXPECT_TRUE(test, psiscope_ledger_fits(ledger, &other_site));
		stall(ledger, PSISCOPE_WAIT_IO, sites[i], 1);
	}
	KUNIT_EXPECT_TRUE(test, psiscope_ledger_fits(ledger, &known));
	KUNIT_EXPECT_FALSE(test, psiscope_ledger_fits(ledger, &other_wait));
	KUNIT_EXPECT_FALSE(test, psiscope_ledger_fits(ledger, &other_site));
}

static void ledgers_can_merge_if_their_sites_fit_in_one(struct kunit *test)
{
	struct psiscope_ledger *sum = new_ledger(test), *other = new_ledger(test);
	int i;

	/* Sites 0 to 4, and 2 to 6. */
	for (i = 0; i < 5; i++) {
		stall(sum, PSISCOPE_WAIT_IO, sites[i], 1);
		stall(other, PSISCOPE_WAIT_IO, sites[i + 2], 1);
	}
	KUNIT_EXPECT_TRUE(test, psiscope_ledger_can_merge(sum, other));
	stall(other, PSISCOPE_WAIT_IO, sites[7], 1);
	KUNIT_EXPECT_FALSE(test, psiscope_ledger_can_merge(sum, other));
}

static void the_least_holder_loses_its_name_but_not_its_time(struct kunit *test)
{
	struct psiscope_ledger *ledger = full_ledger(test);

	blame(ledger, 1, 'a', 100, 0);
	blame(ledger, 50, 'z', 3, 0);
	EXPECT_LINE(test, ledger, "holder=50 holder_cgroup=9 ns=3 holder_comm=z\n");
	EXPECT_LINE(test, ledger, "holder=0 holder_cgroup=9 ns=50 holder_comm=others\n");
	KUNIT_EXPECT_EQ(test, ledger->unnamed_ns, 0);
}

static void a_stale_holder_goes_before_a_small_one(struct kunit *test)
{
	struct psiscope_ledger *ledger = full_ledger(test);
	int i;

	for (i = 1; i < PSISCOPE_LEDGER_HOLDERS; i++)
		blame(ledger, i, 'a' + i - 1, 1, 11 * NSEC_PER_SEC);
	blame(ledger, 50, 'z', 3, 11 * NSEC_PER_SEC);
	EXPECT_LINE(test, ledger, "holder=0 holder_cgroup=0 ns=80 holder_comm=others\n");
}

static void a_crowd_of_one_name_shares_a_place(struct kunit *test)
{
	struct psiscope_ledger *ledger = full_ledger(test);
	int tid;

	for (tid = 100; tid < 200; tid++)
		blame(ledger, tid, 'c', 2, 0);
	/* The latest has a place of its own, for which the two least holders share one. */
	EXPECT_LINE(test, ledger, "holder=0 holder_cgroup=9 ns=228 holder_comm=c\n");
	EXPECT_LINE(test, ledger, "holder=199 holder_cgroup=9 ns=2 holder_comm=c\n");
	EXPECT_LINE(test, ledger, "holder=0 holder_cgroup=9 ns=30 holder_comm=others\n");
}

static u64 time_of_cgroup(const struct psiscope_ledger *ledger, u64 cgroup)
{
	u64 ns = 0;
	int i;

	for (i = 0; i < PSISCOPE_LEDGER_HOLDERS; i++) {
		if (ledger->holders[i].who.cgroup == cgroup)
			ns += ledger->holders[i].ns;
	}
	return ns;
}

/* Forty tasks with twenty names take turns. The time of each turn is its cgroup's id. */
static void no_cgroup_is_dropped_while_there_is_a_place_for_each(struct kunit *test)
{
	struct psiscope_ledger *ledger = new_ledger(test);
	int turn, cgroup;

	for (turn = 0; turn < 400; turn++) {
		struct psiscope_who who = { 1 + turn % 8, 1 + turn % 40, { 'a' + turn % 20 } };

		psiscope_ledger_blame(ledger, &who, who.cgroup, 0);
	}
	for (cgroup = 1; cgroup <= 8; cgroup++)
		KUNIT_EXPECT_EQ(test, time_of_cgroup(ledger, cgroup), 50 * cgroup);
}

static void a_small_cgroup_outlasts_the_names_in_a_large_one(struct kunit *test)
{
	struct psiscope_ledger *ledger = new_ledger(test);
	int tid;

	psiscope_ledger_blame(ledger, &(struct psiscope_who) { 5, 99, "small" }, 1, 0);
	for (tid = 1; tid <= 24; tid++)
		blame(ledger, tid, 'a' + tid, 100, 0);
	EXPECT_LINE(test, ledger, "holder=99 holder_cgroup=5 ns=1 holder_comm=small\n");
	KUNIT_EXPECT_EQ(test, time_of_cgroup(ledger, 9), 2400);
}

static void a_ninth_cgroup_takes_the_place_of_the_least(struct kunit *test)
{
	struct psiscope_ledger *ledger = new_ledger(test);
	int i;

	for (i = 1; i <= PSISCOPE_LEDGER_HOLDERS + 1; i++)
		psiscope_ledger_blame(ledger, &(struct psiscope_who) { i, i, "a" }, 10 * i, 0);
	EXPECT_LINE(test, ledger, "holder=9 holder_cgroup=9 ns=90 holder_comm=a\n");
	EXPECT_LINE(test, ledger, "holder=0 holder_cgroup=0 ns=10 holder_comm=others\n");
}

static void merging_adds_all_but_the_longest(struct kunit *test)
{
	struct psiscope_ledger *sum = full_ledger(test), *other = new_ledger(test);

	stall(sum, PSISCOPE_WAIT_CPU, NULL, 400);
	stall(sum, PSISCOPE_WAIT_IO, sites[0], 4);
	stall(other, PSISCOPE_WAIT_CPU, NULL, 70);
	stall(other, PSISCOPE_WAIT_IO, sites[0], 6);
	blame(other, 2, 'b', 5, 0);
	other->unnamed_ns = 11;
	KUNIT_EXPECT_EQ(test, psiscope_ledger_merge(sum, other), 0);
	EXPECT_LINE(test, sum, "state=cpu ns=470 count=2 max_ns=400 ");
	EXPECT_LINE(test, sum, "state=io ns=10 count=2 max_ns=6 site=a ");
	EXPECT_LINE(test, sum, "holder=2 holder_cgroup=9 ns=25 ");
	EXPECT_LINE(test, sum, "holder=0 holder_cgroup=0 ns=11 ");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_state_and_site_has_a_line),
	KUNIT_CASE(the_oldest_site_makes_room_and_is_counted),
	KUNIT_CASE(a_full_ledger_fits_only_its_own_sites),
	KUNIT_CASE(ledgers_can_merge_if_their_sites_fit_in_one),
	KUNIT_CASE(the_least_holder_loses_its_name_but_not_its_time),
	KUNIT_CASE(a_stale_holder_goes_before_a_small_one),
	KUNIT_CASE(a_crowd_of_one_name_shares_a_place),
	KUNIT_CASE(no_cgroup_is_dropped_while_there_is_a_place_for_each),
	KUNIT_CASE(a_small_cgroup_outlasts_the_names_in_a_large_one),
	KUNIT_CASE(a_ninth_cgroup_takes_the_place_of_the_least),
	KUNIT_CASE(merging_adds_all_but_the_longest),
	{}
};

DEFINE_SUITE(ledger, cases);
