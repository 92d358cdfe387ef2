// SPDX-License-Identifier: GPL-2.0
/*
 * RAM outlives a reboot, so it may hold the VMCOREINFO of an earlier kernel,
 * and even all of that kernel's image, since KASLR puts the next one elsewhere.
 * A candidate is accepted once its page tables lead to run queues of its own.
 * Another kernel version may leave even those alone, so the architecture must
 * also find that it booted last.
 */
#include <bpf/btf.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "arch/table.h"
#include "attach.h"
#include "kernel/kallsyms.h"
#include "kernel/setup.h"

struct attempt {
	struct kernel *k;
	struct memory *mem;
	const struct vmlinux *vmlinux;
	const char *text;
	/* Of the candidate that came furthest: the steps it took, and its error. */
	size_t steps;
	char *error;
};

/* The fields of a utsname are the same in every kernel, and in the C library. */
static bool release_matches(struct kernel *k)
{
	const struct vmcoreinfo *info = &k->info;
	char release[sizeof(info->release)];

	return !kernel_string(k, info->uts_name + offsetof(struct utsname, release),
			      release, sizeof(release)) && !strcmp(release, info->release);
}

static int find_architecture(struct attempt *attempt)
{
	return arch_recognise(&attempt->k->vm, attempt->text);
}

/* Nothing records at which addresses a bare file lies, but only the true ones fit. */
static bool next_banks(struct kernel *k)
{
	struct memory *mem = k->vm.mem;

	vm_flush(&k->vm);
	return mem->bare && k->vm.arch->next_banks(mem->banks, mem->size);
}

static int find_image(struct attempt *attempt)
{
	struct memory *mem = attempt->mem;
	struct kernel *k = attempt->k;
	bool outside = true;

	memset(mem->banks, 0, sizeof(mem->banks));
	next_banks(k);
	do {
		mem->overrun = false;
		if (release_matches(k))
			return 0;
		outside &= mem->overrun;
	} while (next_banks(k));

	mem->overrun = outside;
	return fail("it names Linux %s, but that kernel is not in it: %s", k->info.release,
		    mem->bare ? "the file is cut short, or stale; copy it again, whole" :
				"the dump leaves it out, or the name is stale");
}

static int find_symbols(struct attempt *attempt)
{
	struct kernel *k = attempt->k;

	symbols_init(&k->symbols, k->vm.arch->symbols);
	if (vmlinux_apply(attempt->vmlinux, &k->info, k->vm.arch, &k->symbols) ||
	    (!kernel_symbol(k, SYM_STEXT) && kallsyms_read(&k->vm, &k->info, &k->symbols)))
		return -1;
	return setup_symbols(k) ?: symbols_need(&k->symbols, SYM_MAX_PFN);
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
	raw = vm_load(&k->vm, start, end);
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
	return setup_cpus(attempt->k);
}

int attach_verify(struct kernel *k)
{
	u64 idle;

	if (kernel_get(k, kernel_symbol(k, SYM_RUNQUEUES) + k->cpus[0].offset,
		       &k->schema.rq.idle, &idle))
		return -1;
	if (idle != kernel_symbol(k, SYM_INIT_TASK) || !k->vm.arch->booted_last(k))
		return fail("Linux %s is in it, but another boot has taken its place",
			    k->info.release);
	return 0;
}

static int blame_length(const struct kernel *k)
{
	return fail_cut("the Linux %s in it reaches past its %llu bytes", k->info.release,
			k->vm.mem->size);
}

/* A file with a header has proven its length, and may leave out any free page. */
static int check_length(struct kernel *k)
{
	u64 pages;
	u8 byte;

	if (!k->vm.mem->bare)
		return 0;
	if (kernel_integer(k, kernel_symbol(k, SYM_MAX_PFN), sizeof(u64), &pages))
		return blame_length(k);
	if (memory_read_once(k->vm.mem, pages * k->info.page_size - 1, &byte, 1))
		return fail_cut("it has %llu bytes, and the guest's addresses run to %llu",
				k->vm.mem->size, pages * k->info.page_size);
	return 0;
}

static int check_memory(struct kernel *k)
{
	if (check_length(k))
		return -1;
	if (k->vm.arch->attach(k) || attach_verify(k) || setup_check_cpus(k))
		return fail("the kernel is stale or corrupt: %s", failure());
	return 0;
}

static int find_banks(struct attempt *attempt)
{
	char *first;

	if (!check_memory(attempt->k))
		return 0;
	first = xstrdup(failure());
	while (next_banks(attempt->k)) {
		if (release_matches(attempt->k) && !check_memory(attempt->k)) {
			free(first);
			return 0;
		}
	}
	/* Wrong banks lead outside the file too, so only check_length() proves a cut. */
	attempt->mem->overrun = false;
	set_failure("%s", first);
	free(first);
	return -1;
}

static bool try_candidate(const struct vmcoreinfo *info, const char *text, void *arg)
{
	static int (*const steps[])(struct attempt *) = {
		find_architecture, find_image, find_symbols, find_types, find_cpus, find_banks,
	};
	struct attempt *attempt = arg;
	struct memory *mem = attempt->mem;
	struct kernel *k = attempt->k;
	size_t done = 0;

	attempt->text = text;
	mem->overrun = false;
	k->vm.mem = mem;
	k->info = *info;
	kernel_begin(k);
	while (!steps[done++](attempt)) {
		if (done == ARRAY_SIZE(steps))
			return true;
	}

	/* Whatever a step makes of a table that it cannot read, the file is to blame. */
	if (mem->overrun)
		blame_length(k);
	if (done > attempt->steps) {
		free(attempt->error);
		attempt->error = xstrdup(failure());
		attempt->steps = done;
	}
	memset(mem->banks, 0, sizeof(mem->banks));
	mem->banks[0].size = mem->size;
	setup_undo(k);
	return false;
}

int attach_kernel(struct kernel *k, struct memory *mem, const struct vmlinux *vmlinux)
{
	struct attempt attempt = { .k = k, .mem = mem, .vmlinux = vmlinux };
	int ret;

	if (arch_check_header(mem) || (mem->ops->load && mem->ops->load(mem)))
		return -1;
	ret = vmcoreinfo_search(mem, try_candidate, &attempt);
	if (ret && attempt.error)
		set_failure("%s", attempt.error);
	free(attempt.error);
	return ret ?: setup_psi(k);
}
