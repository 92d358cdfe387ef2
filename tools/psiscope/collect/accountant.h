/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whoever accounts stalls to tasks: the module, or BPF programs. Opening one starts the
 * accounting, until the close. All that return an int give 0, or the result of fail().
 */
#ifndef PSISCOPE_ACCOUNTANT_H
#define PSISCOPE_ACCOUNTANT_H

#include "model/evidence.h"

/* What one process has read and written on one disk. @who has its pid. */
struct process_traffic {
	struct psiscope_who who;
	struct traffic traffic;
};

/* Start it zeroed, and free @list. */
struct process_traffics {
	struct process_traffic *list;
	size_t nr;
};

/**
 * struct accountant - embed it, zeroed
 * @via: which it is
 * @list: set @listing to the accounts that have changed, laid out as the module's stalls.bin
 * @take_traffic: append the I/O since the call before; NULL if it sees none
 * @close: stop, and free all but the members below
 * @listing: the latest listing
 * @accounts: a tsearch() tree of the open accounts, as they were last listed
 * @unconfirmed: during a complete listing, the tree of the accounts that it has not shown yet
 * @lost: the counts in the header of the latest listing
 */
struct accountant {
	enum stalls_via via;
	int (*list)(struct accountant *accountant);
	int (*take_traffic)(struct accountant *accountant, struct process_traffics *traffics);
	void (*close)(struct accountant *accountant);

	struct psiscope_text listing;
	void *accounts;
	void *unconfirmed;
	struct lost_stalls lost;
};

/* Each returns NULL after fail(). What the first read gives may be from before the opening. */
struct accountant *module_accountant_open(void);
struct accountant *bpf_accountant_open(void);

/* Append the time that tasks have lost since the call before. */
int accountant_read(struct accountant *accountant, struct stalls *gained, struct lost_stalls *lost);
void accountant_close(struct accountant *accountant);

/* For @list: make room for @size more bytes in @listing. */
void accountant_reserve(struct accountant *accountant, size_t size);

#endif
