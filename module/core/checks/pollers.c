// SPDX-License-Identifier: GPL-2.0
#include "checks.h"

#define FAST_POLLER_READS	100
#define FAST_POLLER_SHARE	100

bool psiscope_poller_fast(const struct psiscope_poller *poller)
{
	return poller->reads >= FAST_POLLER_READS &&
	       poller->discarded_ns > div_u64(poller->last - poller->first, FAST_POLLER_SHARE);
}

static void examine_poller(struct psiscope_report *report, const struct psiscope_subject *of,
			   struct psiscope_finding *f)
{
	const struct psiscope_poller *poller = of->poller;

	if (!psiscope_poller_fast(poller))
		return;
	f->poller.tid = poller->tid;
	f->poller.reads = poller->reads;
	f->poller.interval_ns = div64_u64(poller->last - poller->first, poller->reads - 1);
	f->poller.discarded_ns = poller->discarded_ns;
	memcpy(f->name, poller->comm, sizeof(poller->comm));
	psiscope_report_finding(report, f);
}

static const struct psiscope_field poller_evidence[] = {
	PSISCOPE_FIELD("tid", poller.tid, NUMBER),
	PSISCOPE_FIELD("comm", name, NAME),
	PSISCOPE_FIELD("reads", poller.reads, NUMBER),
	PSISCOPE_FIELD("interval_ns", poller.interval_ns, NS),
	PSISCOPE_FIELD("discarded_ns", poller.discarded_ns, NS),
	{}
};

const struct psiscope_check psiscope_check_fast_poller = {
	.kind		= PSISCOPE_FIND_FAST_POLLER,
	.name		= "fast-poller",
	.subject	= PSISCOPE_OF_POLLER,
	.examine	= examine_poller,
	.evidence	= poller_evidence,
	.meaning	= "{comm} ({tid}) has read a pressure file {reads} times, every {interval_ns}, which discarded {discarded_ns} of stall time",
	.next		= "Poll a few times a second at most, or use a trigger or 'psiscope record'.",
};
