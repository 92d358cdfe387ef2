// SPDX-License-Identifier: GPL-2.0
/*
 * An accountant lists the accounts that have changed, each with all of its time
 * so far. So keep the last listing of every open account, by its id, and subtract that.
 */
#include <search.h>
#include <stdlib.h>

#include "accountant.h"
#include "core/gains.h"
#include "util/util.h"

/**
 * struct account - an open account
 * @id: its id
 * @counted: for each kind of line, the time that has been reported
 * @last: its lines when it was last listed
 */
struct account {
	u64 id;
	u64 counted[PSISCOPE_NR_LINE_KINDS];
	struct psiscope_listed last;
};

static int by_id(const void *a, const void *b)
{
	return compare(((const struct account *)a)->id, ((const struct account *)b)->id);
}

static void free_account(void *account)
{
	free(((struct account *)account)->last.lines);
	free(account);
}

/* An account that has not been listed before starts with no lines. */
static struct account *find_account(struct accountant *accountant, u64 id)
{
	struct account key = { .id = id }, *account;
	struct account **found = tfind(&key, &accountant->accounts, by_id);

	if (found)
		return *found;

	found = tfind(&key, &accountant->unconfirmed, by_id);
	if (found) {
		account = *found;
		tdelete(&key, &accountant->unconfirmed, by_id);
	} else {
		account = xzalloc(sizeof(*account));
		account->id = id;
	}
	return xtsearch(account, &accountant->accounts, by_id);
}

static void append_line(struct stalls *gained, const struct psiscope_changes_account *record,
			const struct psiscope_changes_line *line, u64 ns)
{
	struct stall *stall = APPEND(gained->lines, gained->nr);

	stall->who.cgroup = le64_to_cpu(record->cgroup);
	stall->who.tid = le32_to_cpu(record->tid);
	memcpy(stall->who.comm, record->comm, PSISCOPE_COMM_LEN - 1);
	stall->tgid = le32_to_cpu(record->tgid);
	stall->ns = ns;

	if (le32_to_cpu(line->kind) == PSISCOPE_BEHIND) {
		stall->wait = PSISCOPE_WAIT_CPU;
		stall->behind = true;
		stall->holder.cgroup = le64_to_cpu(line->holder_cgroup);
		stall->holder.tid = le32_to_cpu(line->holder);
		memcpy(stall->holder.comm, line->name, PSISCOPE_COMM_LEN - 1);
	} else {
		stall->wait = le32_to_cpu(line->kind);
		memcpy(stall->site, line->name, MIN(sizeof(stall->site), sizeof(line->name)) - 1);
	}
}

static void append_gains(struct stalls *gained, const struct psiscope_changes_account *record,
			 const struct psiscope_listed *now, struct account *account)
{
	static const u32 kinds[] = {
		PSISCOPE_WAIT_CPU, PSISCOPE_BEHIND, PSISCOPE_WAIT_IO, PSISCOPE_WAIT_MEM
	};
	u64 *gains = xrealloc(NULL, now->nr * sizeof(*gains));

	psiscope_find_gains(now, &account->last, account->counted, gains);
	for (size_t k = 0; k < ARRAY_SIZE(kinds); k++) {
		for (size_t i = 0; i < now->nr; i++) {
			if (gains[i] && le32_to_cpu(now->lines[i].kind) == kinds[k])
				append_line(gained, record, &now->lines[i], gains[i]);
		}
	}
	free(gains);
}

static void take_account(struct accountant *accountant, struct psiscope_changes_account *record,
			 struct stalls *gained)
{
	struct psiscope_listed now = { (void *)(record + 1), le32_to_cpu(record->nr_lines) };
	struct account *account = find_account(accountant, le64_to_cpu(record->id));

	psiscope_sum_equal_lines(&now);
	if (now.nr)
		append_gains(gained, record, &now, account);

	if (record->closed) {
		tdelete(account, &accountant->accounts, by_id);
		free_account(account);
	} else if (now.nr) {
		account->last.lines = xrealloc(account->last.lines, now.nr * sizeof(*now.lines));
		account->last.nr = now.nr;
		memcpy(account->last.lines, now.lines, now.nr * sizeof(*now.lines));
	}
}

/* The size of @record with its lines, or 0 if it is longer than @len or otherwise damaged. */
static size_t record_size(const struct psiscope_changes_account *record, size_t len)
{
	const struct psiscope_changes_line *lines;
	size_t nr;

	if (len < sizeof(*record))
		return 0;
	lines = (const void *)(record + 1);
	nr = le32_to_cpu(record->nr_lines);
	if (nr > (len - sizeof(*record)) / sizeof(*lines))
		return 0;
	for (size_t i = 0; i < nr; i++) {
		if (le32_to_cpu(lines[i].kind) >= PSISCOPE_NR_LINE_KINDS)
			return 0;
	}
	return sizeof(*record) + nr * sizeof(*lines);
}

void accountant_reserve(struct accountant *accountant, size_t size)
{
	struct psiscope_text *listing = &accountant->listing;

	if (listing->size - listing->len >= size)
		return;
	listing->size = 2 * (listing->len + size);
	listing->data = xrealloc(listing->data, listing->size);
}

int accountant_read(struct accountant *accountant, struct stalls *gained, struct lost_stalls *lost)
{
	const struct psiscope_changes_header *header;
	size_t at = sizeof(*header), len;

	accountant->listing.len = 0;
	if (accountant->list(accountant))
		return -1;
	header = (void *)accountant->listing.data;
	len = accountant->listing.len;

	lost->no_room = le64_to_cpu(header->no_room) - accountant->lost.no_room;
	lost->other = le64_to_cpu(header->missed) - accountant->lost.other;
	accountant->lost.no_room += lost->no_room;
	accountant->lost.other += lost->other;

	/* An account that a complete listing leaves out has closed, and can be forgotten. */
	if (header->complete) {
		accountant->unconfirmed = accountant->accounts;
		accountant->accounts = NULL;
	}
	while (at < len) {
		struct psiscope_changes_account *record = (void *)(accountant->listing.data + at);
		size_t size = record_size(record, len - at);

		if (!size)
			break;
		take_account(accountant, record, gained);
		at += size;
	}
	tdestroy(accountant->unconfirmed, free_account);
	accountant->unconfirmed = NULL;

	if (at < len)
		return fail("cannot read the tasks' stalls: a record is damaged");
	return 0;
}

void accountant_close(struct accountant *accountant)
{
	if (!accountant)
		return;
	tdestroy(accountant->accounts, free_account);
	free(accountant->listing.data);
	accountant->close(accountant);
}
