// SPDX-License-Identifier: GPL-2.0
/* A ledger as the lines of the file "stalls". */
#include "ledger.h"
#include "names.h"

static void format_tally(struct psiscope_text *text, const struct psiscope_ledger *ledger,
			 const struct psiscope_tally *tally)
{
	if (!tally->count)
		return;
	psiscope_put(text, "stall");
	psiscope_pair_u64(text, "tid", ledger->who.tid);
	psiscope_pair_u64(text, "tgid", ledger->tgid);
	psiscope_pair_u64(text, "cgroup", ledger->who.cgroup);
	psiscope_pair_string(text, "state", psiscope_wait_names[tally->wait]);
	psiscope_pair_u64(text, "ns", tally->ns);
	psiscope_pair_u64(text, "count", tally->count);
	psiscope_pair_u64(text, "max_ns", tally->max_ns);
	if (tally->wait != PSISCOPE_WAIT_CPU)
		psiscope_pair_string(text, "site", tally->site ?: "unknown");
	psiscope_pair_string(text, "comm", ledger->who.comm);
	psiscope_put_char(text, '\n');
}

static void format_holder(struct psiscope_text *text, const struct psiscope_ledger *ledger,
			  const struct psiscope_who *holder, u64 ns)
{
	if (!ns)
		return;
	psiscope_put(text, "behind");
	psiscope_pair_u64(text, "tid", ledger->who.tid);
	psiscope_pair_u64(text, "holder", holder->tid);
	psiscope_pair_u64(text, "holder_cgroup", holder->cgroup);
	psiscope_pair_u64(text, "ns", ns);
	psiscope_pair_string(text, "holder_comm", holder->comm);
	psiscope_put_char(text, '\n');
}

void psiscope_format_ledger(struct psiscope_text *text, const struct psiscope_ledger *ledger)
{
	static const struct psiscope_who unnamed = { .comm = PSISCOPE_UNNAMED };
	int i;

	format_tally(text, ledger, &ledger->cpu);
	for (i = 0; i < PSISCOPE_LEDGER_HOLDERS; i++)
		format_holder(text, ledger, &ledger->holders[i].who, ledger->holders[i].ns);
	format_holder(text, ledger, &unnamed, ledger->unnamed_ns);
	for (i = 0; i < PSISCOPE_LEDGER_SITES; i++)
		format_tally(text, ledger, &ledger->sites[i]);
}
