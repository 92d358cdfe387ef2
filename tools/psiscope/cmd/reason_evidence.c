// SPDX-License-Identifier: GPL-2.0
/* The figures behind each kind of reason. The first sentence must stand alone. */
#include "reason_words.h"
#include "util/units.h"

#define NAMED_CGROUPS	3
/* A disk with less of the window than this, in hundredths of a percent, is as good as idle. */
#define DISK_IDLE	100

static void tell_throttling(FILE *out, const struct scene *scene, const struct usage *limit)
{
	say(out, "cpu.stat of %s: throttled in %llu of %llu periods, for %s.",
	    cgroup_name(scene, limit->cgroup), limit->counter[CPU_THROTTLES],
	    limit->counter[CPU_PERIODS], duration(limit->counter[CPU_THROTTLED_US] * NSEC_PER_USEC).s);
}

static void tell_holders(FILE *out, const struct scene *scene, const struct reason *reason)
{
	if (!reason->holders.nr) {
		say(out, "cpu.stat shows %s here or above; the module would name who had the CPU.",
		    cpu_throttled(scene, reason->cgroup) ? "no more throttling" : "no throttling");
		return;
	}
	fputs("Meanwhile the CPU ran ", out);
	for (size_t i = 0; i < reason->holders.nr && i < NAMED_CGROUPS; i++) {
		const struct party *holder = &reason->holders.list[i];

		if (i && ratio(holder->ns, reason->behind) < NOTABLE)
			break;
		fprintf(out, "%s%s for %s", i ? ", " : "tasks of ",
			cgroup_name(scene, holder->who.cgroup),
			percent(ratio(holder->ns, reason->behind)).s);
	}
	say(out, " of the wait.");
}

static void tell_memory_limit(FILE *out, const struct scene *scene, const struct cause *cause)
{
	const struct usage *limit = cause->limit;
	bool high = cause->file == LIMIT_MEMORY_HIGH;
	u64 hits = limit->counter[high ? HIGH_HITS : MAX_HITS];
	bool stuck = !machine_of(scene)->gauge[SWAP_TOTAL] &&
		     limit->gauge[MEMORY_ANON] > limit->gauge[high ? MEMORY_HIGH : MEMORY_MAX] / 10 * 9;

	fprintf(out, "%s has %s, with %llu %s event%s; ", cgroup_name(scene, limit->cgroup),
		bytes(limit->gauge[MEMORY_USED]).s, hits, high ? "high" : "max", plural(hits));
	if (stuck)
		say(out, "nothing to reclaim: %s is anonymous, with no swap.",
		    bytes(limit->gauge[MEMORY_ANON]).s);
	else
		say(out, "%s was reclaimed.",
		    bytes(limit->counter[PAGES_RECLAIMED] * scene->evidence.page_size).s);
	if (limit->counter[OOM_KILLS])
		say(out, "It ran out of memory altogether %llu time%s.", limit->counter[OOM_KILLS],
		    plural(limit->counter[OOM_KILLS]));
}

static void tell_shortage(FILE *out, const struct scene *scene)
{
	const struct usage *machine = machine_of(scene);

	say(out, "%s of %s is available; %llu direct reclaim%s, and kswapd scanned %s.",
	    bytes(machine->gauge[MEMORY_AVAILABLE]).s, bytes(machine->gauge[MEMORY_MAX]).s,
	    machine->counter[ALLOC_STALLS], plural(machine->counter[ALLOC_STALLS]),
	    bytes(machine->counter[KSWAPD_SCANS] * scene->evidence.page_size).s);
}

static void tell_refaults(FILE *out, const struct scene *scene, const struct reason *reason)
{
	const struct usage *usage = memory_usage_of(scene, reason->cgroup);
	u64 page = scene->evidence.page_size;

	fprintf(out, "%s got back ", usage == machine_of(scene) ? "The machine" :
								  cgroup_name(scene, usage->cgroup));
	if (reason->cause.kind == CAUSE_REFAULT)
		say(out, "%s of file pages that it had lost.",
		    bytes(usage->counter[FILE_REFAULTS] * page).s);
	else if (usage->counter[ZSWAP_INS])
		say(out, "%s from swap, %s of it from compressed memory.",
		    bytes(MAX(usage->counter[ANON_REFAULTS], usage->counter[ZSWAP_INS]) * page).s,
		    bytes(usage->counter[ZSWAP_INS] * page).s);
	else
		say(out, "%s from swap.", bytes(usage->counter[ANON_REFAULTS] * page).s);
}

static void tell_io_limit(FILE *out, const struct scene *scene, const struct cause *cause)
{
	const struct device *disk = usage_device(machine_of(scene), cause->device->number);
	u64 rate = prorate(cause->device->done[cause->rate], NSEC_PER_SEC, cause->limit->elapsed);

	fprintf(out, "io.stat of %s: ", cgroup_name(scene, cause->limit->cgroup));
	if (cause->rate < READS)
		fprintf(out, "%s/s %s", bytes(rate).s, cause->rate == READ_BYTES ? "read" : "written");
	else
		fprintf(out, "%llu %s/s", rate, cause->rate == READS ? "reads" : "writes");
	fprintf(out, ", %s of the limit",
		percent(prorate(WHOLE, rate, cause->device->limit[cause->rate])).s);
	if (disk)
		fprintf(out, "; %s was busy %s of the time", disk->name,
			percent(ratio(disk->busy, machine_of(scene)->elapsed)).s);
	say(out, ".");
}

