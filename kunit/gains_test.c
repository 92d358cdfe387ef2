// SPDX-License-Identifier: GPL-2.0
/* What a reader of stalls.bin counts when old time moves between an account's lines. */
#include "../module/core/gains.h"
#include "fixture.h"
#include "rng.h"

#define MAX_LINES	(PSISCOPE_CHANGES_LEDGER_LINES + PSISCOPE_NR_WAITS)

/**
 * struct scene - an account and its reader
 * @ledger: the account
 * @under_way: its stall under way, if that has a count
 * @texts: room for two listings, used in turn
 * @listed: the account in the latest listing
 * @counted: for psiscope_find_gains()
 * @gains: those of @listed
 */
struct scene {
	struct psiscope_ledger ledger;
	struct psiscope_tally under_way;
	struct psiscope_text *texts[2];
	struct psiscope_listed listed;
	u64 counted[PSISCOPE_NR_LINE_KINDS];
	u64 gains[MAX_LINES];
};

static struct scene *new_scene(struct kunit *test)
{
	struct scene *scene = fixture_alloc(test, sizeof(*scene));

	scene->texts[0] = fixture_text(test);
	scene->texts[1] = fixture_text(test);
	return scene;
}

static void take_listing(struct scene *scene)
{
	struct psiscope_listed before = scene->listed;
	struct psiscope_text *text = scene->texts[0];

	swap(scene->texts[0], scene->texts[1]);
	text->len = 0;
	psiscope_put_ledger_lines(text, &scene->ledger);
	psiscope_put_tally_line(text, &scene->under_way);
	scene->listed.lines = (void *)text->data;
	scene->listed.nr = text->len / sizeof(*scene->listed.lines);
	psiscope_sum_equal_lines(&scene->listed);
	psiscope_find_gains(&scene->listed, &before, scene->counted, scene->gains);
}

/* The gain of the lines of @kind with @name, or with any name if that is NULL. */
static u64 gain(const struct scene *scene, u32 kind, const char *name)
{
	u64 sum = 0;
	size_t i;

	for (i = 0; i < scene->listed.nr; i++) {
		const struct psiscope_changes_line *line = &scene->listed.lines[i];

		if (le32_to_cpu(line->kind) == kind && (!name || !strcmp(line->name, name)))
			sum += scene->gains[i];
	}
	return sum;
}

static struct psiscope_tally tally(enum psiscope_wait wait, const char *site, u64 ns)
{
	return (struct psiscope_tally) { ns, ns, 1, site, wait };
}

static void stall(struct scene *scene, enum psiscope_wait wait, const char *site, u64 ns)
{
	struct psiscope_tally ended = tally(wait, site, ns);

	psiscope_ledger_add(&scene->ledger, &ended);
}

static void wait_behind(struct scene *scene, u32 tid, char name, u64 ns)
{
	stall(scene, PSISCOPE_WAIT_CPU, NULL, ns);
	psiscope_ledger_blame(&scene->ledger, &(struct psiscope_who) { 9, tid, { name } }, ns, 0);
}

/* Holders 1 to 8, named 'a' to 'h', with 100 to 800 ns, which the reader has seen. */
static struct scene *scene_with_all_holders(struct kunit *test)
{
	struct scene *scene = new_scene(test);
	int i;

	for (i = 1; i <= PSISCOPE_LEDGER_HOLDERS; i++)
		wait_behind(scene, i, 'a' + i - 1, 100 * i);
	take_listing(scene);
	return scene;
}

static void a_stall_that_learns_its_site_gains_only_its_rest(struct kunit *test)
{
	struct scene *scene = new_scene(test);

	scene->under_way = tally(PSISCOPE_WAIT_MEM, NULL, 5000);
	take_listing(scene);
	scene->under_way.count = 0;
	stall(scene, PSISCOPE_WAIT_MEM, "late", 5030);
	stall(scene, PSISCOPE_WAIT_MEM, "other", 200);
	take_listing(scene);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_WAIT_MEM, "late"), 30);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_WAIT_MEM, "other"), 200);
}

static void time_that_was_shown_too_early_is_not_counted_again(struct kunit *test)
{
	struct scene *scene = new_scene(test);

	scene->under_way = tally(PSISCOPE_WAIT_IO, "a", 100);
	take_listing(scene);
	scene->under_way.count = 0;
	stall(scene, PSISCOPE_WAIT_IO, "a", 97);
	take_listing(scene);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_WAIT_IO, NULL), 0);
	stall(scene, PSISCOPE_WAIT_IO, "a", 10);
	take_listing(scene);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_WAIT_IO, NULL), 7);
}

