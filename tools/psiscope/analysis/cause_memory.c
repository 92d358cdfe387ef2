// SPDX-License-Identifier: GPL-2.0
/* A memory stall's site tells its kind, and the counters tell whose limit it was. */
#include "cause.h"
#include "util/util.h"

/* A culprit has at least one part in so many of the memory. */
#define CULPRIT_PART	8
/* Memory is scarce if less than one part in so many is available. */
#define SCARCE_PART	8

/* By a part of the name: versions and inlining vary the rest. The first match counts. */
static const struct site {
	const char *part;
	enum cause_kind kind;
} sites[] = {
	{ "reclaim_high",		CAUSE_MEMORY_HIGH },
	{ "handle_over_high",		CAUSE_MEMORY_HIGH },
	{ "high_work_func",		CAUSE_MEMORY_HIGH },
	{ "try_charge",			CAUSE_MEMORY_MAX },
	{ "charge_memcg",		CAUSE_MEMORY_MAX },
	{ "compact",			CAUSE_COMPACTION },
	{ "migration_entry_wait",	CAUSE_COMPACTION },
	{ "softleaf_entry_wait",	CAUSE_COMPACTION },
	{ "__alloc_",			CAUSE_MEMORY_GLOBAL },
	{ "perform_reclaim",		CAUSE_MEMORY_GLOBAL },
	{ "node_reclaim",		CAUSE_MEMORY_GLOBAL },
	{ "balance_pgdat",		CAUSE_MEMORY_GLOBAL },
	{ "kswapd",			CAUSE_MEMORY_GLOBAL },
	{ "swap_read",			CAUSE_SWAP_IN },
	{ "blkcg_maybe_throttle",	CAUSE_IO_LIMIT },
	{ "folio_wait_bit",		CAUSE_REFAULT },
	{ "filemap_",			CAUSE_REFAULT },
	{ "read_pages",			CAUSE_REFAULT },
	{ "readahead",			CAUSE_REFAULT },
	{ "page_cache_ra",		CAUSE_REFAULT },
	{ "add_ra_bio",			CAUSE_REFAULT },
	{ "btrfs_submit_compressed",	CAUSE_REFAULT },
	{ "z_erofs_",			CAUSE_REFAULT },
};

/* A fault that wants a huge page reclaims however much is free, but leaves kswapd asleep. */
bool memory_short(const struct scene *scene)
{
	const u64 *counter = machine_of(scene)->counter;

	return counter[KSWAPD_SCANS] || (counter[ALLOC_STALLS] && !counter[COMPACT_STALLS]);
}

bool for_lack_of_memory(const struct scene *scene, const struct cause *cause)
{
	const u64 *gauge = machine_of(scene)->gauge;
	bool evicted = cause->kind == CAUSE_REFAULT || cause->kind == CAUSE_SWAP_IN;
	/* kswapd frees a batch at a time, and can sleep through a window while that is used up. */
	bool scarce = gauge[MEMORY_AVAILABLE] < gauge[MEMORY_MAX] / SCARCE_PART;

	return cause->kind == CAUSE_MEMORY_GLOBAL ||
	       (evicted && !cause->limit && (memory_short(scene) || scarce));
}

const struct usage *memory_usage_of(const struct scene *scene, const struct cgroup_entry *cgroup)
{
	while (cgroup && !usage_of(scene, cgroup)->has_memory)
		cgroup = parent_of(scene, cgroup);
	return cgroup ? usage_of(scene, cgroup) : machine_of(scene);
}

/* A task can sleep above memory.high for a whole window, with no new event. */
static u64 hits(const struct usage *usage, enum limit_file file)
{
	if (file == LIMIT_MEMORY_MAX)
		return usage->gauge[MEMORY_MAX] == NO_LIMIT ? 0 : usage->counter[MAX_HITS];
	if (usage->gauge[MEMORY_HIGH] == NO_LIMIT)
		return 0;
	return usage->counter[HIGH_HITS] + (usage->gauge[MEMORY_USED] > usage->gauge[MEMORY_HIGH]);
}

/* Give @cause the limit in @file, of @cgroup or above, if that was hit more than its own. */
static void try_limit(struct cause *cause, const struct scene *scene,
		      const struct cgroup_entry *cgroup, enum limit_file file)
{
	for (; cgroup; cgroup = parent_of(scene, cgroup)) {
		const struct usage *usage = usage_of(scene, cgroup);

		if (hits(usage, file) > (cause->limit ? hits(cause->limit, cause->file) : 0)) {
			cause->file = file;
			cause->limit = usage;
		}
	}
}

struct cause evicted_by(const struct scene *scene, const struct cgroup_entry *cgroup,
			enum cause_kind kind)
{
	struct cause cause = { .kind = kind };

	try_limit(&cause, scene, cgroup, LIMIT_MEMORY_MAX);
	try_limit(&cause, scene, cgroup, LIMIT_MEMORY_HIGH);
	return cause;
}

static enum cause_kind kind_of_refaults(const struct usage *usage)
{
	return usage->counter[ANON_REFAULTS] > usage->counter[FILE_REFAULTS] ? CAUSE_SWAP_IN :
									       CAUSE_REFAULT;
}

