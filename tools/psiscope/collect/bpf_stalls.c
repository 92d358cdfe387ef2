// SPDX-License-Identifier: GPL-2.0
/*
 * The BPF programs as an accountant. Their accounts are mapped here, and are copied without a
 * lock. The programs add a stall to its account only once it is over. So the reader watches an
 * account for as long as it has a stall under way, and keeps the holders of that stall itself.
 */
#include <bpf/bpf.h>
#include <sys/mman.h>

#include "accountant.h"
#include "bpf_load.h"
#include "core/changes.h"
#include "util/util.h"

/* An account that changes during so many copies is left for the next read. */
#define COPY_TRIES	100
/* A stall under way is looked into once it has lasted this long. */
#define PEEK_NS		NSEC_PER_MSEC
/* An account is retired after this long without a stall, and freed once no program can hold it. */
#define QUIET_NS	(4ULL * NSEC_PER_SEC)
#define GRACE_NS	NSEC_PER_SEC

/* An account's own lines, those of its wait's holders, and that of its stall under way. */
#define RECORD_LINES	(2 * PSISCOPE_CHANGES_LEDGER_LINES + 1)
#define RECORD_MAX	(sizeof(struct psiscope_changes_account) + \
			 RECORD_LINES * sizeof(struct psiscope_changes_line))

/* The wait for a CPU that began at @since, whose holders up to @blamed are in @ledger. */
struct long_wait {
	u64 since;
	u64 blamed;
	struct psiscope_ledger ledger;
};

/**
 * struct seen - what the reader keeps of a slot; all zeros while that is free
 * @id: its account's, in the listings
 * @active: when that last had a stall, or was retired
 * @watched: whether it is to be read again, though the slot is not marked as changed
 * @wait: its latest long wait, or NULL
 */
struct seen {
	u64 id;
	u64 active;
	bool watched;
	struct long_wait *wait;
};

/**
 * struct bpf_accountant - the reader
 * @accountant: its common part
 * @hooks: the programs
 * @nr_slots: how many @slots and @seen there are; @accounts has a spare one besides
 * @slots: mapped
 * @accounts: mapped
 * @seen: by slot
 * @last_id: the latest id that an account has got
 * @now: the time of the read under way
 */
struct bpf_accountant {
	struct accountant accountant;
	struct hooks hooks;
	u32 nr_slots;
	struct slot *slots;
	struct stall_account *accounts;
	struct seen *seen;
	u64 last_id;
	u64 now;
};

static struct bpf_accountant *bpf_of(struct accountant *accountant)
{
	return container_of(accountant, struct bpf_accountant, accountant);
}

/* Returns the program's result, or that of fail(). */
static int run_program(const struct bpf_program *program, const void *arguments, size_t size)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .ctx_in = arguments, .ctx_size_in = size);

	if (bpf_prog_test_run_opts(bpf_program__fd(program), &opts))
		return fail("cannot run the BPF program %s: %m", bpf_program__name(program));
	return (int)opts.retval;
}

/* BPF has no barriers. Where stores may be seen out of order, a second look makes up for that. */
static bool copy_account(struct stall_account *copy, const struct stall_account *account)
{
	for (int i = 0; i < COPY_TRIES; i++) {
		u32 seq = __atomic_load_n(&account->seq, __ATOMIC_ACQUIRE);

		*copy = *account;
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
		if (!(seq & 1) &&
		    !memcmp((const char *)copy, (const char *)account, sizeof(*copy)) &&
		    seq == __atomic_load_n(&account->seq, __ATOMIC_ACQUIRE))
			return true;
	}
	return false;
}

/* Returns a peek_result, or the result of fail(). A wait's latest holders go to its @seen. */
static int peek(struct bpf_accountant *bpf, u32 index, const struct stall_account *copy)
{
	struct psiscope_ledger *spare = &bpf->accounts[bpf->nr_slots].ledger;
	struct peek arguments = { .index = index, .until = bpf->now };
	struct seen *seen = &bpf->seen[index];
	int result;

	if (copy->wait == PSISCOPE_WAIT_CPU && !seen->wait) {
		seen->wait = xzalloc(sizeof(*seen->wait));
		seen->wait->since = copy->since;
		seen->wait->blamed = copy->since;
		seen->wait->ledger.who = copy->ledger.who;
	}
	if (seen->wait) {
		arguments.from = seen->wait->blamed;
		*spare = seen->wait->ledger;
	}
	result = run_program(bpf->hooks.programs->progs.peek, &arguments, sizeof(arguments));
	if (result == PEEK_BLAMED && seen->wait) {
		seen->wait->ledger = *spare;
		seen->wait->blamed = bpf->now;
	}
	return result;
}

