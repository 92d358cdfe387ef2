// SPDX-License-Identifier: GPL-2.0
/*
 * psi_system is the one group in the kernel's image, and its work item points
 * to a function that has a name. It also points to a per-CPU variable, from
 * which BTF gives the distance to all others.
 */
#include <bpf/btf.h>
#include <stdlib.h>

#include "deduce.h"

/* RR_TIMESLICE is this many times a second, in jiffies. */
#define SLICES_PER_SEC	10

/* The kernel's initialised data. */
struct data {
	u64 *words;
	u64 start;
	u64 end;
};

/* The address of the first word after @after that has this value, or 0. */
static u64 find_word(const struct data *data, u64 after, u64 value)
{
	for (u64 i = 0; i < (data->end - data->start) / sizeof(u64); i++) {
		if (le64toh(data->words[i]) == value && data->start + i * sizeof(u64) > after)
			return data->start + i * sizeof(u64);
	}
	return 0;
}

/* The place of a per-CPU variable among them, or -1. */
static s64 per_cpu_offset(const struct btf *btf, const char *name)
{
	int id = btf__find_by_name_kind(btf, ".data..percpu", BTF_KIND_DATASEC);
	int variable = btf__find_by_name_kind(btf, name, BTF_KIND_VAR);
	const struct btf_type *section = id > 0 ? btf__type_by_id(btf, id) : NULL;

	for (int i = 0; section && variable > 0 && i < btf_vlen(section); i++) {
		if (btf_var_secinfos(section)[i].type == variable)
			return btf_var_secinfos(section)[i].offset;
	}
	return -1;
}

static int place_per_cpu(struct kernel *k, u64 pcpu)
{
	static const enum symbol wanted[] = { SYM_SYSTEM_PCPU, SYM_RUNQUEUES, SYM_PSI_SEQ };
	s64 known = per_cpu_offset(k->btf, k->symbols.name[SYM_SYSTEM_PCPU]);

	if (known < 0)
		return fail("the kernel's BTF has no per-CPU variables; give --vmlinux");
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		s64 offset = per_cpu_offset(k->btf, k->symbols.name[wanted[i]]);

		if (offset >= 0)
			k->symbols.address[wanted[i]] = pcpu - known + offset;
	}
	return 0;
}

/* The idle task never uses its slice. The period that follows from it must be there too. */
static int find_period(struct kernel *k, struct btf_search *types, const struct data *data)
{
	struct member member;
	u64 slice, hz, period_us;

	if (btf_integer(types, "task_struct.rt.time_slice", &member) ||
	    kernel_get(k, kernel_symbol(k, SYM_INIT_TASK), &member, &slice))
		return -1;
	hz = MAX(slice * SLICES_PER_SEC, 1);
	period_us = (2 * hz + 1) * (NSEC_PER_SEC / NSEC_PER_USEC) / hz;
	k->symbols.address[SYM_PSI_PERIOD] = find_word(data, 0, period_us * NSEC_PER_USEC);
	return 0;
}

static int search(struct kernel *k, struct btf_search *types, const struct data *data, u64 worker)
{
	/* Before init_task lies its stack, where any address may be left over. */
	u64 at = find_word(data, kernel_symbol(k, SYM_INIT_TASK), worker), pcpu;
	struct member function, per_cpu;

	if (!at)
		return fail("PSI is switched off in this kernel; boot it with psi=1. %s",
			    "If it is on, give --vmlinux");
	if (find_word(data, at, worker))
		return fail("more than one variable could be psi_system; give --vmlinux");
	if (btf_integer(types, "psi_group.avgs_work.work.func", &function) ||
	    btf_integer(types, "psi_group.pcpu", &per_cpu) ||
	    kernel_get(k, at - function.offset, &per_cpu, &pcpu))
		return -1;
	k->symbols.address[SYM_PSI_SYSTEM] = at - function.offset;
	return place_per_cpu(k, pcpu) ?: find_period(k, types, data);
}

/* The data begins with the first task's stack, and the release is linked last. */
int deduce_psi(struct kernel *k, u64 worker)
{
	struct data data = { .end = MAX(k->info.uts_name, kernel_symbol(k, SYM_CGROUP_ROOT)) };
	struct btf_search types = { .btf = k->btf };
	struct member stack;
	int ret;

	if (!worker)
		return fail("the kernel has no symbol psi_avgs_work: %s",
			    "it was built without CONFIG_PSI");
	if (btf_integer(&types, "task_struct.stack", &stack) ||
	    kernel_get(k, kernel_symbol(k, SYM_INIT_TASK), &stack, &data.start))
		return -1;
	data.words = vm_load(&k->vm, data.start, data.end);
	if (!data.words)
		return fail("cannot search the kernel's data: %s; give --vmlinux", failure());
	ret = search(k, &types, &data, worker);
	free(data.words);
	return ret;
}
