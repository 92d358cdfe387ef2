// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "core/names.h"
#include "reason_words.h"
#include "util/units.h"

#define NAMED_TASKS	2

const char *const cause_names[NR_CAUSES] = {
	[CAUSE_UNKNOWN]		= "unknown",
	[CAUSE_CPU_LIMIT]	= "cpu-limit",
	[CAUSE_CPU_CONTENTION]	= "cpu-contention",
	[CAUSE_MEMORY_HIGH]	= "memory-high",
	[CAUSE_MEMORY_MAX]	= "memory-max",
	[CAUSE_MEMORY_GLOBAL]	= "memory-global",
	[CAUSE_SWAP_IN]		= "swap-in",
	[CAUSE_REFAULT]		= "refault",
	[CAUSE_COMPACTION]	= "compaction",
	[CAUSE_IO_LIMIT]	= "io-limit",
	[CAUSE_IO_WAIT]		= "io-wait",
};

static const char *const doings[NR_CAUSES] = {
	[CAUSE_UNKNOWN]		= "stalled",
	[CAUSE_CPU_LIMIT]	= "throttled",
	[CAUSE_CPU_CONTENTION]	= "waiting for a CPU",
	[CAUSE_MEMORY_HIGH]	= "reclaiming or throttled",
	[CAUSE_MEMORY_MAX]	= "reclaiming",
	[CAUSE_MEMORY_GLOBAL]	= "held up by the machine's lack of memory",
	[CAUSE_SWAP_IN]		= "waiting for pages from swap",
	[CAUSE_REFAULT]		= "reading evicted pages again",
	[CAUSE_COMPACTION]	= "waiting for memory to be defragmented",
	[CAUSE_IO_LIMIT]	= "held back",
	[CAUSE_IO_WAIT]		= "waiting for I/O",
};

const char *const limit_files[] = {
	[LIMIT_CPU_MAX]		= "cpu.max",
	[LIMIT_MEMORY_HIGH]	= "memory.high",
	[LIMIT_MEMORY_MAX]	= "memory.max",
	[LIMIT_IO_MAX]		= "io.max",
};

static u64 memory_limit(const struct cause *cause)
{
	return cause->limit->gauge[cause->file == LIMIT_MEMORY_HIGH ? MEMORY_HIGH : MEMORY_MAX];
}

const char *limit_value(const struct cause *cause)
{
	static char number[24];

	if (cause->file == LIMIT_CPU_MAX)
		return cause->limit->cpu_max;
	if (cause->file == LIMIT_IO_MAX)
		return cause->device->line;
	snprintf(number, sizeof(number), "%llu", memory_limit(cause));
	return number;
}

const char *cgroup_name(const struct scene *scene, u64 cgroup)
{
	const struct cgroup_entry *entry = cgroup_table_find(&scene->table, cgroup);
	static char id[32];

	snprintf(id, sizeof(id), "id %llu", cgroup);
	return entry ? entry->group.path : id;
}

static void name_task(FILE *out, const struct psiscope_who *who)
{
	if (who->tid)
		fprintf(out, "%s (%u)", who->comm, who->tid);
	else if (!strcmp(who->comm, PSISCOPE_UNNAMED))
		fputs("various tasks", out);
	else
		fprintf(out, "%s (short-lived)", who->comm);
}

void name_parties(FILE *out, const struct parties *parties)
{
	size_t nr = 0;

	/* Leave out those that were only passing through. */
	while (nr < parties->nr && parties->list[nr].ns * 10 >= parties->list->ns)
		nr++;
	for (size_t i = 0; i < nr && i < NAMED_TASKS; i++) {
		if (i)
			fputs(i + 1 == nr ? " and " : ", ", out);
		name_task(out, &parties->list[i].who);
	}
	if (nr > NAMED_TASKS)
		fprintf(out, " and %zu more", nr - NAMED_TASKS);
	if (!nr)
		fputs("tasks", out);
}

static void name_limit(FILE *out, const struct scene *scene, const struct cause *cause)
{
	static const char *const rates[NR_IO_RATES] = { "rbps", "wbps", "riops", "wiops" };
	bool evicts = cause->kind == CAUSE_REFAULT || cause->kind == CAUSE_SWAP_IN;

	fprintf(out, "%s %s of %s (", evicts ? ", pushed out by" : " under", limit_files[cause->file],
		cgroup_name(scene, cause->limit->cgroup));
	if (cause->file == LIMIT_IO_MAX)
		fprintf(out, "%s %s=%llu)", cause->device->number, rates[cause->rate],
			cause->device->limit[cause->rate]);
	else
		fprintf(out, "%s)", cause->file == LIMIT_CPU_MAX ? cause->limit->cpu_max :
								   bytes(memory_limit(cause)).s);
}

static void name_culprit(FILE *out, const struct scene *scene, const struct psiscope_who *culprit)
{
	if (*culprit->comm) {
		name_task(out, culprit);
		fputs(" in ", out);
	}
	fputs(cgroup_name(scene, culprit->cgroup), out);
}

static void tell_cause(FILE *out, const struct scene *scene, const struct reason *reason)
{
	const struct cause *cause = &reason->cause;

	name_parties(out, &reason->tasks);
	fprintf(out, ": %s", doings[cause->kind]);
	if (cause->limit) {
		name_limit(out, scene, cause);
	} else if (cause->kind == CAUSE_CPU_CONTENTION && reason->culprit.cgroup) {
		fputs(" behind ", out);
		name_culprit(out, scene, &reason->culprit);
	} else if (*reason->site) {
		fprintf(out, " in %s()", reason->site);
	}
	say(out, ".");
}

