// SPDX-License-Identifier: GPL-2.0
/*
 * Whose each bio is, and for how long io.max held it back. The task that submits a bio is often
 * not the one that asked for it: a kworker writes back what others have dirtied, and another
 * submits what io.max has let go. So remember who dirtied each file, and whose each held bio is.
 */
#include "task.h"

#define NR_FILES	8192
#define NR_HELD_BIOS	8192
/* Writeback has taken a page by this long after it was dirtied, with the default settings. */
#define DIRTY_NS	(35ULL * NSEC_PER_SEC)

/* @who has the pid and the name of a process. */
struct dirtier {
	struct psiscope_who who;
	u64 inode;
	u64 last;
	u64 shared_until;	/* until when another cgroup's pages may be dirty too */
};

struct held_bio {
	struct psiscope_who owner;
	u64 sector;
	u64 since;		/* 0 once it has been let go */
};

/* By the address of a file's address_space. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, NR_FILES);
	__type(key, u64);
	__type(value, struct dirtier);
} dirtiers SEC(".maps");

/* By the address of a bio. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, NR_HELD_BIOS);
	__type(key, u64);
	__type(value, struct held_bio);
} held_bios SEC(".maps");

/* When io.max last let a bio go, by cgroup and disk. The key has the direction for a pid. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, NR_IO_KEYS);
	__type(key, struct io_key);
	__type(value, u64);
} releases SEC(".maps");

/* The reader empties it. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, NR_IO_KEYS);
	__type(key, struct io_key);
	__type(value, struct io_counts);
} io_counts SEC(".maps");

static __always_inline bool is_kernel_thread(void)
{
	const struct task_struct *task = current_task();

	return BPF_CORE_READ(task, flags) & PF_KTHREAD;
}

/* A kernel thread works for others, and so leaves @who zeroed. */
static __always_inline void identify_current(struct psiscope_who *who)
{
	const struct task_struct *task = current_task();

	if (is_kernel_thread())
		return;
	who->cgroup = bpf_get_current_cgroup_id();
	who->tid = bpf_get_current_pid_tgid() >> 32;
	BPF_CORE_READ_INTO(&who->comm, task, group_leader, comm);
}

static __always_inline u32 disk_of(const struct bio *bio)
{
	const struct bio___disk *older = (const void *)bio;
	const struct gendisk *disk;

	if (bpf_core_field_exists(older->bi_disk))
		disk = older->bi_disk;
	else
		disk = bio->bi_bdev->bd_disk;
	return disk->major << DISK_MINOR_BITS | disk->first_minor;
}

/* The loader attaches this to writeback_dirty_page where there are no folios. */
SEC("tp_btf/writeback_dirty_folio")
int BPF_PROG(on_dirty, void *folio, struct address_space *mapping)
{
	struct dirtier dirtier = {}, *known;
	u64 key = (u64)mapping;

	/* Writeback and the journal dirty pages again that are not theirs. */
	if (!mapping || is_kernel_thread())
		return 0;
	dirtier.inode = mapping->host->i_ino;
	dirtier.last = bpf_ktime_get_ns();
	known = bpf_map_lookup_elem(&dirtiers, &key);
	if (known && known->inode == dirtier.inode) {
		if (known->who.tid == bpf_get_current_pid_tgid() >> 32) {
			known->last = dirtier.last;
			return 0;
		}
		dirtier.shared_until = known->shared_until;
		if (known->who.cgroup != bpf_get_current_cgroup_id())
			dirtier.shared_until = known->last + DIRTY_NS;
	}
	identify_current(&dirtier.who);
	bpf_map_update_elem(&dirtiers, &key, &dirtier, BPF_ANY);
	return 0;
}

/* Who dirtied the file that @bio writes, if only one cgroup has; or NULL. */
static __always_inline const struct dirtier *dirtier_of(const struct bio *bio)
{
	const struct address_space *mapping = BPF_CORE_READ(bio, bi_io_vec, bv_page, mapping);
	const struct dirtier *dirtier = bpf_map_lookup_elem(&dirtiers, &mapping);

	if (!dirtier || dirtier->inode != BPF_CORE_READ(mapping, host, i_ino) ||
	    dirtier->shared_until > bpf_ktime_get_ns())
		return NULL;
	return dirtier;
}

