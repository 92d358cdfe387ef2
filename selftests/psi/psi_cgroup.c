// SPDX-License-Identifier: GPL-2.0
/* Which group a cgroup's pressure files show, and the switch cgroup.pressure. */
#include "fixture.h"

static const char * const resources[] = { "cpu", "io", "memory" };

TEST_F(psi, new_cgroup_reads_zero)
{
	const char *zeros = "some avg10=0.00 avg60=0.00 avg300=0.00 total=0\n"
			    "full avg10=0.00 avg60=0.00 avg300=0.00 total=0\n";

	for (int i = 0; i < ARRAY_SIZE(resources); i++)
		EXPECT_STREQ(zeros, read_text(cg_a, pressure_file(cg_a, resources[i])));
	EXPECT_STREQ("1\n", read_text(cg_a, "cgroup.pressure"));
	EXPECT_EQ(exists(SYSTEM, "irq"), exists(cg_a, "irq.pressure"));
}

TEST_F(psi, root_cgroup_shows_the_system)
{
	/* Inside a cgroup namespace, the top of the mount is a cgroup like any other. */
	if (LACKS(!exists(cg_root, "cgroup.type"), "the root cgroup"))
		return;
	start_contention(cg_a);
	EXPECT_GT(percent(cg_root, "cpu").some, 0);
	for (int i = 0; i < ARRAY_SIZE(resources); i++) {
		struct pressure before = totals(SYSTEM, resources[i]);
		struct pressure root = totals(cg_root, resources[i]);
		struct pressure after = totals(SYSTEM, resources[i]);

		EXPECT_LE(before.some, root.some);
		EXPECT_LE(root.some, after.some);
		EXPECT_LE(before.full, root.full);
		EXPECT_LE(root.full, after.full);
	}
}

TEST_F(psi, stall_reaches_ancestors_only)
{
	if (LACKS_PENALTY())
		return;
	start_memory_stall(cg_a);
	EXPECT_GE(percent(cg_parent, "memory").some, 50);
	EXPECT_GT(percent(SYSTEM, "memory").some, 0);
	EXPECT_EQ(0, totals(cg_b, "memory").some);
}

TEST_F(psi, stall_moves_with_a_sleeping_task)
{
	if (LACKS_PENALTY())
		return;
	/* Its memory stays behind, so only a limit on both keeps the task stalled. */
	move_to(cg_b, start_memory_stall(cg_a));
	write_text(cg_parent, "memory.swap.max", "0");
	write_text(cg_parent, "memory.high", "512K");
	EXPECT_GE(percent(cg_b, "memory").some, 50);
	EXPECT_EQ(0, percent(cg_a, "memory").some);
}

TEST_F(psi, switch_hides_and_shows_the_files)
{
	bool irq = exists(cg_a, "irq.pressure");

	for (int on = 0; on <= 1; on++) {
		write_text(cg_a, "cgroup.pressure", "%d", on);
		EXPECT_EQ(on, atoi(read_text(cg_a, "cgroup.pressure")));
		for (int i = 0; i < ARRAY_SIZE(resources); i++) {
			EXPECT_EQ(on, exists(cg_a, pressure_file(cg_a, resources[i])));
			EXPECT_TRUE(exists(cg_parent, pressure_file(cg_parent, resources[i])));
		}
		EXPECT_EQ(on && irq, exists(cg_a, "irq.pressure"));
	}
}

TEST_F(psi, switch_refuses_other_values)
{
	EXPECT_EQ(ERANGE, try_write(cg_a, "cgroup.pressure", "2"));
	EXPECT_EQ(ERANGE, try_write(cg_a, "cgroup.pressure", "-1"));
	EXPECT_EQ(EINVAL, try_write(cg_a, "cgroup.pressure", "off"));
	EXPECT_EQ(EINVAL, try_write(cg_a, "cgroup.pressure", "0 1"));
	EXPECT_STREQ("1\n", read_text(cg_a, "cgroup.pressure"));
}

TEST_F(psi, switch_stops_only_its_own_cgroup)
{
	long long begin;

	write_text(cg_parent, "cgroup.pressure", "0");
	start_contention(cg_a);
	EXPECT_GE(percent(cg_a, "cpu").some, 50);
	EXPECT_GT(percent(SYSTEM, "cpu").some, 0);

	begin = now_ms();
	write_text(cg_parent, "cgroup.pressure", "1");
	EXPECT_LE(totals(cg_parent, "cpu").some / 1000, now_ms() - begin + READ_GAP_MS);
}

/* The task sleeps throughout, so no event of the scheduler's sets the state again. */
TEST_F(psi, switch_resumes_a_stall_under_way)
{
	if (LACKS_PENALTY())
		return;
	write_text(cg_a, "cgroup.pressure", "0");
	start_memory_stall(cg_a);
	sleep_ms(READ_GAP_MS);
	write_text(cg_a, "cgroup.pressure", "1");
	EXPECT_GE(percent(cg_a, "memory").some, 50);

	write_text(cg_a, "cgroup.kill", "1");
	EXPECT_TRUE(all_subsides());
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv, true);
}