/* Counters show what happened, not how long it took: so name the root of it, if there is one. */
static struct cause by_counters(const struct scene *scene, const struct cgroup_entry *cgroup)
{
	const struct usage *own = memory_usage_of(scene, cgroup), *machine = machine_of(scene);
	struct cause cause = evicted_by(scene, cgroup, CAUSE_UNKNOWN);
	/* kswapd is in the root; any other task stalls only if it reclaims or refaults. */
	bool root = cgroup->group.id == PSISCOPE_ROOT_CGROUP;
	bool refaults = own->counter[FILE_REFAULTS] || own->counter[ANON_REFAULTS];

	if (cause.limit)
		cause.kind = cause.file == LIMIT_MEMORY_MAX ? CAUSE_MEMORY_MAX : CAUSE_MEMORY_HIGH;
	else if (!root && !usage_of(scene, cgroup)->cgroup)
		cause.kind = CAUSE_UNKNOWN;
	else if (memory_short(scene) && (machine->counter[ALLOC_STALLS] || root || refaults))
		cause.kind = CAUSE_MEMORY_GLOBAL;
	else if (refaults != !!machine->counter[COMPACT_STALLS])
		cause.kind = refaults ? kind_of_refaults(own) : CAUSE_COMPACTION;
	return cause;
}

static struct cause by_site(const struct scene *scene, const struct cgroup_entry *cgroup,
			    const char *name)
{
	const struct usage *machine = machine_of(scene);
	struct cause cause = {};

	for (size_t i = 0; !cause.kind && i < ARRAY_SIZE(sites); i++)
		cause.kind = strstr(name, sites[i].part) ? sites[i].kind : CAUSE_UNKNOWN;

	switch (cause.kind) {
	case CAUSE_MEMORY_HIGH:
		try_limit(&cause, scene, cgroup, LIMIT_MEMORY_HIGH);
		break;
	case CAUSE_MEMORY_MAX:
		try_limit(&cause, scene, cgroup, LIMIT_MEMORY_MAX);
		break;
	case CAUSE_MEMORY_GLOBAL:
		/* The allocator may have its compaction inlined, as it has its reclaim. */
		if (!memory_short(scene) && machine->counter[COMPACT_STALLS])
			cause.kind = CAUSE_COMPACTION;
		break;
	case CAUSE_REFAULT:
		/* The wait for a page is the same whether it comes from a file or from swap. */
		if (strstr(name, "folio_wait_bit"))
			cause.kind = kind_of_refaults(memory_usage_of(scene, cgroup));
		return evicted_by(scene, cgroup, cause.kind);
	case CAUSE_SWAP_IN:
		return evicted_by(scene, cgroup, cause.kind);
	default:
		break;
	}
	return cause;
}

void memory_causes(struct shares *shares, const struct scene *scene, struct share whole)
{
	const char *site = whole.line->site;

	share_out(shares, &whole, *site ? by_site(scene, whole.cgroup, site) :
					  by_counters(scene, whole.cgroup), whole.ns);
}

/* What a cgroup has besides its children's, and what of that is new. */
static void own_memory(const struct scene *scene, const struct cgroup_entry *cgroup, u64 *size,
		       u64 *grown)
{
	*size = usage_of(scene, cgroup)->gauge[MEMORY_USED];
	*grown = usage_of(scene, cgroup)->grown;
	for (size_t i = 0; *size && i < scene->table.nr; i++) {
		const struct cgroup_entry *child = &scene->table.entries[i];

		if (child->group.parent != cgroup->group.id)
			continue;
		*size -= MIN(*size, usage_of(scene, child)->gauge[MEMORY_USED]);
		*grown -= MIN(*grown, usage_of(scene, child)->grown);
	}
}

static const struct thread *largest_process(const struct scene *scene, u64 top)
{
	const struct evidence *evidence = &scene->evidence;
	const struct thread *largest = NULL;

	for_each_of(thread, evidence->threads, evidence->nr_threads) {
		if (thread->who.cgroup && thread->memory && thread->who.tid != evidence->self &&
		    (!largest || thread->memory + thread->grown > largest->memory + largest->grown) &&
		    cgroup_table_within(&scene->table, thread->who.cgroup, top))
			largest = thread;
	}
	return largest;
}

/* Growth counts twice. Page cache is no process's, so a cgroup may be the culprit without one. */
bool memory_culprit(const struct scene *scene, u64 top, struct psiscope_who *who, u64 *size)
{
	const struct thread *process = largest_process(scene, top);
	const struct usage *usage = evidence_usage(&scene->evidence, top);
	u64 most = process ? process->memory + process->grown : 0;

	*who = (struct psiscope_who){};
	for (size_t i = 0; i < scene->table.nr; i++) {
		const struct cgroup_entry *cgroup = &scene->table.entries[i];
		u64 own, grown;

		own_memory(scene, cgroup, &own, &grown);
		if (own + grown > most && cgroup_table_within(&scene->table, cgroup->group.id, top)) {
			most = own + grown;
			who->cgroup = cgroup->group.id;
			*size = own;
		}
	}
	if (who->cgroup)
		process = largest_process(scene, who->cgroup);
	if (process && (!who->cgroup || process->memory * 4 >= *size)) {
		*who = process->who;
		*size = process->memory;
	}
	/* Where the memory is the kernel's, or a tmpfs of the root's, the largest may be tiny. */
	if (who->cgroup && most * CULPRIT_PART < (usage ? usage->gauge[MEMORY_USED] : 0))
		*who = (struct psiscope_who){};
	return who->cgroup;
}
