// SPDX-License-Identifier: GPL-2.0
/* What the kernel's command line switches off. Each case needs a boot of its own. */
#include <ctype.h>
#include <glob.h>
#include <limits.h>

#include "fixture.h"

static bool booted_with(const char *option)
{
	const char *line = read_text("/proc", "cmdline"), *at;

	for (at = line; (at = strstr(at, option)); at++)
		if ((at == line || at[-1] == ' ') && isspace(at[strlen(option)]))
			return true;
	return false;
}

static bool has_pressure_files(const char *cgroup)
{
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/*.pressure", cgroup);
	return glob(pattern, 0, NULL, &found) != GLOB_NOMATCH;
}

/* Tasks must still move between cgroups, though these have no groups to count them in. */
static void expect_plain_cgroups(struct __test_metadata *_metadata)
{
	int pid = start(cg_a, spin);

	EXPECT_FALSE(has_pressure_files(cg_root));
	EXPECT_FALSE(has_pressure_files(cg_a));
	move_to(cg_b, pid);
	EXPECT_EQ(pid, atoi(read_text(cg_b, "cgroup.procs")));
}

TEST_F(psi, psi_off_leaves_no_files)
{
	if (LACKS(booted_with("psi=0"), "a boot with psi=0"))
		return;
	EXPECT_FALSE(exists("/proc", "pressure"));
	expect_plain_cgroups(_metadata);
}

TEST_F(psi, cgroup_disable_leaves_the_system)
{
	if (LACKS(booted_with("cgroup_disable=pressure"), "a boot with cgroup_disable=pressure"))
		return;
	expect_plain_cgroups(_metadata);
	start_contention(cg_a);
	EXPECT_GT(percent(SYSTEM, "cpu").some, 0);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv, false);
}
