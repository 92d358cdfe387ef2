/* SPDX-License-Identifier: GPL-2.0 */
/* The fixture of every case: a fresh sandbox, and a kernel that does not complain. */
#ifndef PSI_FIXTURE_H
#define PSI_FIXTURE_H

#include "kselftest_harness.h"

#include "loads.h"
#include "pressure.h"
#include "sandbox.h"
#include "util.h"

/* A case that the harness kills cannot clean up, so let its own waits end first. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	300

static inline bool lacks(struct __test_metadata *_metadata, bool has, const char *what)
{
	if (!has)
		SKIP(return true, "needs %s", what);
	return false;
}

static inline bool lacks_controller(struct __test_metadata *_metadata, const char *name)
{
	if (!use_controller(name))
		SKIP(return true, "needs the %s controller", name);
	return false;
}

/* When one of these is true, it has marked the case as skipped. */
#define LACKS(condition, what)	lacks(_metadata, condition, what)
#define LACKS_CONTROLLER(name)	lacks_controller(_metadata, name)
#define LACKS_DISK()		LACKS(have_disk(), "PSI_TEST_DIR on a block device")
/* On 32-bit 6.1 the penalty does not stop a task far over memory.high, and io.max hits a BUG. */
#define LACKS_64_BITS()		LACKS(sizeof(long) == 8, "a 64-bit kernel")
#define LACKS_PENALTY()		(LACKS_64_BITS() || LACKS_CONTROLLER("memory"))
#define LACKS_SLOW_READS(cgroup) \
	(LACKS_64_BITS() || LACKS_DISK() || LACKS_CONTROLLER("io") || \
	 LACKS(limit_reads(cgroup, "2"), "io.max"))

FIXTURE(psi) {
	int log;
};

FIXTURE_SETUP(psi)
{
	self->log = open_kernel_log(false);
	sandbox_create();
}

FIXTURE_TEARDOWN(psi)
{
	sandbox_destroy();
	EXPECT_EQ(0, complaints(self->log));
}

static inline int run_cases(int argc, char **argv, bool needs_psi)
{
	if (geteuid())
		ksft_exit_skip("needs root\n");
	if (!find_cgroup_root())
		ksft_exit_skip("needs cgroup v2\n");
	if (needs_psi && !exists(cg_root, "cgroup.pressure"))
		ksft_exit_skip("needs PSI, enabled for cgroups\n");
	return test_harness_run(argc, argv);
}

#endif