/* A kworker submits those that io.max lets go. A bio's address is soon another's. */
static __always_inline struct held_bio *find_held(const struct bio *bio)
{
	const struct task_struct *task = current_task();
	u64 key = (u64)bio;
	struct held_bio *held;

	if (!(BPF_CORE_READ(task, flags) & PF_WQ_WORKER))
		return NULL;
	held = bpf_map_lookup_elem(&held_bios, &key);
	if (held && held->sector != bio->bi_iter.bi_sector)
		return NULL;
	return held;
}

/* Returns 0 for a read, 1 for a write, and -1 for a bio that moves no data. */
static __always_inline int direction_of(const struct bio *bio)
{
	u32 operation = bio->bi_opf & REQ_OP_MASK;

	if (operation > REQ_OP_WRITE || !bio->bi_iter.bi_size)
		return -1;
	return operation;
}

static __always_inline void find_owner(struct psiscope_who *owner, const struct bio *bio)
{
	const struct dirtier *dirtier = NULL;

	if (direction_of(bio) == REQ_OP_WRITE)
		dirtier = dirtier_of(bio);
	if (dirtier)
		*owner = dirtier->who;
	else
		identify_current(owner);
}

/* NULL for a bio that is nobody's, and if the map is full. */
static __always_inline struct io_counts *counts_of(const struct psiscope_who *owner,
						   const struct bio *bio)
{
	struct io_key key = { owner->cgroup, owner->tid, disk_of(bio) };
	struct io_counts *counts = bpf_map_lookup_elem(&io_counts, &key);
	struct io_counts none = {};

	if (counts || !owner->tid)
		return counts;
	memcpy(none.comm, owner->comm, sizeof(none.comm));
	bpf_map_update_elem(&io_counts, &key, &none, BPF_NOEXIST);
	return bpf_map_lookup_elem(&io_counts, &key);
}

static __always_inline void count_bio(const struct bio *bio)
{
	const struct held_bio *held = find_held(bio);
	int direction = direction_of(bio);
	struct psiscope_who owner = {};
	struct io_counts *counts;
	u64 key = (u64)bio;

	if (held) {
		owner = held->owner;
		bpf_map_delete_elem(&held_bios, &key);
	} else {
		find_owner(&owner, bio);
	}
	if (direction < 0)
		return;
	counts = counts_of(&owner, bio);
	if (!counts)
		return;
	atomic_add(&counts->bytes[direction], bio->bi_iter.bi_size);
	atomic_add(&counts->requests[direction], 1);
}

/* A bio comes here once at each layer of a stack, after io.max, and before it is split. */
SEC("tp_btf/block_bio_queue")
int BPF_PROG(on_queue, struct bio *bio)
{
	count_bio(bio);
	return 0;
}

/* Before "block: simplify and extend the block_bio_merge tracepoint class". */
SEC("tp_btf/block_bio_queue")
int BPF_PROG(on_queue_after_queue, void *queue, struct bio *bio)
{
	count_bio(bio);
	return 0;
}

/* The loader attaches this to blk_throtl_bio() where that has no inline part. */
SEC("fexit/__blk_throtl_bio")
int BPF_PROG(after_limit, struct bio *bio, bool is_held)
{
	struct held_bio held = {};
	u64 key = (u64)bio;

	if (!is_held)
		return 0;
	find_owner(&held.owner, bio);
	held.sector = bio->bi_iter.bi_sector;
	held.since = bpf_ktime_get_ns();
	bpf_map_update_elem(&held_bios, &key, &held, BPF_ANY);
	return 0;
}

/*
 * A cgroup's bios are let go in the order in which they came. So the time since the one before
 * is all that this one adds to the time for which any was held. The loader attaches this to
 * submit_bio_noacct() where that is what gets them.
 */
SEC("fentry/submit_bio_noacct_nocheck")
int BPF_PROG(on_release, struct bio *bio)
{
	struct held_bio *held = find_held(bio);
	int direction = direction_of(bio);
	struct io_counts *counts;
	const u64 *before;
	struct io_key key;
	u64 now, from;

	if (!held || !held->since || direction < 0)
		return 0;
	now = bpf_ktime_get_ns();
	from = held->since;
	held->since = 0;

	key = (struct io_key){ held->owner.cgroup, direction, disk_of(bio) };
	before = bpf_map_lookup_elem(&releases, &key);
	if (before)
		from = max(from, *before);
	bpf_map_update_elem(&releases, &key, &now, BPF_ANY);

	counts = counts_of(&held->owner, bio);
	if (counts && now > from)
		atomic_add(&counts->held[direction], now - from);
	return 0;
}