/* Before Linux 5.17, what follows the end of a task's name is left over from an earlier one. */
static void pad_name(char comm[PSISCOPE_COMM_LEN])
{
	size_t len = strnlen(comm, PSISCOPE_COMM_LEN - 1);

	memset(comm + len, 0, PSISCOPE_COMM_LEN - len);
}

static void put_ledger(struct bpf_accountant *bpf, struct psiscope_ledger ledger)
{
	for_each_of(tally, ledger.sites, PSISCOPE_LEDGER_SITES)
		tally->site = functions_caller(&bpf->hooks.functions, (u64)tally->site);
	for_each_of(holder, ledger.holders, PSISCOPE_LEDGER_HOLDERS)
		pad_name(holder->who.comm);
	psiscope_put_ledger_lines(&bpf->accountant.listing, &ledger);
}

/* @stalled is how long its stall under way has lasted, or 0. */
static void put_account(struct bpf_accountant *bpf, const struct seen *seen,
			struct stall_account *copy, u64 stalled, bool closed)
{
	struct psiscope_text *listing = &bpf->accountant.listing;
	struct psiscope_tally stall = { .ns = stalled, .count = 1, .wait = copy->wait };
	struct psiscope_changes_account *record;

	accountant_reserve(&bpf->accountant, RECORD_MAX);
	pad_name(copy->ledger.who.comm);
	record = psiscope_begin_account(listing, seen->id, &copy->ledger);
	record->closed = closed;
	put_ledger(bpf, copy->ledger);
	if (stalled && seen->wait)
		put_ledger(bpf, seen->wait->ledger);
	if (stalled) {
		stall.site = functions_caller(&bpf->hooks.functions, copy->site);
		psiscope_put_tally_line(listing, &stall);
	}
	psiscope_end_account(listing, record);
}

static void free_slot(struct bpf_accountant *bpf, u32 index)
{
	struct slot *slot = &bpf->slots[index];

	free(bpf->seen[index].wait);
	bpf->seen[index] = (struct seen){};
	bpf->accounts[index] = (struct stall_account){};
	slot->key = 0;
	slot->changed = 0;
	__atomic_fetch_sub(&slot->claims, 1, __ATOMIC_SEQ_CST);
}

static int list_account(struct bpf_accountant *bpf, u32 index, bool closed)
{
	struct seen *seen = &bpf->seen[index];
	struct stall_account copy;
	int state = PEEK_STALLED;
	u64 stalled = 0;

	seen->watched = true;
	if (!seen->id)
		seen->id = ++bpf->last_id;
	if (!copy_account(&copy, &bpf->accounts[index]))
		return 0;
	if (seen->wait && seen->wait->since != copy.since) {
		free(seen->wait);
		seen->wait = NULL;
	}

	if (copy.since && !closed)
		stalled = less(bpf->now, copy.since);
	if (stalled >= PEEK_NS)
		state = peek(bpf, index, &copy);
	if (state < 0)
		return -1;
	if (state == PEEK_OVER)
		stalled = 0;
	if (stalled)
		seen->active = bpf->now;
	seen->watched = copy.since;

	put_account(bpf, seen, &copy, stalled, closed);
	if (closed)
		free_slot(bpf, index);
	return 0;
}

static int read_slot(struct bpf_accountant *bpf, u32 index)
{
	struct slot *slot = &bpf->slots[index];
	struct seen *seen = &bpf->seen[index];
	bool changed = slot->changed && __atomic_exchange_n(&slot->changed, 0, __ATOMIC_SEQ_CST);
	u64 key = __atomic_load_n(&slot->key, __ATOMIC_ACQUIRE);

	if (key == KEY_CLOSED || (key == KEY_RETIRED && bpf->now - seen->active >= GRACE_NS))
		return list_account(bpf, index, true);
	if (key == KEY_RETIRED)
		return 0;

	if (changed)
		seen->active = bpf->now;
	if ((changed || seen->watched) && list_account(bpf, index, false))
		return -1;
	/* A stall that begins since the mark was cleared must find its account still there. */
	if (bpf->now - seen->active >= QUIET_NS &&
	    !__atomic_load_n(&slot->changed, __ATOMIC_SEQ_CST) &&
	    __atomic_compare_exchange_n(&slot->key, &key, KEY_RETIRED, false, __ATOMIC_SEQ_CST,
					__ATOMIC_SEQ_CST))
		seen->active = bpf->now;
	return 0;
}

