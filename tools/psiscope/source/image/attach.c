// SPDX-License-Identifier: GPL-2.0
/*
 * RAM outlives a reboot, so it may hold the VMCOREINFO of an earlier kernel,
 * and even all of that kernel's image, since KASLR puts the next one elsewhere.
 * A candidate is accepted once its page tables lead to run queues of its own.
 * Another kernel version may leave even those alone, but every boot puts the
 * trampoline for its CPUs at the top of low memory, so that must be its own too.
 */
#include <bpf/btf.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "attach.h"
#include "kallsyms.h"

#define HZ_MIN	10
#define HZ_MAX	10000

struct attempt {
	struct kernel *k;
	struct memory *mem;
	const struct vmlinux *vmlinux;
	/* Of the candidate that came furthest: the steps it took, and its error. */
	size_t steps;
	char *error;
};

/* The fields of a utsname are the same in every kernel, and in the C library. */
static bool release_matches(struct kernel *k)
{
	const struct vmcoreinfo *info = &k->paging.info;
	char release[sizeof(info->release)];

	return !kernel_string(k, info->uts_name + offsetof(struct utsname, release),
			      release, sizeof(release)) && !strcmp(release, info->release);
}

static int check_architecture(struct attempt *attempt)
{
	const struct vmcoreinfo *info = &attempt->k->paging.info;

	if (info->top_table < KERNEL_MAP || !info->image_size)
		return fail("the VMCOREINFO of %s is corrupt, or not of an x86-64 kernel",
			    info->release);
	return 0;
}

static int find_image(struct attempt *attempt)
{
	do {
		if (release_matches(attempt->k))
			return 0;
	} while (memory_move_hole(attempt->mem));
	return fail("it names Linux %s, but that kernel is not in it: cut short, or stale",
		    attempt->k->paging.info.release);
}

static int find_symbols(struct attempt *attempt)
{
	static const enum symbol needed[] = {
		SYM_INIT_TASK, SYM_RUNQUEUES, SYM_PER_CPU_OFFSET, SYM_POSSIBLE_MASK,
		SYM_ONLINE_MASK, SYM_MAX_PFN, SYM_CLOCK_STABLE, SYM_CLOCK_OFFSET, SYM_CLOCK_DATA,
		SYM_REAL_MODE, SYM_CPU_ENTRY,
	};
	struct kernel *k = attempt->k;

	if (vmlinux_apply(attempt->vmlinux, &k->paging.info, &k->symbols) ||
	    (!kernel_symbol(k, SYM_STEXT) && kallsyms_read(&k->paging, &k->symbols)))
		return -1;
	if (symbols_need(&k->symbols, SYM_INIT_TASK))
		return fail("%s; without CONFIG_KALLSYMS_ALL, give --vmlinux", failure());
	for (size_t i = 0; i < ARRAY_SIZE(needed); i++) {
		if (symbols_need(&k->symbols, needed[i]))
			return -1;
	}
	return 0;
}

static int find_types(struct attempt *attempt)
{
	struct kernel *k = attempt->k;
	u64 start = kernel_symbol(k, SYM_START_BTF), end = kernel_symbol(k, SYM_STOP_BTF);
	void *raw;

	k->btf = attempt->vmlinux->btf;
	if (k->btf)
		return 0;
	if (start == end)
		return fail("the kernel has no BTF (__start_BTF); give --vmlinux a file that has");
	raw = paging_load(&k->paging, start, end);
	if (!raw)
		return fail("cannot read the kernel's BTF: %s", failure());
	k->own_btf = btf__new(raw, end - start);
	k->btf = k->own_btf;
	free(raw);
	return k->btf ? 0 : fail("the kernel's BTF is corrupt, or too new for libbpf; %s",
				 "give --vmlinux");
}

