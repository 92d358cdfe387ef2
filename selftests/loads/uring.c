// SPDX-License-Identifier: GPL-2.0
/* I/O pressure without I/O: io_uring counts any wait for a request as iowait. */
#include <err.h>
#include <errno.h>
#include <linux/io_uring.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "file.h"
#include "load.h"

#define CONFIRM_TRIES	1000
#define CONFIRM_STEP_US	5000

static void *map_ring(int ring, size_t size, off_t offset)
{
	void *map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring, offset);

	if (map == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map the ring");
	return map;
}

static void wait_for_pipe(const struct load_options *options)
{
	struct io_uring_params params = {};
	struct io_uring_sqe *request;
	int ring, ends[2];
	uint32_t *queue;
	char byte;

	ring = syscall(SYS_io_uring_setup, 1, &params);
	if (ring < 0)
		err(errno == ENOMEM ? EXIT_FAILURE : EXIT_UNSUPPORTED, "io_uring is not available");
	if (pipe(ends))
		err(EXIT_FAILURE, "pipe");

	queue = map_ring(ring, params.sq_off.array + sizeof(*queue), IORING_OFF_SQ_RING);
	request = map_ring(ring, sizeof(*request), IORING_OFF_SQES);
	*request = (struct io_uring_sqe){
		.opcode = IORING_OP_READ,
		.fd = ends[0],
		.addr = (uintptr_t)&byte,
		.len = 1,
	};
	queue[params.sq_off.array / sizeof(*queue)] = 0;
	queue[params.sq_off.tail / sizeof(*queue)] = 1;
	if (syscall(SYS_io_uring_enter, ring, 1, 0, 0, NULL, 0) != 1)
		err(EXIT_FAILURE, "cannot submit a read");

	load_ready();
	while (syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS, NULL, 0) < 0)
		if (errno != EINTR)
			err(EXIT_FAILURE, "cannot wait for the read");
	errx(EXIT_FAILURE, "the read of an empty pipe completed");
}

static bool is_asleep(pid_t pid)
{
	char name[32], stat[1024];

	snprintf(name, sizeof(name), "%d/stat", pid);
	return file_read("/proc", name, stat, sizeof(stat)) && strstr(stat, ") S ");
}

static int tasks_in_iowait(void)
{
	static char stat[MIB];
	const char *line;

	if (!file_read("/proc", "stat", stat, sizeof(stat)))
		err(EXIT_FAILURE, "/proc/stat");
	line = strstr(stat, "procs_blocked ");
	return line ? atoi(strchr(line, ' ')) : 0;
}

/* A worker cannot itself say that it has gone to sleep. */
static void confirm_iowait(const pid_t *workers, int count)
{
	int asleep = 0;

	for (int try = 0; try < CONFIRM_TRIES; try++) {
		while (asleep < count && is_asleep(workers[asleep]))
			asleep++;
		if (asleep == count && tasks_in_iowait() >= count)
			return;
		usleep(CONFIRM_STEP_US);
	}
	if (asleep < count)
		errx(EXIT_FAILURE, "worker %d did not go to sleep", workers[asleep]);
	errx(EXIT_UNSUPPORTED, "this kernel does not count a wait in io_uring as iowait");
}

const struct load load_uring = {
	.name = "uring",
	.work = wait_for_pipe,
	.confirm = confirm_iowait,
};
