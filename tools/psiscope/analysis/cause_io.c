// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel does not count the time for which io.max holds a request back. But
 * a cgroup that is held gets just its limit, and leaves the disk idle meanwhile.
 */
#include "cause.h"
#include "util/units.h"
#include "util/util.h"

/* A rate is at its limit from this part of it, in hundredths of a percent. */
#define AT_LIMIT	8500

static enum io_rate requests_of(enum io_rate rate)
{
	return rate == READ_BYTES || rate == READS ? READS : WRITES;
}

static u64 total(const struct usage *usage, enum io_rate rate)
{
	u64 sum = 0;

	for (size_t i = 0; i < usage->nr_devices; i++)
		sum += usage->devices[i].done[rate];
	return sum;
}

/* Whether a limit above @own is in its way: it used that device so, or nothing is known. */
static bool concerns(const struct usage *own, const struct device *device, enum io_rate rate)
{
	const struct device *used = usage_device(own, device->number);

	return (used && used->done[requests_of(rate)]) || !(total(own, READS) + total(own, WRITES));
}

/* How much of @stall, a cgroup's time in iowait, this one limit accounts for. */
static u64 held_by(const struct scene *scene, const struct cause *cause, u64 stall)
{
	const struct device *device = cause->device;
	const struct device *disk = usage_device(machine_of(scene), device->number);
	u64 requests = device->done[requests_of(cause->rate)], idle;
	/* The least time in which the limit lets this much pass, and the request that is waiting. */
	u64 takes = prorate(prorate(NSEC_PER_SEC, device->done[cause->rate],
				    device->limit[cause->rate]), requests + 1, requests);

	if (ratio(takes, cause->limit->elapsed) >= AT_LIMIT)
		return stall;
	idle = disk ? stall - MIN(stall, disk->busy) : 0;
	return idle * 2 >= stall && takes * 2 >= idle ? idle : 0;
}

static u64 find_limit(const struct scene *scene, const struct cgroup_entry *cgroup, u64 stall,
		      struct cause *found)
{
	const struct usage *own = usage_of(scene, cgroup);
	struct cause cause = { .kind = CAUSE_IO_LIMIT, .file = LIMIT_IO_MAX };
	u64 most = 0, fullest = 0;

	for (; cgroup; cgroup = parent_of(scene, cgroup)) {
		cause.limit = usage_of(scene, cgroup);
		for (size_t i = 0; i < cause.limit->nr_devices * NR_IO_RATES; i++) {
			u64 held, full;

			cause.device = &cause.limit->devices[i / NR_IO_RATES];
			cause.rate = i % NR_IO_RATES;
			if (cause.device->limit[cause.rate] == NO_LIMIT ||
			    !concerns(own, cause.device, cause.rate))
				continue;
			held = held_by(scene, &cause, stall);
			full = prorate(WHOLE, cause.device->done[cause.rate],
				       cause.device->limit[cause.rate]);
			if (held > most || (held && held == most && full > fullest)) {
				most = held;
				fullest = full;
				*found = cause;
			}
		}
	}
	return most;
}

/* The kind of page that most of a cgroup's I/O brought back after its eviction, or none. */
static enum cause_kind rereads(const struct scene *scene, const struct cgroup_entry *cgroup)
{
	const struct usage *own = usage_of(scene, cgroup), *memory = memory_usage_of(scene, cgroup);
	u64 file = memory->counter[FILE_REFAULTS], anon = memory->counter[ANON_REFAULTS];
	u64 read = total(own, READ_BYTES) ?: machine_of(scene)->counter[READ_KIB] * 1024;

	anon -= MIN(anon, memory->counter[ZSWAP_INS]);
	if (!read || (file + anon) * scene->evidence.page_size * 2 < read ||
	    total(own, WRITE_BYTES) > read * 2)
		return CAUSE_UNKNOWN;
	/* The machine's refaults may all be another cgroup's. */
	if (memory != own && !cgroup->window.growth[PSISCOPE_MEM_SOME])
		return CAUSE_UNKNOWN;
	return anon > file ? CAUSE_SWAP_IN : CAUSE_REFAULT;
}

void io_causes(struct shares *shares, const struct scene *scene, struct share whole)
{
	const struct cgroup_entry *cgroup = whole.cgroup;
	u64 stall = cgroup->window.growth[PSISCOPE_IO_SOME] ?: whole.ns;
	const char *site = whole.line->site;
	struct cause cause = {};

	/* iocost's own waits. */
	if (begins(site, "ioc_") || begins(site, "blkcg_")) {
		share_out(shares, &whole, (struct cause){ .kind = CAUSE_IO_LIMIT }, whole.ns);
		return;
	}
	/* A limit that cannot be read cannot be ruled out. */
	if (!scene->evidence.has_host ||
	    (cgroup->group.id != PSISCOPE_ROOT_CGROUP && !usage_of(scene, cgroup)->cgroup)) {
		share_out(shares, &whole, cause, whole.ns);
		return;
	}

	stall = prorate(whole.ns, find_limit(scene, cgroup, stall, &cause), stall);
	share_out(shares, &whole, cause, stall);

	cause = (struct cause){ .kind = hides_cgroups(scene, cgroup) ? CAUSE_UNKNOWN : CAUSE_IO_WAIT };
	if ((!*site || strstr(site, "folio_") || strstr(site, "swap_")) && rereads(scene, cgroup))
		cause = evicted_by(scene, cgroup, rereads(scene, cgroup));
	share_out(shares, &whole, cause, whole.ns);
}
