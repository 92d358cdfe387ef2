// SPDX-License-Identifier: GPL-2.0
/*
 * Who fills a disk. io.stat tells that for the cgroups that have it. What is left to one of those
 * is divided among the cgroups below it by the I/O of their processes and by their dirty pages,
 * neither of which says to which disk it goes; or, where BPF has seen them, by their bios.
 */
#include "causes.h"

/* Where nothing shows what bounds a disk, a request counts as much as this many bytes. */
#define REQUEST_BYTES	(64 << 10)
/* In hundredths of a percent of its best: a disk is at its bound, or well clear of it. */
#define AT_BOUND	8500
#define CLEAR		5000
#define PAGE_BYTES	4096
/* No system call moves more than this, on average. */
#define CALL_BYTES	(4 << 20)

/* What the tasks of one cgroup are seen to read and write. Only their bios tell the @requests. */
struct io_claim {
	u64 bytes[NR_DIRECTIONS];
	u64 requests[NR_DIRECTIONS];
	u64 calls;
};

static enum io_rate requests_of(enum io_rate bytes)
{
	return bytes + READS - READ_BYTES;
}

/* A disk that does less of one than it has done before, and of the other more, is bound by that. */
static enum io_bound bound_of(const struct analysis *a, const struct device *disk)
{
	const u64 *best = tuning_of_disk(a, disk->number)->best;
	enum io_rate rate = READ_BYTES;
	u32 bytes, requests;

	if (disk->done[WRITE_BYTES] > disk->done[READ_BYTES])
		rate = WRITE_BYTES;
	bytes = ratio(prorate(disk->done[rate], NSEC_PER_SEC, disk->busy), best[rate]);
	rate = requests_of(rate);
	requests = ratio(prorate(disk->done[rate], NSEC_PER_SEC, disk->busy), best[rate]);
	if (bytes >= AT_BOUND && requests && requests < CLEAR)
		return BOUND_BY_BYTES;
	if (requests >= AT_BOUND && bytes && bytes < CLEAR)
		return BOUND_BY_REQUESTS;
	return BOUND_BY_EITHER;
}

u64 disk_work(const struct disk_users *users, const u64 done[NR_IO_RATES])
{
	u64 bytes = done[READ_BYTES] + done[WRITE_BYTES], requests = done[READS] + done[WRITES];

	if (users->bound == BOUND_BY_BYTES)
		return bytes;
	if (users->bound == BOUND_BY_REQUESTS)
		return requests;
	return bytes + requests * REQUEST_BYTES;
}

/* Leave each cgroup that has io.stat with what none below it has counted. */
static void count_by_cgroups(struct disk_users *users, const struct analysis *a)
{
	const struct summary *summary = a->summary;

	for (size_t i = 0; i < summary->nr; i++) {
		const struct series *series = summary->list[i];
		const struct device *used = usage_device(&series->usage, users->disk->number);
		u64 *above;

		if (!used)
			continue;
		memcpy(users->of[i].done, used->done, sizeof(used->done));
		if (!series->parent)
			continue;
		above = users->of[io_counted_in(series->parent)->place].done;
		for (int rate = 0; rate < NR_IO_RATES; rate++)
			above[rate] = less(above[rate], used->done[rate]);
	}
}

static struct io_claim claim_of(const struct analysis *a, const struct series *series,
				const struct device *disk)
{
	u64 all_dirty = a->machine->use[USE_DIRTY];
	struct io_claim claim = {};

	for_each_of(thread, series->threads.list, series->threads.nr) {
		if (thread->who.tid == a->summary->self || thread->flags & THREAD_KERNEL ||
		    analysis_has(a, HAS_TRAFFIC))
			continue;
		claim.bytes[READ_BYTES] += thread->read;
		claim.bytes[WRITE_BYTES] += thread->written;
		claim.calls += thread->calls;
	}
	/* Writeback goes on after its writer has stopped, and shows to any user. */
	if (series->size == 1 && series->parent && usage_has_much_dirty(&series->usage, a->machine))
		claim.bytes[WRITE_BYTES] = MAX(claim.bytes[WRITE_BYTES],
					       prorate(disk->done[WRITE_BYTES],
						       MIN(series->usage.use[USE_DIRTY], all_dirty),
						       all_dirty));
	return claim;
}

/* Of each claim, keep only what cannot have gone to another disk. */
static void drop_elsewhere(struct io_claim *claims, const struct analysis *a,
			   const struct device *disk, enum io_rate rate)
{
	u64 elsewhere = 0;

	for_each_of(other, a->machine->devices, a->machine->nr_devices) {
		if (*tuning_of_disk(a, other->number)->number && is_lowest_layer(a, other) &&
		    !in_one_stack(a, disk, other))
			elsewhere += other->done[rate];
	}
	for (size_t i = 0; i < a->summary->nr; i++) {
		u64 *bytes = &claims[i].bytes[rate];

		if (*bytes > 2 * disk->done[rate] && elsewhere >= *bytes / 2) {
			elsewhere = less(elsewhere, *bytes);
			*bytes = 0;
		}
	}
	for (size_t i = 0; i < a->summary->nr; i++)
		claims[i].bytes[rate] = less(claims[i].bytes[rate], elsewhere);
}

