// SPDX-License-Identifier: GPL-2.0
#include <bpf/btf.h>
#include <stdlib.h>

#include "setup.h"

#define HZ_MIN	10
#define HZ_MAX	10000

int setup_symbols(struct kernel *k)
{
	static const enum symbol needed[] = {
		SYM_RUNQUEUES, SYM_PER_CPU_OFFSET, SYM_POSSIBLE_MASK, SYM_ONLINE_MASK,
	};

	if (symbols_need(&k->symbols, SYM_INIT_TASK))
		return fail("%s; without CONFIG_KALLSYMS_ALL, give --vmlinux", failure());
	for (size_t i = 0; i < ARRAY_SIZE(needed); i++) {
		if (symbols_need(&k->symbols, needed[i]))
			return -1;
	}
	return 0;
}

int setup_types(struct kernel *k)
{
	struct btf_search types = { .btf = k->btf };
	struct member member;

	if (btf_member(&types, "psi_group", &member))
		return fail("%s: it was built without CONFIG_PSI", failure());
	if (btf_member(&types, "psi_group.parent", &member))
		return fail("Linux %s is too old: PSI must be as in 6.1 or later", k->info.release);
	return schema_load(&k->schema, k->btf, SCHEMA_PSI);
}

int setup_cpus(struct kernel *k)
{
	u8 mask[PSISCOPE_MAX_CPUS / 8] = {};
	size_t size;

	if (schema_load(&k->schema, k->btf, SCHEMA_CPUS))
		return -1;
	size = MIN((size_t)k->schema.cpumask.size * k->schema.cpumask.count, sizeof(mask));
	if (kernel_read(k, kernel_symbol(k, SYM_POSSIBLE_MASK) + k->schema.cpumask.offset,
			mask, size))
		return -1;

	for (u32 id = 0; id < PSISCOPE_MAX_CPUS; id++) {
		if (!(mask[id / 8] & BIT(id % 8)))
			continue;
		k->cpus = xgrow(k->cpus, k->nr_cpus, sizeof(*k->cpus));
		k->cpus[k->nr_cpus].id = id;
		if (kernel_integer(k, kernel_symbol(k, SYM_PER_CPU_OFFSET) + id * sizeof(u64),
				   sizeof(u64), &k->cpus[k->nr_cpus++].offset))
			return -1;
	}
	return k->nr_cpus ? 0 : fail("the kernel is corrupt: it has no possible CPU");
}

int setup_check_cpus(struct kernel *k)
{
	for (const struct kernel_cpu *cpu = k->cpus; cpu < k->cpus + k->nr_cpus; cpu++) {
		u64 id;

		if (kernel_get(k, kernel_symbol(k, SYM_RUNQUEUES) + cpu->offset,
			       &k->schema.rq.cpu, &id) || id != cpu->id)
			return fail("CPU %u has no run queue", cpu->id);
	}
	return 0;
}

static int need_clocks(const struct kernel *k)
{
	if (!k->schema.tick_raw.count)
		return 0;
	return symbols_need(&k->symbols, SYM_CLOCK_STABLE) ?:
	       symbols_need(&k->symbols, SYM_CLOCK_OFFSET) ?:
	       symbols_need(&k->symbols, SYM_CLOCK_DATA);
}

int setup_check_system(struct kernel *k)
{
	u64 pcpu;

	if (kernel_get(k, kernel_symbol(k, SYM_PSI_SYSTEM), &k->schema.group.pcpu, &pcpu))
		return -1;
	if (pcpu != kernel_symbol(k, SYM_SYSTEM_PCPU))
		return fail("psi_system is corrupt: its pcpu is not system_group_pcpu");
	return 0;
}

int setup_psi(struct kernel *k)
{
	u64 jiffy;

	if (symbols_need(&k->symbols, SYM_PSI_SYSTEM))
		return fail("%s: it was built without CONFIG_PSI", failure());
	if (symbols_need(&k->symbols, SYM_PSI_PERIOD) ||
	    symbols_need(&k->symbols, SYM_SYSTEM_PCPU) ||
	    setup_types(k) || need_clocks(k) ||
	    (!k->schema.groupc.seq.count && symbols_need(&k->symbols, SYM_PSI_SEQ)) ||
	    setup_check_system(k) ||
	    kernel_integer(k, kernel_symbol(k, SYM_PSI_PERIOD), sizeof(u64), &k->period_ns))
		return -1;
	if (!k->period_ns)
		return fail("PSI is switched off in this kernel; boot it with psi=1");

	/* HZ is a macro, but the period is two seconds and one jiffy. */
	jiffy = k->period_ns - 2ULL * NSEC_PER_SEC;
	if (jiffy < NSEC_PER_SEC / HZ_MAX || jiffy > NSEC_PER_SEC / HZ_MIN)
		return fail("psi_period is corrupt: no HZ gives %llu ns", k->period_ns);
	k->hz = (NSEC_PER_SEC + jiffy / 2) / jiffy;
	return 0;
}

void setup_undo(struct kernel *k)
{
	btf__free(k->own_btf);
	free(k->vm.data);
	free(k->cpus);
	memset(k, 0, sizeof(*k));
}
