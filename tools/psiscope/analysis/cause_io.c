// SPDX-License-Identifier: GPL-2.0
/* The order in which the causes of a sleep in iowait are tried, and the last of them. */
#include "causes.h"

/* In bytes a second. */
#define MANY_REFAULTS	(1 << 20)

/* For a stall that has no site: where its tasks were mostly seen to sleep, or "". */
static const char *seen_site(const struct series *series)
{
	const struct thread *longest = NULL;

	for_each_of(thread, series->threads.list, series->threads.nr) {
		if (*thread->wchan && !(thread->flags & THREAD_KERNEL) &&
		    (!longest || thread->seen_blocked > longest->seen_blocked))
			longest = thread;
	}
	if (!longest)
		return "";
	return longest->wchan;
}

/* Pages that were reclaimed by request are forgotten soon, and so only some count as refaults. */
static u64 pages_lost(const struct analysis *a, const struct series *counted, u64 refaults)
{
	if (refaults && is_reclaimed_unasked(a, counted))
		return MAX(refaults, counted->usage.counter[PAGES_RECLAIMED]);
	return refaults;
}

static u64 read_by_processes(const struct series *series)
{
	u64 bytes = 0;

	for_each_of(thread, series->threads.list, series->threads.nr)
		bytes += thread->read;
	return bytes;
}

/* The kind of page that most of a cgroup's I/O brought back after its eviction, if any. */
static enum cause_kind rereads(const struct analysis *a, const struct series *series)
{
	const struct series *counted = memory_counted_in(series);
	const u64 *counter = counted->usage.counter;
	u64 file = counter[FILE_REFAULTS], anon = less(counter[ANON_REFAULTS], counter[ZSWAP_INS]);
	u64 read = io_total(a, limits_of(series), READ_BYTES);
	u64 by_machine = a->machine->counter[READ_KIB] * 1024;

	if (!limits_of(series)->nr_devices)
		read = MIN(read_by_processes(series), by_machine);
	if (!read)
		read = by_machine;
	if (!read || pages_lost(a, counted, file + anon) * a->summary->page_size < read / 2 ||
	    io_total(a, limits_of(series), WRITE_BYTES) / 2 > read)
		return CAUSE_UNKNOWN;
	/* Refaults that are counted further up may all be another cgroup's. */
	if ((counted != series || series->cgroup->system) && !series->stall[PSISCOPE_MEM_SOME])
		return CAUSE_UNKNOWN;
	if (anon > file)
		return CAUSE_SWAP_IN;
	return CAUSE_REFAULT;
}

/* Where its own reads are unknown, those of others may hide that they are all refaults. */
static bool may_be_rereading(const struct analysis *a, const struct series *series)
{
	const struct usage *usage = limits_of(series);
	u64 bytes = (usage->counter[FILE_REFAULTS] + usage->counter[ANON_REFAULTS]) *
		    a->summary->page_size;

	return !usage->nr_devices && !read_by_processes(series) &&
	       prorate(bytes, NSEC_PER_SEC, series->elapsed) >= MANY_REFAULTS;
}

static bool is_for_no_disk(const char *site)
{
	return begins(site, "io_") || strstr(site, "io_uring") || strstr(site, "nfs") ||
	       strstr(site, "fuse");
}

static bool did_io(const struct analysis *a, const struct series *series)
{
	for_each_of(thread, series->threads.list, series->threads.nr) {
		if (thread->read || thread->written)
			return true;
	}
	return io_total(a, limits_of(series), READS) || io_total(a, limits_of(series), WRITES);
}

/* io.cost and io.latency hold a request before the disk has it. Returns whether one has all. */
static bool share_out_controllers(struct analysis *a, struct share *rest, const char *site,
				  u64 stall)
{
	struct cause cause = { .kind = CAUSE_IO_LIMIT };
	bool by_site = begins(site, "ioc_") || begins(site, "blkcg_");

	if (!begins(site, "ioc_") && (by_site || begins(site, "rq_qos_wait")) &&
	    find_io_latency(a, rest->series, &cause))
		by_site = true;
	else if (find_io_cost(a, rest->series, &cause) && !is_for_no_disk(site))
		by_site |= cause.device->busy < stall / 2 && !*rest->line->site;
	if (by_site)
		share_out(a, rest, cause, rest->ns);
	return by_site;
}

