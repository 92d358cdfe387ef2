// SPDX-License-Identifier: GPL-2.0
/*
 * What mm/ counts as a memory stall, and what it must not. Each case is built
 * so that a single caller of psi_memstall_enter() can account for its result.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#include "fixture.h"

#define SET_SIZE	(2 * MB)

#define LACKS_FINE_CLOCK()	LACKS(clock_is_fine(), "a scheduler clock finer than the tick")
#define LACKS_SWAP()		LACKS(have_disk() && use_swap(), "a swap file in PSI_TEST_DIR")

/* The pages that a case loses and gets back. */
static char *set;
static int set_fd;

/*
 * Join cg_a, with the program's own pages out of reclaim's reach: getting one of
 * those back could be a stall. One CPU keeps new pages off other CPUs' LRU batches.
 */
static void enter(void)
{
	pin(0, 0);
	must(mlockall(MCL_CURRENT));
	move_to(cg_a, 0);
}

/* Where the scheduler's clock moves only at the tick, it misses stalls of microseconds. */
static bool clock_is_fine(void)
{
	struct timespec before, after;

	for (int i = 0; i < 5; i++) {
		must(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &before));
		spin_ms(2);
		must(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &after));
		if ((after.tv_nsec - before.tv_nsec) % 1000)
			return true;
	}
	return false;
}

/* The stall must end while the task lives on, and be no one else's. */
static void expect_stall(struct __test_metadata *_metadata, void (*step)(void))
{
	EXPECT_TRUE(stalls(cg_a, "memory", step));
	EXPECT_TRUE(subsides(cg_a, "memory"));
	EXPECT_EQ(0, totals(cg_b, "memory").some);
}

static void expect_stall_at(struct __test_metadata *_metadata, const char *limit)
{
	if (LACKS_CONTROLLER("memory") || LACKS_DISK())
		return;
	write_text(cg_a, limit, "4M");
	enter();
	expect_stall(_metadata, grow_cache);
}

TEST_F(psi, reclaim_at_memory_high_is_a_stall)
{
	expect_stall_at(_metadata, "memory.high");
}

TEST_F(psi, reclaim_at_memory_max_is_a_stall)
{
	expect_stall_at(_metadata, "memory.max");
}

TEST_F(psi, penalty_of_memory_high_is_a_stall)
{
	int pid;

	if (LACKS_PENALTY())
		return;
	pid = start_memory_stall(cg_a);
	EXPECT_GE(percent(cg_a, "memory").full, 50);
	EXPECT_EQ(0, percent(cg_a, "io").some);

	must(kill(pid, SIGKILL));
	EXPECT_TRUE(all_subsides());
}

static void fill_cache(void)
{
	while (atoll(read_text(cg_a, "memory.current")) < 16 * MB)
		grow_cache();
}

/* The manager is not short of memory, and neither is a cgroup that asks for none. */
static void expect_no_stall_from(struct __test_metadata *_metadata, const char *file,
				 const char *shrink, const char *restore)
{
	long long spent = 0, begin;

	if (LACKS_CONTROLLER("memory") || LACKS_DISK())
		return;
	while (spent < READ_GAP_MS) {
		move_to(cg_a, 0);
		fill_cache();
		move_to(cg_b, 0);
		begin = now_ms();
		write_text(cg_a, file, "%s", shrink);
		spent += now_ms() - begin;
		ASSERT_LT(atoll(read_text(cg_a, "memory.current")), 8 * MB);
		if (restore)
			write_text(cg_a, file, "%s", restore);
	}
	EXPECT_EQ(0, totals(cg_b, "memory").some);
	EXPECT_EQ(0, totals(cg_a, "memory").some);
}

TEST_F(psi, lowering_memory_high_is_no_stall)
{
	expect_no_stall_from(_metadata, "memory.high", "4M", "max");
}

TEST_F(psi, lowering_memory_max_is_no_stall)
{
	expect_no_stall_from(_metadata, "memory.max", "4M", "max");
}

TEST_F(psi, memory_reclaim_is_no_stall)
{
	expect_no_stall_from(_metadata, "memory.reclaim", "12M", NULL);
}

/* Faults taken inside the kernel cost least, which leaves more time for the stall. */
static void touch_set(void)
{
	must(madvise(set, SET_SIZE, MADV_POPULATE_READ));
}

static void map_set(int fd, int advice)
{
	set_fd = fd;
	set = mmap(NULL, SET_SIZE, PROT_READ, MAP_SHARED, fd, 0);
	if (set == MAP_FAILED)
		die("cannot map the file: %m");
	must(madvise(set, SET_SIZE, advice));
}

static void unmap_set(void)
{
	must(madvise(set, SET_SIZE, MADV_DONTNEED));
}