/* Pages that were dirtied before BPF looked are nobody's bios, so a claim by those stands. */
static void add_bios(struct io_claim *claims, const struct analysis *a, const struct device *disk,
		     enum io_rate rate)
{
	for (size_t i = 0; i < a->summary->nr; i++) {
		const struct traffic *traffic = traffic_on(a, a->summary->list[i], disk);

		if (!traffic || traffic->done[rate] < claims[i].bytes[rate])
			continue;
		claims[i].bytes[rate] = traffic->done[rate];
		claims[i].requests[rate] = traffic->done[requests_of(rate)];
	}
}

/* Each call makes a request at most. With very few calls, the I/O is asynchronous: returns 0. */
static u64 requests_by_calls(const struct io_claim *claim, enum io_rate rate, u64 bytes)
{
	if (claim->requests[rate])
		return claim->requests[rate];
	if (claim->calls < (claim->bytes[READ_BYTES] + claim->bytes[WRITE_BYTES]) / CALL_BYTES + 1)
		return 0;
	return MIN(claim->calls, bytes / PAGE_BYTES + 1);
}

/* Divide what is left to @pool in one direction. The requests that no calls explain go by bytes. */
static void divide_pool(struct disk_users *users, const struct analysis *a,
			const struct io_claim *claims, const struct series *pool, enum io_rate rate)
{
	u64 *left = users->of[pool->place].done;
	u64 bytes = left[rate], requests = left[requests_of(rate)];
	u64 claimed = 0, called = 0, uncalled_bytes = 0;

	for_each_within(series, a->summary, pool) {
		if (io_counted_in(series) == pool)
			claimed += claims[series->place].bytes[rate];
	}
	if (!claimed)
		return;
	/* A file system adds some of its own, but not many times as much. */
	if (claimed < bytes / 3) {
		requests = prorate(requests, claimed, bytes);
		bytes = claimed;
	}
	left[rate] -= bytes;
	left[requests_of(rate)] -= requests;

	for (int pass = 0; pass < 2; pass++) {
		for_each_within(series, a->summary, pool) {
			const struct io_claim *claim = &claims[series->place];
			struct disk_user *user = &users->of[series->place];
			u64 part = prorate(bytes, claim->bytes[rate], claimed);
			u64 calls = requests_by_calls(claim, rate, part);

			if (io_counted_in(series) != pool || !part)
				continue;
			if (!pass) {
				called += calls;
				uncalled_bytes += part * !calls;
				continue;
			}
			user->claimed[rate] = part;
			if (!calls)
				calls = prorate(less(requests, called), part, uncalled_bytes);
			else if (called > requests || !uncalled_bytes)
				calls = prorate(requests, calls, called);
			user->claimed[requests_of(rate)] = calls;
		}
	}
}

static void count_by_processes(struct disk_users *users, const struct analysis *a)
{
	const struct summary *summary = a->summary;
	struct io_claim *claims = xzalloc(summary->nr * sizeof(*claims));

	for (size_t i = 0; i < summary->nr; i++) {
		claims[i] = claim_of(a, summary->list[i], users->disk);
		users->sees_processes |= claims[i].calls || claims[i].bytes[READ_BYTES];
	}
	users->sees_processes &= analysis_has(a, HAS_PROCESS_IO);
	users->sees_processes |= analysis_has(a, HAS_TRAFFIC);
	for (int rate = READ_BYTES; rate <= WRITE_BYTES; rate++) {
		drop_elsewhere(claims, a, users->disk, rate);
		add_bios(claims, a, users->disk, rate);
		for_each_of(pool, summary->list, summary->nr) {
			if (io_counted_in(*pool) == *pool &&
			    ((*pool)->size > 1 || !(*pool)->parent))
				divide_pool(users, a, claims, *pool, rate);
		}
	}
	free(claims);
}

const struct disk_users *users_of_disk(struct analysis *a, const struct device *disk)
{
	struct disk_users *users;

	for_each_of(known, a->disks, a->nr_disks) {
		if (known->disk == disk)
			return known;
	}
	users = APPEND(a->disks, a->nr_disks);
	users->disk = disk;
	users->bound = bound_of(a, disk);
	users->of = xzalloc(a->summary->nr * sizeof(*users->of));
	count_by_cgroups(users, a);
	count_by_processes(users, a);

	for (size_t i = 0; i < a->summary->nr; i++) {
		const struct series *series = a->summary->list[i];
		struct disk_user *user = &users->of[i];

		if (series->size > 1 || !series->parent) {
			user->nameless = disk_work(users, user->done);
			memset(user->done, 0, sizeof(user->done));
		}
		for (int rate = 0; rate < NR_IO_RATES; rate++)
			user->done[rate] += user->claimed[rate];
		users->work += user->nameless + disk_work(users, user->done);
	}
	return users;
}