static void tell_memory_change(FILE *out, const struct scene *scene, const struct reason *reason)
{
	const struct cause *cause = &reason->cause;

	if (cause->limit)
		fprintf(out, "raise %s of %s", limit_files[cause->file],
			cgroup_name(scene, cause->limit->cgroup));
	else if (cause->kind == CAUSE_MEMORY_HIGH || cause->kind == CAUSE_MEMORY_MAX)
		fputs("raise that limit, here or in a cgroup above", out);
	else
		fprintf(out, "%s memory.low of %s",
			for_lack_of_memory(scene, cause) ? "add memory, or set" : "keep its pages with",
			reason->cgroup->group.id == PSISCOPE_ROOT_CGROUP ? "what matters" :
									   reason->cgroup->group.path);
	if (reason->culprit.tid && reason->tasks.nr &&
	    reason->culprit.tid == reason->tasks.list->who.tid) {
		fprintf(out, ", or have %s use less", reason->culprit.comm);
	} else if (reason->culprit.cgroup) {
		fputs(", or shrink ", out);
		name_culprit(out, scene, &reason->culprit);
		fprintf(out, ", which has %s", bytes(reason->culprit_size).s);
	}
	say(out, ".");
}

/*
 * The cgroup whose weight lets the culprit in: a weight counts only among siblings.
 * There is none to lower where the tasks are much in each other's way.
 */
static const struct cgroup_entry *rival_of(const struct scene *scene, const struct reason *reason)
{
	const struct cgroup_entry *rival = NULL, *above;
	u64 own = reason->cgroup->group.id;

	for (size_t i = 0; i < reason->holders.nr; i++) {
		if (reason->holders.list[i].who.cgroup == own &&
		    reason->holders.list[i].ns * 5 > reason->behind * 2)
			return NULL;
	}
	for (above = cgroup_table_find(&scene->table, reason->culprit.cgroup);
	     above && !cgroup_table_within(&scene->table, own, above->group.id);
	     above = parent_of(scene, above))
		rival = above;
	return rival;
}

static void tell_change(FILE *out, const struct scene *scene, const struct reason *reason)
{
	const struct cause *cause = &reason->cause;
	const struct thread *culprit = evidence_thread(&scene->evidence, reason->culprit.tid);
	const struct cgroup_entry *rival = rival_of(scene, reason);

	if (cause->kind == CAUSE_UNKNOWN)
		return;
	fputs("  Change: ", out);
	switch (cause->kind) {
	case CAUSE_CPU_LIMIT:
	case CAUSE_IO_LIMIT:
		if (cause->limit)
			say(out, "raise %s of %s, or ask less of it.", limit_files[cause->file],
			    cgroup_name(scene, cause->limit->cgroup));
		else
			say(out, "raise its io.weight, or relax a sibling's io.latency.");
		break;
	case CAUSE_CPU_CONTENTION:
		if (culprit && culprit->realtime)
			say(out, "take real-time priority from %s, or give the two different CPUs.",
			    culprit->who.comm);
		else if (rival)
			say(out, "lower cpu.weight of %s, or give the two different CPUs.",
			    rival->group.path);
		else
			say(out, "give these tasks more CPUs, or run fewer on those that they have.");
		break;
	case CAUSE_COMPACTION:
		say(out, "ask for fewer huge pages: see transparent_hugepage/defrag in sysfs.");
		break;
	case CAUSE_IO_WAIT:
		/* When memory is very short, the kernel forgets what it evicted, and counts no refaults. */
		if (memory_short(scene) && strstr(reason->site, "folio_"))
			say(out, "do less I/O, or free some memory: the cache is being reclaimed.");
		else
			say(out, "do less I/O, or find what it waits for and make that faster.");
		break;
	default:
		tell_memory_change(out, scene, reason);
	}
}

void tell_reason(FILE *out, const struct scene *scene, const struct reason *reason, bool verbose)
{
	const struct cgroup_entry *cgroup = reason->cgroup;
	const char *one = NULL;
	struct string evidence;

	say(out, "%s loses %s (%s) in %s to %s.",
	    cgroup->group.id == PSISCOPE_ROOT_CGROUP ? "The system" : cgroup->group.path,
	    percent(ratio(reason->stall, cgroup->window.elapsed)).s, duration(reason->stall).s,
	    psiscope_state_names[reason->state],
	    reason->cause.kind ? cause_names[reason->cause.kind] : "an unknown cause");
	if (reason->cause.kind || reason->tasks.nr) {
		fputs("  ", out);
		tell_cause(out, scene, reason);
	}

	string_open(&evidence);
	tell_evidence(evidence.file, scene, reason);
	string_close(&evidence);
	while ((!one || verbose) && (one = next_sentence(&evidence, one)))
		say(out, "  %s", one);
	free(evidence.text);
	tell_change(out, scene, reason);
}

void tell_briefly(FILE *out, const struct scene *scene, const struct reason *reason, u64 whole)
{
	u32 part = (ratio(reason->stall, whole) + 50) / 100;

	fprintf(out, "  %u%% %s", part, cause_names[reason->cause.kind]);
	if (reason->cause.kind || reason->tasks.nr) {
		fputs(": ", out);
		tell_cause(out, scene, reason);
	} else {
		say(out, ".");
	}
}
