// SPDX-License-Identifier: GPL-2.0
/* Triggers on cgroup files: whom they watch, who may set them, and how they end. */
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/stat.h>

#include "fixture.h"

#define NOBODY		65534

/* 10 ms of stall in the shortest window that every kernel allows each kind of user. */
#define FAST		"some 10000 500000"
#define SLOW		"some 10000 2000000"

/* The file that a poller waits on. */
static int watched;

static int open_pressure(const char *dir, const char *resource)
{
	return must(try_open(dir, pressure_file(dir, resource), O_RDWR));
}

/* Returns 0 or an errno. */
static int try_arm(int fd, const char *trigger)
{
	return write(fd, trigger, strlen(trigger) + 1) < 0 ? errno : 0;
}

static int arm(const char *dir, const char *resource, const char *trigger)
{
	int fd = open_pressure(dir, resource);

	errno = try_arm(fd, trigger);
	if (errno)
		die("cannot set '%s' on %s of %s: %m", trigger, resource, dir);
	return fd;
}

/* POLLPRI for an event; with POLLERR if there is no trigger, or no longer one. */
static int events(int fd, int ms)
{
	struct pollfd file = { .fd = fd, .events = POLLPRI };

	must(poll(&file, 1, ms));
	return file.revents;
}

/* An event must end the wait: poll() looks once more when its time is up. */
static bool fires(int fd)
{
	long long end = now_ms() + PATIENCE_MS;

	return events(fd, PATIENCE_MS) == POLLPRI && now_ms() < end;
}

static void expect_contention_fires(struct __test_metadata *_metadata, const char *dir)
{
	int fd = arm(dir, "cpu", FAST);

	start_contention(cg_a);
	EXPECT_TRUE(fires(fd));
}

TEST_F(psi, system_trigger_fires)
{
	expect_contention_fires(_metadata, SYSTEM);
}

TEST_F(psi, root_cgroup_trigger_fires)
{
	expect_contention_fires(_metadata, cg_root);
}

TEST_F(psi, cpu_trigger_fires_for_its_own_stall)
{
	int others[] = { arm(cg_b, "cpu", FAST), arm(cg_a, "io", FAST), arm(cg_a, "memory", FAST) };

	expect_contention_fires(_metadata, cg_a);
	sleep_ms(200);
	for (int i = 0; i < ARRAY_SIZE(others); i++)
		EXPECT_EQ(0, events(others[i], 0));
}

TEST_F(psi, memory_trigger_fires)
{
	if (LACKS_PENALTY())
		return;
	start_memory_stall(cg_a);
	EXPECT_TRUE(fires(arm(cg_a, "memory", "full 100000 500000")));
}

TEST_F(psi, io_trigger_fires)
{
	int fd = arm(cg_a, "io", "full 100000 500000");

	if (LACKS_SLOW_READS(cg_a))
		return;
	start_io_stall(cg_a);
	EXPECT_TRUE(fires(fd));
}

TEST_F(psi, file_takes_one_valid_trigger)
{
	int fd = open_pressure(cg_a, "cpu");

	EXPECT_EQ(EINVAL, try_arm(fd, "some 600000 500000"));
	EXPECT_EQ(POLLPRI | POLLERR, events(fd, 0));
	EXPECT_EQ(0, try_arm(fd, FAST));
	EXPECT_EQ(EBUSY, try_arm(fd, SLOW));
	EXPECT_EQ(0, events(fd, 0));
	EXPECT_EQ(0, try_arm(open_pressure(cg_a, "cpu"), FAST));
}

/* Open cpu.pressure as the unprivileged owner of a delegated cgroup would. */
static int try_open_unprivileged(void)
{
	int fd;

	must(fchown(open_pressure(cg_a, "cpu"), NOBODY, NOBODY));
	must(chmod(cg_parent, 0755));
	must(chmod(cg_a, 0755));
	must(seteuid(NOBODY));
	fd = try_open(cg_a, "cpu.pressure", O_RDWR);
	must(seteuid(0));
	return fd;
}