static void read_cold(int fd, int advice)
{
	long long end = now_ms() + 3 * READ_GAP_MS;

	map_set(fd, advice);
	do {
		touch_set();
		unmap_set();
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	} while (now_ms() < end);
}

TEST_F(psi, cold_read_is_no_stall)
{
	if (LACKS_DISK())
		return;
	enter();
	read_cold(data_file(SET_SIZE), MADV_NORMAL);
	read_cold(sparse_file(SET_SIZE), MADV_NORMAL);
	read_cold(sparse_file(SET_SIZE), MADV_RANDOM);
	EXPECT_EQ(0, totals(cg_a, "memory").some);
}

static void map_working_set(int fd, int advice)
{
	enter();
	map_set(fd, advice);
	for (int i = 0; i < 5; i++)
		read_range(fd, 0, SET_SIZE);
}

/* What stays makes the distance of the refaults short enough to count as thrashing. */
static void evict_part(void)
{
	try_write(cg_a, "memory.reclaim", "512K");
	/* The kernel judges that by statistics which, unread, can be seconds old. */
	read_text(cg_a, "memory.stat");
}

static void thrash_file(void)
{
	unmap_set();
	read_range(set_fd, 0, SET_SIZE);
	evict_part();
	touch_set();
}

/* A hole is filled as the read is submitted, so these two never wait for a page. */
TEST_F(psi, readahead_of_working_set_is_a_stall)
{
	if (LACKS_FINE_CLOCK() || LACKS_CONTROLLER("memory") || LACKS_DISK())
		return;
	map_working_set(sparse_file(SET_SIZE), MADV_NORMAL);
	expect_stall(_metadata, thrash_file);
}

TEST_F(psi, single_read_of_working_set_is_a_stall)
{
	if (LACKS_FINE_CLOCK() || LACKS_CONTROLLER("memory") || LACKS_DISK())
		return;
	map_working_set(sparse_file(SET_SIZE), MADV_RANDOM);
	expect_stall(_metadata, thrash_file);
}

static void keep_thrashing(void)
{
	for (;;)
		thrash_file();
}

TEST_F(psi, waiting_for_working_set_is_a_stall)
{
	if (LACKS_CONTROLLER("memory") || LACKS_SLOW_READS(cg_b))
		return;
	map_working_set(data_file(SET_SIZE), MADV_RANDOM);
	for (int i = 0; i < 4; i++)
		thrash_file();
	unmap_set();

	/* Slow reads make the wait long beside the submission, which counts too. */
	move_to(cg_b, 0);
	ASSERT_TRUE(limit_reads(cg_a, "50"));
	start(cg_a, keep_thrashing);
	EXPECT_TRUE(eventually(percent(cg_a, "memory").full >= 50));

	write_text(cg_a, "cgroup.kill", "1");
	EXPECT_TRUE(subsides(cg_a, "memory"));
}

static bool any_resident(void)
{
	unsigned char pages[SET_SIZE / 4096];

	must(mincore(set, SET_SIZE, pages));
	return memchr(pages, 1, SET_SIZE / getpagesize());
}

/* Pages under writeback are freed only by a later pass. */
static bool evict_all(void)
{
	try_write(cg_a, "memory.reclaim", "4M");
	return !any_resident();
}

TEST_F(psi, cold_swap_in_is_no_stall)
{
	long long end;

	if (LACKS_CONTROLLER("memory") || LACKS_SWAP())
		return;
	enter();
	end = now_ms() + 400;
	do {
		set = allocate(SET_SIZE);
		must(madvise(set, SET_SIZE, MADV_PAGEOUT));
		ASSERT_TRUE(eventually(evict_all()));
		/* The multi-generational LRU takes whatever faults for the working set. */
		must(madvise(set, SET_SIZE, MADV_WILLNEED));
		touch_set();
		must(munmap(set, SET_SIZE));
	} while (now_ms() < end);
	if (LACKS(!read_key(cg_a, "memory.stat", "workingset_restore_anon"),
		  "pages that the kernel takes for cold"))
		return;
	EXPECT_EQ(0, totals(cg_a, "memory").some);
}

static void thrash_swap(void)
{
	static int round;

	/*
	 * Left to itself, reclaim may take the whole set at once. But older kernels
	 * mark as working set only what reclaim itself has deactivated.
	 */
	if (round++ % 4)
		must(madvise(set, SET_SIZE / 4, MADV_COLD));
	evict_part();
	touch_set();
}

/* Since Linux 6.12 pages of zeros take no I/O, so there is no wait to count instead. */
TEST_F(psi, swap_in_of_working_set_is_a_stall)
{
	if (LACKS_FINE_CLOCK() || LACKS_CONTROLLER("memory") || LACKS_SWAP())
		return;
	enter();
	set = allocate(SET_SIZE);
	expect_stall(_metadata, thrash_swap);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv, true);
}
