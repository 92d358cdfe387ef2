// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loads.h"
#include "sandbox.h"
#include "util.h"

void spin(void)
{
	for (;;)
		;
}

void doze(void)
{
	for (;;)
		pause();
}

char *allocate(long size)
{
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		die("cannot map %ld bytes: %m", size);
	/* Finding a huge page can be a stall of its own. */
	madvise(memory, size, MADV_NOHUGEPAGE);
	must(madvise(memory, size, MADV_POPULATE_WRITE));
	return memory;
}

void read_range(int fd, long long offset, long size)
{
	static char buffer[64 << 10];
	long long end = offset + size;

	for (; offset < end; offset += sizeof(buffer))
		must(pread(fd, buffer, sizeof(buffer), offset));
}

void grow_cache(void)
{
	static long long offset;
	static int fd, reader;

	/* A child must not read again what its parent has read. */
	if (reader != getpid()) {
		reader = getpid();
		fd = sparse_file(1LL << 40);
		/* Pages read ahead and evicted before their turn would refault. */
		posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	}
	read_range(fd, offset, MB);
	offset += MB;
}

void read_cold_page(void)
{
	static int fd;
	char byte;

	if (!fd)
		fd = data_file(getpagesize());
	must(pread(fd, &byte, 1, 0));
	/* Unlike reclaim, this leaves no trace by which to tell a refault. */
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

void start_contention(const char *cgroup)
{
	start(cgroup, spin);
	start(cgroup, spin);
}

static void outgrow_limit(void)
{
	allocate(2 * MB);
	raise(SIGSTOP);
	for (;;)
		allocate(MB);
}

int start_memory_stall(const char *cgroup)
{
	int pid = start(cgroup, outgrow_limit);

	/* Far over memory.high with nothing to reclaim, the penalty is at its longest. */
	must(waitpid(pid, NULL, WUNTRACED));
	try_write(cgroup, "memory.swap.max", "0");
	write_text(cgroup, "memory.high", "512K");
	must(kill(pid, SIGCONT));
	if (!eventually(read_key(cgroup, "memory.events", "high") > 0 && has_state(pid, 'D')))
		die("memory.high does not put the task to sleep");
	return pid;
}

static void read_cold_pages(void)
{
	for (;;)
		read_cold_page();
}

int start_io_stall(const char *cgroup)
{
	int pid;

	read_cold_page();
	pid = start(cgroup, read_cold_pages);
	if (!eventually(has_state(pid, 'D')))
		die("io.max does not put the task to sleep");
	return pid;
}