static int find_cpus(struct attempt *attempt)
{
	struct kernel *k = attempt->k;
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

static int find_trampoline(struct kernel *k)
{
	u64 real_mode, header;

	k->trampoline = 0;
	/* A kdump kernel has put its own there before it writes the note. */
	if (k->paging.info.from_note)
		return 0;
	if (kernel_integer(k, kernel_symbol(k, SYM_REAL_MODE), sizeof(u64), &real_mode))
		return -1;
	/* Some paravirtual machines start their CPUs without one. */
	if (!real_mode)
		return 0;
	if (kernel_get(k, real_mode, &k->schema.trampoline.header, &header))
		return -1;
	k->trampoline = header + k->schema.trampoline.start.offset;
	return header ? 0 : fail("its trampoline has been overwritten");
}

static bool owns_trampoline(struct kernel *k)
{
	u64 entry;

	if (!k->trampoline)
		return true;
	return !memory_read(k->paging.mem, k->trampoline, &entry, sizeof(entry)) && entry &&
	       (entry == kernel_symbol(k, SYM_CPU_ENTRY) ||
		entry == kernel_symbol(k, SYM_CPU_ENTRY_SEV));
}

int attach_verify(struct kernel *k)
{
	u64 idle;

	if (kernel_get(k, kernel_symbol(k, SYM_RUNQUEUES) + k->cpus[0].offset,
		       &k->schema.rq.idle, &idle))
		return -1;
	if (idle != kernel_symbol(k, SYM_INIT_TASK) || !owns_trampoline(k))
		return fail("Linux %s is in it, but another boot has taken its place",
			    k->paging.info.release);
	return 0;
}

static int check_memory(struct kernel *k)
{
	struct memory *mem = k->paging.mem;
	u64 value;
	u8 byte;

	/* A dump has proven its length, and may leave out any free page. */
	if (!mem->dump &&
	    (kernel_integer(k, kernel_symbol(k, SYM_MAX_PFN), sizeof(u64), &value) ||
	     memory_read_once(mem, value * MEMORY_PAGE - 1, &byte, 1)))
		return fail("it is cut short, or only a part of the guest's %llu MiB of addresses",
			    value / (MIB / MEMORY_PAGE));

	paging_flush(&k->paging);
	if (find_trampoline(k) || attach_verify(k))
		return fail("the kernel is stale or corrupt: %s", failure());
	for (const struct kernel_cpu *cpu = k->cpus; cpu < k->cpus + k->nr_cpus; cpu++) {
		if (kernel_get(k, kernel_symbol(k, SYM_RUNQUEUES) + cpu->offset,
			       &k->schema.rq.cpu, &value) || value != cpu->id)
			return fail("the kernel is stale or corrupt: CPU %u has no run queue",
				    cpu->id);
	}
	return 0;
}

/* Nothing records the place of the hole, but only the true one fits. */
static int find_hole(struct attempt *attempt)
{
	char *first;

	if (!check_memory(attempt->k))
		return 0;
	first = xstrdup(failure());
	while (memory_move_hole(attempt->mem)) {
		if (release_matches(attempt->k) && !check_memory(attempt->k)) {
			free(first);
			return 0;
		}
	}
	set_failure("%s", first);
	free(first);
	return -1;
}

static bool try_candidate(const struct vmcoreinfo *info, void *arg)
{
	static int (*const steps[])(struct attempt *) = {
		check_architecture, find_image, find_symbols, find_types, find_cpus, find_hole,
	};
	struct attempt *attempt = arg;
	struct kernel *k = attempt->k;
	size_t done = 0;

	k->paging.mem = attempt->mem;
	k->paging.info = *info;
	kernel_begin(k);
	while (!steps[done++](attempt)) {
		if (done == ARRAY_SIZE(steps))
			return true;
	}

	if (done > attempt->steps) {
		free(attempt->error);
		attempt->error = xstrdup(failure());
		attempt->steps = done;
	}
	attempt->mem->low = attempt->mem->size;
	detach_kernel(k);
	return false;
}

static int find_psi(struct kernel *k)
{
	u64 pcpu, jiffy;

	if (symbols_need(&k->symbols, SYM_PSI_SYSTEM))
		return fail("%s: it was built without CONFIG_PSI", failure());
	if (symbols_need(&k->symbols, SYM_PSI_PERIOD) ||
	    symbols_need(&k->symbols, SYM_SYSTEM_PCPU) ||
	    schema_load(&k->schema, k->btf, SCHEMA_PSI) ||
	    (!k->schema.groupc.seq.count && symbols_need(&k->symbols, SYM_PSI_SEQ)) ||
	    kernel_get(k, kernel_symbol(k, SYM_PSI_SYSTEM), &k->schema.group.pcpu, &pcpu) ||
	    kernel_integer(k, kernel_symbol(k, SYM_PSI_PERIOD), sizeof(u64), &k->period_ns))
		return -1;
	if (pcpu != kernel_symbol(k, SYM_SYSTEM_PCPU))
		return fail("psi_system is corrupt: its pcpu is not system_group_pcpu");
	if (!k->period_ns)
		return fail("PSI is switched off in this kernel; boot it with psi=1");

	/* HZ is a macro, but the period is two seconds and one jiffy. */
	jiffy = k->period_ns - 2ULL * NSEC_PER_SEC;
	if (jiffy < NSEC_PER_SEC / HZ_MAX || jiffy > NSEC_PER_SEC / HZ_MIN)
		return fail("psi_period is corrupt: no HZ gives %llu ns", k->period_ns);
	k->hz = (NSEC_PER_SEC + jiffy / 2) / jiffy;
	return 0;
}

int attach_kernel(struct kernel *k, struct memory *mem, const struct vmlinux *vmlinux)
{
	struct attempt attempt = { .k = k, .mem = mem, .vmlinux = vmlinux };
	int ret = vmcoreinfo_search(mem, try_candidate, &attempt);

	if (ret && attempt.error)
		set_failure("%s", attempt.error);
	free(attempt.error);
	return ret ?: find_psi(k);
}

void detach_kernel(struct kernel *k)
{
	btf__free(k->own_btf);
	free(k->cpus);
	memset(k, 0, sizeof(*k));
}
