/* SPDX-License-Identifier: GPL-2.0 */
/* The processes that have a pressure file open, and so may own its trigger. */
#ifndef PSISCOPE_OWNERS_H
#define PSISCOPE_OWNERS_H

#include "../core/records.h"

void psiscope_owners_init(void);

/* The key of the open file whose seq_file has @private. It tells nothing of that address. */
u64 psiscope_file_key(const void *private);

/**
 * struct psiscope_owners - a walk; start it zeroed
 * @tid: the task whose files it has come to
 * @owner: the latest that it found
 */
struct psiscope_owners {
	int tid;
	struct psiscope_owner owner;
};

/* Step to the next descriptor of a pressure file. Returns false at the end. May sleep. */
bool psiscope_next_owner(struct psiscope_owners *walk);

#endif
