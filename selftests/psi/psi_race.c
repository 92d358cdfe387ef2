// SPDX-License-Identifier: GPL-2.0
/*
 * Triggers set, polled and closed while their files go away. What goes wrong here
 * is the use of freed memory, so these cases say most on a kernel with KASAN.
 */
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "fixture.h"

#define RACE_MS		5000

static const char trigger[] = "some 1000 500000";

static void use_triggers(void)
{
	for (;;) {
		struct pollfd file = { try_open(cg_a, "cpu.pressure", O_RDWR), POLLPRI };

		if (file.fd < 0)
			continue;
		if (write(file.fd, trigger, sizeof(trigger)) < 0 && errno != ENODEV)
			die("a trigger is refused: %m");
		must(poll(&file, 1, 1));
		close(file.fd);
	}
}

static void race(struct __test_metadata *_metadata, void (*revoke_and_restore)(void))
{
	int pid, monitors = find_processes("psimon", &pid);
	long long end = now_ms() + RACE_MS;

	if (LACKS(getenv("PSI_TEST_UNSAFE"), "PSI_TEST_UNSAFE=1, as it can corrupt the kernel"))
		return;
	for (int i = 0; i < 4; i++)
		pin(start(cg_b, use_triggers), i);
	for (int round = 0; now_ms() < end; round++) {
		revoke_and_restore();
		usleep(round % 16 * 250);
	}
	EXPECT_EQ(0, waitpid(-1, NULL, WNOHANG));

	write_text(cg_b, "cgroup.kill", "1");
	EXPECT_TRUE(eventually(find_processes("psimon", &pid) <= monitors));
}

static void remove_and_create(void)
{
	must(rmdir(cg_a));
	must(mkdir(cg_a, 0755));
}

TEST_F(psi, triggers_race_with_rmdir)
{
	race(_metadata, remove_and_create);
}

static void hide_and_show(void)
{
	write_text(cg_a, "cgroup.pressure", "0");
	write_text(cg_a, "cgroup.pressure", "1");
}

TEST_F(psi, triggers_race_with_hiding)
{
	race(_metadata, hide_and_show);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv, true);
}
