// SPDX-License-Identifier: GPL-2.0
/* Stalls that come from the whole machine's memory. These cases fill all of it. */
#include <sched.h>
#include <sys/mman.h>

#include "fixture.h"

#define LACKS_SMALL_MACHINE() \
	LACKS(meminfo("MemTotal:") <= 4096LL * MB, "at most 4 GiB of memory")

static long long meminfo(const char *key)
{
	return read_key("/proc", "meminfo", key) * 1024;
}

static long long vmstat(const char *key)
{
	return read_key("/proc", "vmstat", key);
}

/* Cache somewhat more than @size. */
static void overfill(long long size)
{
	for (size += 128 * MB; size > 0; size -= MB)
		grow_cache();
}

TEST_F(psi, kswapd_stalls_while_it_reclaims)
{
	int kswapd;

	if (LACKS_SMALL_MACHINE() ||
	    LACKS_DISK() ||
	    LACKS(find_processes("kswapd0", &kswapd), "to see kswapd0"))
		return;
	move_to(cg_a, kswapd);
	overfill(meminfo("MemFree:"));
	EXPECT_TRUE(stalls(cg_a, "memory", grow_cache));
	EXPECT_TRUE(subsides(cg_a, "memory"));
}

static void outrun_kswapd(void)
{
	struct sched_param param = { .sched_priority = 1 };

	must(sched_setscheduler(0, SCHED_FIFO, &param));
	overfill(0);
	must(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){}));
}

static void keep_outrunning(void)
{
	for (;;)
		outrun_kswapd();
}

/* With a real-time reader on every CPU, kswapd cannot keep up. */
TEST_F(psi, direct_reclaim_is_a_stall)
{
	long long scanned = vmstat("pgscan_direct");
	int cpu;

	if (LACKS_SMALL_MACHINE() || LACKS_DISK())
		return;
	overfill(meminfo("MemFree:"));
	for (cpu = 1; cpu < nr_cpus(); cpu++)
		pin(start(cg_b, keep_outrunning), cpu);
	pin(0, 0);
	move_to(cg_a, 0);
	EXPECT_TRUE(stalls(cg_a, "memory", outrun_kswapd));
	write_text(cg_b, "cgroup.kill", "1");
	EXPECT_GT(vmstat("pgscan_direct"), scanned);
	EXPECT_TRUE(subsides(cg_a, "memory"));
}

/* Leave half of the memory free, but little of it in large blocks. */
static void fragment(void)
{
	long size = meminfo("MemFree:") - 96 * MB, at;
	char *memory = allocate(size);

	for (at = 0; at + MB <= size; at += MB / 2)
		must(madvise(memory + at, MB / 4, MADV_DONTNEED));
}

static void fault_huge_page(void)
{
	char *memory = mmap(NULL, 4 * MB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	must(madvise(memory, 4 * MB, MADV_HUGEPAGE));
	memory[2 * MB] = 1;
}

static bool huge_faults_compact(void)
{
	const char *dir = "/sys/kernel/mm/transparent_hugepage";

	return exists(dir, "defrag") && !strstr(read_text(dir, "enabled"), "[never]") &&
	       strstr(read_text(dir, "defrag"), "madvise]") &&
	       atol(read_text(dir, "hpage_pmd_size")) == 2 * MB;
}

TEST_F(psi, direct_compaction_is_a_stall)
{
	long long before = vmstat("compact_stall");

	if (LACKS_SMALL_MACHINE() ||
	    LACKS(huge_faults_compact(), "transparent huge pages of 2 MiB, with defrag=madvise"))
		return;
	fragment();
	move_to(cg_a, 0);
	/* Stop well before memory runs out, since reclaim would be a stall too. */
	while (vmstat("compact_stall") == before && meminfo("MemFree:") > 128 * MB)
		fault_huge_page();
	if (LACKS(vmstat("compact_stall") > before, "memory that stays fragmented"))
		return;
	spin_ms(READ_GAP_MS);
	EXPECT_GT(totals(cg_a, "memory").full, 0);
	EXPECT_TRUE(subsides(cg_a, "memory"));
}

TEST_F(psi, requested_compaction_is_no_stall)
{
	long long scanned = vmstat("compact_migrate_scanned");

	if (LACKS_SMALL_MACHINE() ||
	    LACKS(exists("/proc/sys/vm", "compact_memory"), "CONFIG_COMPACTION"))
		return;
	fragment();
	move_to(cg_a, 0);
	write_text("/proc/sys/vm", "compact_memory", "1");
	EXPECT_GT(vmstat("compact_migrate_scanned"), scanned);
	EXPECT_EQ(0, totals(cg_a, "memory").some);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv, true);
}