static bool may_wait_for_journal(const struct analysis *a, const struct series *series,
				 const char *site)
{
	if (*site)
		return strstr(site, "wait_on_") || strstr(site, "folio_wait") ||
		       strstr(site, "jbd2") || strstr(site, "bit_wait") ||
		       strstr(site, "do_get_write_access");
	return io_total(a, limits_of(series), WRITES) || !limits_of(series)->nr_devices;
}

static void share_out_disk(struct analysis *a, struct share *rest, const char *site, u64 stall)
{
	const struct series *series = rest->series;
	struct worked_out *own = &a->of[series->place];
	struct cause cause;
	u64 held = 0;

	if (may_wait_for_journal(a, series, site))
		held = find_neighbours_io_max(a, series, stall, &cause);
	if (held)
		share_out(a, rest, cause, prorate(rest->ns, held, stall));
	if (own->disk.is_obscure)
		return;
	/* Kernel threads write on behalf of the very cgroups that fill the disk. */
	if (!(thread_of(a, &rest->line->who)->flags & THREAD_KERNEL))
		share_out(a, rest,
			  (struct cause){ .kind = CAUSE_IO_CONTENTION, .device = own->disk.disk },
			  prorate(rest->ns, own->disk.others, WHOLE));
	if ((*site || !find_io_latency(a, series, &cause)) && !may_be_rereading(a, series))
		share_out_by_elimination(a, rest, (struct cause){ .kind = CAUSE_IO_WAIT });
}

void divide_io_stall(struct analysis *a, struct share *rest)
{
	const struct series *series = rest->series;
	struct worked_out *own = &a->of[series->place];
	u64 stall = series->stall[PSISCOPE_IO_SOME], held;
	const char *site = rest->line->site;
	bool has_site = *site;
	enum answer dirty = NO;
	struct cause cause = {};

	if (!stall)
		stall = rest->ns;
	if (!has_site)
		site = seen_site(series);
	if (!own->knows_disk)
		own->disk = judge_disk(a, series, stall);
	own->knows_disk = true;

	if (series->usage.known && rest->line->who.cgroup == series->key &&
	    !begins(site, "ioc_") && !begins(site, "blkcg_")) {
		held = find_io_max(a, series, stall, &cause);
		share_out(a, rest, cause, prorate(rest->ns, held, stall));
	}
	if (share_out_controllers(a, rest, site, stall))
		return;
	if (strstr(site, "balance_dirty_pages"))
		dirty = YES;
	else if (!has_site)
		dirty = is_held_by_dirty_pages(a, series);
	if (dirty == YES)
		share_out(a, rest, (struct cause){ .kind = CAUSE_DIRTY_THROTTLE }, rest->ns);
	if (!series->usage.known || rest->line->who.cgroup != series->key)
		return;

	if ((!has_site || strstr(site, "folio_") || strstr(site, "swap_")) && rereads(a, series))
		share_out(a, rest, evicted_by(series, rereads(a, series)), rest->ns);
	if (is_for_no_disk(site) && !did_io(a, series))
		share_out_by_elimination(a, rest, (struct cause){ .kind = CAUSE_IO_WAIT });
	else if (dirty == NO || own->disk.others)
		share_out_disk(a, rest, site, stall);
}

void describe_io_wait(struct analysis *a, struct draft *draft)
{
	describe_busy_disk(a, draft);
	PROPOSE_PLAINLY(a, draft, ADVICE_LESS_IO);
	/* When memory is very short, the kernel forgets what it evicted, and counts no refaults. */
	if (memory_is_short(a) && strstr(draft->site, "folio_"))
		PROPOSE_PLAINLY(a, draft, ADVICE_FREE_CACHE);
	else
		PROPOSE_PLAINLY(a, draft, ADVICE_FASTER_IO);
}