static void a_dropped_holder_gives_only_its_new_time_to_others(struct kunit *test)
{
	struct scene *scene = scene_with_all_holders(test);

	wait_behind(scene, 1, 'a', 7);
	wait_behind(scene, 50, 'z', 900);
	take_listing(scene);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_BEHIND, "others"), 7);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_BEHIND, "z"), 900);
}

static void a_holder_that_comes_back_gains_its_new_time(struct kunit *test)
{
	struct scene *scene = scene_with_all_holders(test);

	wait_behind(scene, 50, 'z', 3);
	wait_behind(scene, 1, 'a', 40);
	take_listing(scene);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_BEHIND, "a"), 40);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_BEHIND, "others"), 3);
}

static void a_crowd_does_not_gain_the_old_time_of_its_members(struct kunit *test)
{
	struct scene *scene = scene_with_all_holders(test);

	wait_behind(scene, 50, 'a', 5);
	wait_behind(scene, 8, 'h', 900);
	take_listing(scene);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_BEHIND, "a"), 5);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_BEHIND, "h"), 900);
}

/* The old time of 'a' and 'b' joins "others", and must not be taken off the largest gain. */
static void old_time_stays_within_its_cgroup(struct kunit *test)
{
	struct scene *scene = scene_with_all_holders(test);

	stall(scene, PSISCOPE_WAIT_CPU, NULL, 5000);
	psiscope_ledger_blame(&scene->ledger, &(struct psiscope_who) { 4, 70, "new" }, 5000, 0);
	take_listing(scene);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_BEHIND, "new"), 5000);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_BEHIND, "others"), 0);
}

static void a_renamed_holder_gains_only_its_new_time(struct kunit *test)
{
	struct scene *scene = scene_with_all_holders(test);

	wait_behind(scene, 1, 'z', 5);
	wait_behind(scene, 8, 'h', 900);
	take_listing(scene);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_BEHIND, "z"), 5);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_BEHIND, "h"), 900);
}

static void holders_gain_no_more_than_the_wait(struct kunit *test)
{
	struct scene *scene = scene_with_all_holders(test);

	wait_behind(scene, 2, 'b', 10);
	scene->ledger.holders[1].ns += 4;
	take_listing(scene);
	KUNIT_EXPECT_EQ(test, gain(scene, PSISCOPE_BEHIND, NULL), 10);
}

/* There are more holders and sites than a ledger has room for. */
static void each_kind_gains_exactly_what_was_added(struct kunit *test)
{
	static const char *const sites[] = { "a", "b", "c", "d", "e", NULL };
	struct scene *scene = new_scene(test);
	struct rng rng;
	int round, i;
	u32 kind;

	rng_init(&rng, 0);
	for (round = 0; round < 2000; round++) {
		u64 added[PSISCOPE_NR_LINE_KINDS] = {};

		for (i = rng_upto(&rng, 12); i > 0; i--) {
			u32 ns = 1 + rng_upto(&rng, 1000), tid = 1 + rng_upto(&rng, 20);

			kind = rng_upto(&rng, PSISCOPE_NR_WAITS - 1);
			added[kind] += ns;
			if (kind == PSISCOPE_WAIT_CPU)
				wait_behind(scene, tid, 'a' + tid % 5, ns);
			else
				stall(scene, kind, sites[tid % ARRAY_SIZE(sites)], ns);
		}
		added[PSISCOPE_BEHIND] = added[PSISCOPE_WAIT_CPU];
		take_listing(scene);
		for (kind = 0; kind < PSISCOPE_NR_LINE_KINDS; kind++)
			KUNIT_ASSERT_EQ(test, gain(scene, kind, NULL), added[kind]);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_stall_that_learns_its_site_gains_only_its_rest),
	KUNIT_CASE(time_that_was_shown_too_early_is_not_counted_again),
	KUNIT_CASE(a_dropped_holder_gives_only_its_new_time_to_others),
	KUNIT_CASE(a_holder_that_comes_back_gains_its_new_time),
	KUNIT_CASE(a_crowd_does_not_gain_the_old_time_of_its_members),
	KUNIT_CASE(old_time_stays_within_its_cgroup),
	KUNIT_CASE(a_renamed_holder_gains_only_its_new_time),
	KUNIT_CASE(holders_gain_no_more_than_the_wait),
	KUNIT_CASE(each_kind_gains_exactly_what_was_added),
	{}
};

DEFINE_SUITE(gains, cases);