TEST_F(psi, unprivileged_trigger_fires)
{
	int fd = try_open_unprivileged();

	ASSERT_GE(fd, 0);
	/* The opener's privilege counts, not the writer's. */
	EXPECT_EQ(EINVAL, try_arm(fd, FAST));
	EXPECT_EQ(EINVAL, try_arm(fd, "some 10000 3000000"));
	ASSERT_EQ(0, try_arm(fd, SLOW));
	start_contention(cg_a);
	EXPECT_TRUE(fires(fd));
}

static int nr_monitors(void)
{
	int pid;

	return find_processes("psimon", &pid);
}

TEST_F(psi, close_ends_the_monitor)
{
	int fd = arm(cg_a, "cpu", FAST);
	int with_trigger = nr_monitors();

	close(fd);
	EXPECT_TRUE(eventually(nr_monitors() < with_trigger));
}

static void poll_for_error(void)
{
	if (!(events(watched, -1) & POLLERR))
		die("poll() returned without POLLERR");
}

static void epoll_for_error(void)
{
	struct epoll_event event = { .events = EPOLLPRI };
	int epoll = must(epoll_create1(0));

	must(epoll_ctl(epoll, EPOLL_CTL_ADD, watched, &event));
	must(epoll_wait(epoll, &event, 1, -1));
	if (!(event.events & EPOLLERR))
		die("epoll_wait() returned without EPOLLERR");
	/* This takes it off the wait queue, which must still be there. */
	close(epoll);
}

static void expect_pollers_woken(struct __test_metadata *_metadata, void (*revoke)(void))
{
	int by_poll, by_epoll;

	watched = arm(cg_a, "cpu", FAST);
	by_poll = start(cg_b, poll_for_error);
	by_epoll = start(cg_b, epoll_for_error);
	sleep_ms(READ_GAP_MS);
	ASSERT_TRUE(eventually(has_state(by_poll, 'S') && has_state(by_epoll, 'S')));
	revoke();
	EXPECT_TRUE(finish(by_poll));
	EXPECT_TRUE(finish(by_epoll));
	EXPECT_EQ(ENODEV, try_arm(watched, FAST));
}

static void remove_cgroup(void)
{
	must(rmdir(cg_a));
}

TEST_F(psi, rmdir_wakes_pollers)
{
	expect_pollers_woken(_metadata, remove_cgroup);
}

static void hide_files(void)
{
	write_text(cg_a, "cgroup.pressure", "0");
}

TEST_F(psi, hiding_wakes_pollers)
{
	expect_pollers_woken(_metadata, hide_files);
}

/* Hiding frees what an open file points to, and showing does not bring that back. */
TEST_F(psi, hidden_file_stays_dead_when_shown)
{
	int fd = arm(cg_a, "cpu", FAST);
	char byte;

	hide_files();
	write_text(cg_a, "cgroup.pressure", "1");
	ASSERT_EQ(-1, read(fd, &byte, 1));
	EXPECT_EQ(ENODEV, errno);
	EXPECT_EQ(POLLPRI | POLLERR, events(fd, 0));
	EXPECT_EQ(ENODEV, try_arm(fd, FAST));
	close(fd);
	expect_contention_fires(_metadata, cg_a);
}

static void arm_watched(void)
{
	int error = try_arm(watched, FAST);

	_exit(error == EBUSY ? 2 : !!error);
}

/* Each writer closes the file as it exits, while others are still writing. */
TEST_F(psi, racing_writers_set_one_trigger)
{
	int before = nr_monitors(), won, busy, status, i;

	for (int round = 0; round < 3; round++) {
		watched = open_pressure(cg_a, "cpu");
		write_text(cg_b, "cgroup.freeze", "1");
		for (i = 0; i < 4; i++)
			pin(start(cg_b, arm_watched), i);
		write_text(cg_b, "cgroup.freeze", "0");
		close(watched);
		for (won = 0, busy = 0; wait(&status) > 0;) {
			won += !status;
			busy += WEXITSTATUS(status) == 2;
		}
		EXPECT_EQ(1, won);
		EXPECT_EQ(3, busy);
	}
	EXPECT_TRUE(eventually(nr_monitors() <= before));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv, true);
}
