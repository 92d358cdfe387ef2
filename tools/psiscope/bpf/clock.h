/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When PSI made a change. A hook runs microseconds later, which is too late for short stalls to
 * add up to PSI's sum. But PSI leaves the time in state_start, in each group that it changes.
 * No helper reads that clock, and the root cgroup has no pointer to its group. So a reading is
 * turned into the time of bpf_ktime_get_ns(), which stands in wherever there is none.
 */
#ifndef PSISCOPE_BPF_CLOCK_H
#define PSISCOPE_BPF_CLOCK_H

#include "cpu_log.h"

/* NTP can part the two clocks by 50 us in this time. */
#define SYNC_NS		(100ULL * NSEC_PER_MSEC)

/* Only its address is of use. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, u32);
	__type(value, u64);
} per_cpu SEC(".maps");

static __always_inline u64 address_of(struct psi_clock *clock, const void *pointer)
{
	WRITE_ONCE(clock->address, (u64)pointer);
	return READ_ONCE(clock->address);
}

/*
 * Call it on the clock's own CPU. The BTF of Linux 5.10 has no per-CPU variables. But a per-CPU
 * map holds a per-CPU pointer, and a lookup gives what that is on this CPU.
 */
static __always_inline void find_per_cpu_offset(struct psi_clock *clock)
{
	const struct bpf_array *array = (const void *)address_of(clock, &per_cpu);
	const u64 *here = bpf_map_lookup_elem(&per_cpu, &(u32){ 0 });
	u64 pointer;

	if (here && !bpf_core_read(&pointer, sizeof(pointer), &array->pptrs))
		clock->per_cpu_offset = address_of(clock, here) - pointer;
}

/* NULL for the root, and without the pressure of cgroups. */
static __always_inline const void *per_cpu_part_of(const struct cgroup *cgroup)
{
	const struct cgroup___embeds *older = (const void *)cgroup;
	const struct psi_group *group;

	if (bpf_core_field_exists(older->psi.pcpu))
		return older->psi.pcpu;
	if (!bpf_core_field_exists(cgroup->psi))
		return NULL;
	group = cgroup->psi;
	if (!group)
		return NULL;
	return group->pcpu;
}

/* Returns 0 unless @cgroup has changed on this CPU since the reading before. */
static __always_inline u64 read_psi_clock(struct psi_clock *clock, const struct cgroup *cgroup)
{
	u64 part = address_of(clock, per_cpu_part_of(cgroup)), reading;
	const struct psi_group_cpu *groupc = (const void *)(part + clock->per_cpu_offset);

	if (!part || !clock->per_cpu_offset)
		return 0;
	reading = BPF_CORE_READ(groupc, state_start);
	if (reading <= clock->latest)
		return 0;
	clock->latest = reading;
	return reading;
}

static __always_inline u64 time_of(struct psi_clock *clock, u64 reading)
{
	if (!reading)
		return bpf_ktime_get_ns();
	if (reading - clock->synced > SYNC_NS) {
		clock->synced = reading;
		clock->lead = bpf_ktime_get_ns() - reading;
	}
	return reading + clock->lead;
}

static __always_inline u64 change_time(struct psi_clock *clock, const struct cgroup *cgroup)
{
	return time_of(clock, read_psi_clock(clock, cgroup));
}

/* A switch leaves alone the cgroups that have both tasks, unless one of them goes to sleep. */
static __always_inline u64 switch_time(struct psi_clock *clock, const struct cgroup *from,
				       const struct cgroup *to, bool sleeps)
{
	u64 reading = 0;

	if (!clock->per_cpu_offset)
		find_per_cpu_offset(clock);
	if (from != to || sleeps)
		reading = read_psi_clock(clock, to);
	if (from != to && !reading)
		reading = read_psi_clock(clock, from);
	return time_of(clock, reading);
}

#endif
