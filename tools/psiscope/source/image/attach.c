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

#include "arch/layout.h"
#include "arch/table.h"
#include "attach.h"
#include "kernel/kallsyms.h"
#include "kernel/setup.h"

struct attempt {
	struct kernel *k;
	struct memory *mem;
	const struct vmlinux *vmlinux;
	const char *text;
	struct layout_search search;
	bool image_found;
	/* Its kallsyms has only functions. */
	bool nameless;
	/* Of the candidate that came furthest: how far, and its error. */
	size_t rank;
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

static int find_image(struct attempt *attempt)
{
	struct memory *mem = attempt->mem;
	struct kernel *k = attempt->k;
	u64 phys;

	attempt->image_found = !mem->bare && release_matches(k);
	while (mem->bare && !attempt->image_found && layout_next_image(k, &attempt->search))
		attempt->image_found = release_matches(k);
	mem->overrun = false;
	if (attempt->image_found)
		return 0;

	if (mem->bare && k->vm.arch->image_to_phys(k->vm.data, k->info.uts_name, &phys) &&
	    phys + sizeof(struct utsname) > mem->size)
		return layout_blame_length(k);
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
	attempt->nameless = !kernel_symbol(k, SYM_INIT_TASK) && k->vm.arch->find_exports;
	if (!attempt->nameless)
		return setup_symbols(k);
	if (k->vm.arch->find_exports(k))
		return fail("%s; without CONFIG_KALLSYMS_ALL, give --vmlinux", failure());
	return kernel_symbol(k, SYM_INIT_TASK) ? 0 : setup_symbols(k);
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
	struct kernel *k = attempt->k;

	if (attempt->nameless && (k->vm.arch->find_psi(k) || setup_symbols(k)))
		return -1;
	return setup_cpus(k);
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

static int check_memory(struct kernel *k)
{
	if (k->vm.arch->attach(k) || attach_verify(k) || setup_check_cpus(k))
		return fail("the kernel is stale or corrupt: %s", failure());
	return 0;
}

/* A file with a header states its addresses, and has proven its length. */
static int find_rest(struct attempt *attempt)
{
	if (attempt->mem->bare)
		return layout_find(attempt->k, attempt->search.shift, check_memory);
	return check_memory(attempt->k);
}

static bool try_image(struct attempt *attempt, const struct vmcoreinfo *info)
{
	static int (*const steps[])(struct attempt *) = {
		find_architecture, find_image, find_symbols, find_types, find_cpus, find_rest,
	};
	struct memory *mem = attempt->mem;
	struct kernel *k = attempt->k;
	size_t done = 0;

	attempt->image_found = false;
	mem->overrun = false;
	mem->lack[0] = '\0';
	k->vm.mem = mem;
	k->info = *info;
	kernel_begin(k);
	while (!steps[done++](attempt)) {
		if (done == ARRAY_SIZE(steps))
			return true;
	}

	/* Whatever a step makes of a table that it cannot read, the file is to blame. */
	if (mem->overrun)
		layout_blame_length(k);
	/* If the dump lacks a part of its own kernel, no remains of another matter. */
	if (memory_blame(mem) && info->from_note)
		done += ARRAY_SIZE(steps);
	if (done > attempt->rank) {
		free(attempt->error);
		attempt->error = xstrdup(failure());
		attempt->rank = done;
	}
	layout_use(k, (struct banks){});
	setup_undo(k);
	return false;
}

/* A bare file may hold several images of one release. */
static bool try_candidate(const struct vmcoreinfo *info, const char *text, void *arg)
{
	struct attempt *attempt = arg;

	attempt->text = text;
	attempt->search = (struct layout_search){};
	while (!try_image(attempt, info)) {
		if (!attempt->mem->bare || !attempt->image_found)
			return false;
	}
	return true;
}

int attach_kernel(struct kernel *k, struct memory *mem, const struct vmlinux *vmlinux)
{
	struct attempt attempt = { .k = k, .mem = mem, .vmlinux = vmlinux };
	int ret;

	if (arch_check_header(mem) || (mem->ops->load && mem->ops->load(mem)))
		return -1;
	ret = vmcoreinfo_search(mem, try_candidate, &attempt);
	/* The search passes over pages that a dump is right to lack. */
	mem->lack[0] = '\0';
	if (ret && attempt.error)
		set_failure("%s", attempt.error);
	free(attempt.error);
	return ret ?: setup_psi(k);
}
