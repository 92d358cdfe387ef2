/* SPDX-License-Identifier: GPL-2.0 */
/* The stalls of one task in one cgroup, in a fixed space. Times are in ns. */
#ifndef PSISCOPE_CORE_LEDGER_H
#define PSISCOPE_CORE_LEDGER_H

#include "records.h"

#define PSISCOPE_LEDGER_SITES	7
#define PSISCOPE_LEDGER_HOLDERS	8
/* The most lines that psiscope_format_ledger() gives. */
#define PSISCOPE_LEDGER_LINES	(PSISCOPE_LEDGER_SITES + PSISCOPE_LEDGER_HOLDERS + 2)
/* A holder that has not been in the way for this long is the first to make room. */
#define PSISCOPE_HOLDER_STALE	(10ULL * NSEC_PER_SEC)

/* The name of a holder that stands for several of one cgroup; with no cgroup, for any. */
#define PSISCOPE_UNNAMED	"others"

/* What a task can wait for. It may wait for several at once. */
enum psiscope_wait {
	PSISCOPE_WAIT_CPU,
	PSISCOPE_WAIT_IO,
	PSISCOPE_WAIT_MEM,
	PSISCOPE_NR_WAITS
};

/* A task; or, with @tid 0, several of one name in one cgroup. @comm is padded with zeros. */
struct psiscope_who {
	u64 cgroup;
	u32 tid;
	char comm[PSISCOPE_COMM_LEN];
};

/**
 * struct psiscope_tally - stalls of one sort
 * @ns: their sum
 * @max_ns: the longest
 * @count: how many; 0 if the tally is unused
 * @site: a function's name, or NULL. Equal names must be one pointer.
 * @wait: what they waited for
 */
struct psiscope_tally {
	u64 ns;
	u64 max_ns;
	u64 count;
	const char *site;
	enum psiscope_wait wait;
};

/* @who had the CPU for @ns of a task's waits, most recently at @last. */
struct psiscope_holder {
	struct psiscope_who who;
	u64 ns;
	u64 last;
};

/**
 * struct psiscope_ledger - start with all but @who and @tgid zeroed
 * @who: whose it is
 * @tgid: that task's process
 * @cpu: its waits for a CPU
 * @unnamed_ns: the part of those behind holders whose cgroups are not in @holders
 * @dropped_ns: for each psiscope_wait, the time of the sites that were dropped from @sites
 * @holders: who was in the way; the used ones come first
 * @sites: its other stalls, the latest first
 */
struct psiscope_ledger {
	struct psiscope_who who;
	u32 tgid;
	struct psiscope_tally cpu;
	u64 unnamed_ns;
	u64 dropped_ns[PSISCOPE_NR_WAITS];
	struct psiscope_holder holders[PSISCOPE_LEDGER_HOLDERS];
	struct psiscope_tally sites[PSISCOPE_LEDGER_SITES];
};

/* Whether they are one name in one cgroup. */
static inline bool psiscope_namesakes(const struct psiscope_who *a, const struct psiscope_who *b)
{
	return a->cgroup == b->cgroup && !memcmp(a->comm, b->comm, sizeof(a->comm));
}

static inline void psiscope_tally_add(struct psiscope_tally *sum, const struct psiscope_tally *tally)
{
	sum->ns += tally->ns;
	sum->count += tally->count;
	if (tally->max_ns > sum->max_ns)
		sum->max_ns = tally->max_ns;
}

/* Whether @tally, of I/O or memory, can be added without dropping another site. */
bool psiscope_ledger_fits(const struct psiscope_ledger *ledger, const struct psiscope_tally *tally);

/* Whether @other can be merged into @ledger without dropping a site. */
bool psiscope_ledger_can_merge(const struct psiscope_ledger *ledger,
			       const struct psiscope_ledger *other);

/* These two return how many older stalls they dropped to make room. */
u64 psiscope_ledger_add(struct psiscope_ledger *ledger, const struct psiscope_tally *tally);
u64 psiscope_ledger_merge(struct psiscope_ledger *ledger, const struct psiscope_ledger *other);

/* Add @ns behind @who, at the time @now. No time is dropped, though a name may be. */
void psiscope_ledger_blame(struct psiscope_ledger *ledger, const struct psiscope_who *who,
			   u64 ns, u64 now);

/* How many stalls it holds. */
u64 psiscope_ledger_count(const struct psiscope_ledger *ledger);

void psiscope_format_ledger(struct psiscope_text *text, const struct psiscope_ledger *ledger);

#endif