static int list(struct accountant *accountant)
{
	struct bpf_accountant *bpf = bpf_of(accountant);
	const struct programs *programs = bpf->hooks.programs;

	if (keeper_check(&bpf->hooks.keeper) || run_program(programs->progs.tell_time, NULL, 0))
		return -1;
	bpf->now = programs->bss->time_told;
	accountant_reserve(accountant, sizeof(struct psiscope_changes_header));
	psiscope_put_changes_header(&accountant->listing, false, programs->bss->no_room,
				    programs->bss->missed);
	for (u32 index = 0; index < bpf->nr_slots; index++) {
		if ((bpf->slots[index].changed || bpf->seen[index].id) && read_slot(bpf, index))
			return -1;
	}
	return 0;
}

static void append_traffic(struct process_traffics *traffics, const struct io_key *key,
			   const struct io_counts *counts)
{
	struct process_traffic *process = APPEND(traffics->list, traffics->nr);
	struct traffic *traffic = &process->traffic;

	process->who = (struct psiscope_who){ .cgroup = key->cgroup, .tid = key->pid };
	memcpy(process->who.comm, counts->comm, sizeof(counts->comm));
	pad_name(process->who.comm);
	snprintf(traffic->number, sizeof(traffic->number), "%u:%u", key->disk >> DISK_MINOR_BITS,
		 key->disk % (1 << DISK_MINOR_BITS));
	for (int direction = 0; direction < NR_DIRECTIONS; direction++) {
		traffic->done[READ_BYTES + direction] = counts->bytes[direction];
		traffic->done[READS + direction] = counts->requests[direction];
		traffic->held[direction] = counts->held[direction];
	}
}

static int take_traffic(struct accountant *accountant, struct process_traffics *traffics)
{
	static struct io_counts counts[NR_IO_KEYS];
	static struct io_key keys[NR_IO_KEYS];
	int map = bpf_map__fd(bpf_of(accountant)->hooks.programs->maps.io_counts);
	u32 nr = NR_IO_KEYS, next;

	/* ENOENT says that the map has no more. */
	if (bpf_map_lookup_and_delete_batch(map, NULL, &next, keys, counts, &nr, NULL) &&
	    errno != ENOENT)
		return fail("cannot read the BPF programs' counts of I/O: %m");
	for (u32 i = 0; i < nr; i++)
		append_traffic(traffics, &keys[i], &counts[i]);
	return 0;
}

static size_t size_of(const struct bpf_map *map)
{
	return (size_t)bpf_map__max_entries(map) * bpf_map__value_size(map);
}

/* Returns NULL after fail(). */
static void *map_array(const struct bpf_map *map)
{
	void *array =
		mmap(NULL, size_of(map), PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(map), 0);

	if (array != MAP_FAILED)
		return array;
	set_failure("cannot map the BPF programs' %s: %m", bpf_map__name(map));
	return NULL;
}

static void close_bpf(struct accountant *accountant)
{
	struct bpf_accountant *bpf = bpf_of(accountant);

	if (bpf->slots)
		munmap(bpf->slots, size_of(bpf->hooks.programs->maps.slots));
	if (bpf->accounts)
		munmap(bpf->accounts, size_of(bpf->hooks.programs->maps.accounts));
	hooks_end(&bpf->hooks);
	for_each_of(seen, bpf->seen, bpf->nr_slots)
		free(seen->wait);
	free(bpf->seen);
	free(bpf);
}

struct accountant *bpf_accountant_open(void)
{
	struct bpf_accountant *bpf = xzalloc(sizeof(*bpf));

	bpf->accountant.via = STALLS_BY_BPF;
	bpf->accountant.list = list;
	bpf->accountant.close = close_bpf;
	if (!hooks_start(&bpf->hooks)) {
		bpf->slots = map_array(bpf->hooks.programs->maps.slots);
		bpf->accounts = map_array(bpf->hooks.programs->maps.accounts);
	}
	if (!bpf->slots || !bpf->accounts) {
		close_bpf(&bpf->accountant);
		return NULL;
	}
	bpf->nr_slots = bpf->hooks.programs->rodata->nr_slots;
	bpf->seen = xzalloc(bpf->nr_slots * sizeof(*bpf->seen));
	if (hooks_see_io(&bpf->hooks))
		bpf->accountant.take_traffic = take_traffic;
	return &bpf->accountant;
}
