// SPDX-License-Identifier: GPL-2.0
/* What the watcher relies on, short of the probe itself: its function, and its group. */
#include <linux/kallsyms.h>

#include "../module/kernel/held_group.h"
#include "../module/kernel/symbols.h"
#include "kernel_compare.h"

static void copies_are_found_in_the_running_kernel(struct kunit *test)
{
	struct psiscope_copies copies;
	char *text = fixture_alloc(test, KSYM_SYMBOL_LEN);

	psiscope_find_copies(&copies, "psi_show");
	sprint_symbol(text, psiscope_copies_itself(&copies));
	KUNIT_EXPECT_TRUE_MSG(test, strstarts(text, "psi_show+0x0/"), "%s", text);

	psiscope_find_copies(&copies, "psi_sho");
	KUNIT_EXPECT_EQ(test, copies.count, 0);
}

static void lock_names_the_aggregator(struct kunit *test)
{
	struct comparison *cmp = test->priv;
	enum psiscope_aggregator found;
	struct psi_group *group;
	int a;

	for (a = 0; a < NR_PSI_AGGREGATORS; a++) {
		mutex_lock(psiscope_lock_of(cmp->group, a));
		group = psiscope_held_group((unsigned long)cmp->group, &found);
		mutex_unlock(psiscope_lock_of(cmp->group, a));
		KUNIT_EXPECT_PTR_EQ(test, group, cmp->group);
		KUNIT_EXPECT_EQ(test, (int)found, a);
	}
}

static void group_without_exactly_one_lock_is_not_believed(struct kunit *test)
{
	struct psi_group *group = ((struct comparison *)test->priv)->group;
	enum psiscope_aggregator found;

	KUNIT_EXPECT_NULL(test, psiscope_held_group((unsigned long)group, &found));
	mutex_lock(&group->avgs_lock);
	mutex_lock(&group->rtpoll_trigger_lock);
	KUNIT_EXPECT_NULL(test, psiscope_held_group((unsigned long)group, &found));
	mutex_unlock(&group->rtpoll_trigger_lock);
	mutex_unlock(&group->avgs_lock);
}

/* What a clone may have in that register: an aggregator, NULL, or some other pointer. */
static void other_argument_is_not_taken_for_a_group(struct kunit *test)
{
	struct psi_group *lookalike = fixture_alloc(test, sizeof(*lookalike));
	const unsigned long hints[] = { (unsigned long)lookalike, 0, PSI_POLL, PAGE_SIZE };
	/* UML, which has no watcher, panics if a kernel thread faults at all. */
	int nr_hints = IS_ENABLED(CONFIG_UML) ? 1 : ARRAY_SIZE(hints);
	enum psiscope_aggregator found;
	int i;

	mutex_init(&lookalike->avgs_lock);
	mutex_lock(&lookalike->avgs_lock);
	for (i = 0; i < nr_hints; i++)
		KUNIT_EXPECT_NULL_MSG(test, psiscope_held_group(hints[i], &found), "hint %d", i);
	mutex_unlock(&lookalike->avgs_lock);
}

static void psi_system_needs_no_argument(struct kunit *test)
{
	struct psi_group *system = psiscope_kernel.system, *group;
	void *other = fixture_alloc(test, sizeof(*group));
	enum psiscope_aggregator found;

	mutex_lock(&system->avgs_lock);
	group = psiscope_held_group((unsigned long)other, &found);
	mutex_unlock(&system->avgs_lock);
	KUNIT_EXPECT_PTR_EQ(test, group, system);
	KUNIT_EXPECT_EQ(test, (int)found, PSI_AVGS);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(copies_are_found_in_the_running_kernel),
	KUNIT_CASE(lock_names_the_aggregator),
	KUNIT_CASE(group_without_exactly_one_lock_is_not_believed),
	KUNIT_CASE(other_argument_is_not_taken_for_a_group),
	KUNIT_CASE(psi_system_needs_no_argument),
	{}
};

DEFINE_KERNEL_SUITE(probe, cases);