/* The busiest of the disks that the cgroup used, or of all if that is unknown. */
static void tell_disk(FILE *out, const struct scene *scene, const struct reason *reason)
{
	const struct usage *machine = machine_of(scene), *own = usage_of(scene, reason->cgroup);
	const struct device *busiest = NULL;
	bool its_own = false;

	for_each_of(disk, machine->devices, machine->nr_devices) {
		const struct device *used = usage_device(own, disk->number);
		bool mine = used && used->done[READS] + used->done[WRITES];

		if (!busiest || mine > its_own || (mine == its_own && disk->busy > busiest->busy)) {
			busiest = disk;
			its_own = mine;
		}
	}
	if (!busiest || ratio(busiest->busy, machine->elapsed) < DISK_IDLE)
		say(out, "No disk was busy: a wait in io_uring, or on a network, can be iowait too.");
	else
		say(out, "%s%s (%s) was busy %s of the time, and no io.max was reached.",
		    its_own ? "" : "The busiest disk, ", busiest->name, busiest->number,
		    percent(ratio(busiest->busy, machine->elapsed)).s);
}

/* The system's cpu_full grows only while a CPU runs nothing; whose is it, if not this one's? */
static bool left_cpu_idle(const struct scene *scene, const struct cgroup_entry *cgroup)
{
	const struct cgroup_table *table = &scene->table;
	const struct cgroup_entry *root = cgroup_table_find(table, PSISCOPE_ROOT_CGROUP);

	for_each_of(other, table->entries, table->nr) {
		if (other->level[PSISCOPE_CPU_SOME] >= NOTABLE &&
		    !cgroup_table_within(table, cgroup->group.id, other->group.id))
			return false;
	}
	return root && root->level[PSISCOPE_CPU_FULL] * 2 > root->level[PSISCOPE_CPU_SOME];
}

static void tell_lack(FILE *out, const struct scene *scene, const struct reason *reason)
{
	const struct evidence *evidence = &scene->evidence;

	if (!evidence->has_host && reason->state == PSISCOPE_CPU_SOME &&
	    left_cpu_idle(scene, reason->cgroup))
		say(out, "It is runnable with nothing on the CPU, as under cpu.max; %s",
		    "the source has no limits.");
	else if (!evidence->has_host)
		say(out, "The source has no limits or counters; explain on the machine itself would.");
	else if (reason->cgroup->group.id != PSISCOPE_ROOT_CGROUP &&
		 !usage_of(scene, reason->cgroup)->cgroup)
		say(out, "Its limits and counters could not be read; mount cgroup v2 in full.");
	else if (hides_cgroups(scene, reason->cgroup))
		say(out, "It may be a limit of a cgroup below, whose own pressure was not read.");
	else if (!evidence->has_stalls && reason->state == PSISCOPE_CPU_SOME &&
		 may_be_waking(scene, reason->cgroup))
		say(out,
		    "The waits may be short ones, for an idle CPU to wake; the module would tell.");
	else if (!evidence->has_stalls)
		say(out, "No counter in view accounts for it; the module would say where tasks stall.");
	else if (!reason->tasks.nr)
		say(out, "The module has no task's stall for this time%s.",
		    evidence->stalls.lost ? ", and lost some: raise its stall_accounts" : "");
	else if (reason->state == PSISCOPE_CPU_SOME)
		say(out, "No task had the CPU and no cpu.max in view throttled: %s",
		    "an idle CPU may be slow to wake.");
	else
		say(out, "Neither the site nor a counter of the cgroup accounts for it.");
}

static void tell_counters(FILE *out, const struct scene *scene, const struct reason *reason)
{
	const struct cause *cause = &reason->cause;

	if (cause->kind == CAUSE_REFAULT || cause->kind == CAUSE_SWAP_IN)
		tell_refaults(out, scene, reason);

	if (cause->kind == CAUSE_CPU_LIMIT)
		tell_throttling(out, scene, cause->limit);
	else if (cause->kind == CAUSE_CPU_CONTENTION)
		tell_holders(out, scene, reason);
	else if (cause->file == LIMIT_IO_MAX)
		tell_io_limit(out, scene, cause);
	else if (cause->limit)
		tell_memory_limit(out, scene, cause);
	else if (cause->kind == CAUSE_IO_WAIT)
		tell_disk(out, scene, reason);
	else if (cause->kind == CAUSE_COMPACTION)
		say(out, "Allocations stalled for compaction %llu times.",
		    machine_of(scene)->counter[COMPACT_STALLS]);
	else if (cause->kind == CAUSE_MEMORY_GLOBAL || reason->culprit.cgroup)
		tell_shortage(out, scene);
	else
		say(out, "No limit in view was hit in this window.");
}

void tell_evidence(FILE *out, const struct scene *scene, const struct reason *reason)
{
	const struct party *task = reason->tasks.list;

	if (reason->cause.kind == CAUSE_UNKNOWN)
		tell_lack(out, scene, reason);
	else
		tell_counters(out, scene, reason);

	if (*reason->site)
		say(out, "The site with the most time is %s().", reason->site);
	else if (reason->cause.kind && reason->state == PSISCOPE_MEM_SOME)
		say(out, "Counters cannot divide the time; the sites in the module's stalls would.");
	if (task && task->ns && scene->evidence.has_stalls)
		say(out, "%s %s lost %s to this.", task->who.tid ? "Task" : "The tasks named",
		    task->who.comm, duration(task->ns).s);
	if (scene->window.exact && ratio(reason->cgroup->window.elapsed, scene->window.elapsed) < 9000)
		say(out, "The cgroup was followed for %s of the window.",
		    duration(reason->cgroup->window.elapsed).s);
}
