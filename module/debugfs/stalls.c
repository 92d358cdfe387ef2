// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "../stalls/accounts.h"
#include "../stalls/hooks.h"
#include "../stalls/stalls.h"
#include "files.h"

/* Unlike other views, this one allocates as it reads: the copy is as big as the accounts. */
struct position {
	struct psiscope_stalls copy;
	unsigned int next;
};

static int stalls_open(struct psiscope_reader *reader)
{
	return psiscope_demand_hold(&psiscope_stalls);
}

static void stalls_release(struct psiscope_reader *reader)
{
	psiscope_demand_release(&psiscope_stalls);
}

static int stalls_next(struct psiscope_reader *reader)
{
	struct psiscope_text *text = &reader->text;
	struct position *at = reader->state;
	int err;

	if (at->copy.ledgers) {
		psiscope_format_ledger(text, &at->copy.ledgers[at->next++]);
		return at->next < at->copy.count;
	}

	err = psiscope_accounts_copy(&at->copy);
	if (err)
		return err;
	psiscope_put(text, "stalls");
	psiscope_pair_u64(text, "since", psiscope_stalls_since());
	psiscope_pair_u64(text, "now", local_clock());
	psiscope_pair_u64(text, "lost", at->copy.lost + psiscope_hooks_missed());
	psiscope_put_char(text, '\n');
	return at->copy.count > 0;
}

static void stalls_stop(struct psiscope_reader *reader)
{
	struct position *at = reader->state;

	kvfree(at->copy.ledgers);
}

static size_t stalls_size(u32 nr_cpus)
{
	return PSISCOPE_LEDGER_LINES * PSISCOPE_LINE_MAX;
}

const struct psiscope_view psiscope_stalls_view = {
	.name		= "stalls",
	.needs		= PSISCOPE_HAS_STALLS,
	.state_size	= sizeof(struct position),
	.record_size	= stalls_size,
	.next		= stalls_next,
	.stop		= stalls_stop,
	.open		= stalls_open,
	.release	= stalls_release,
};
