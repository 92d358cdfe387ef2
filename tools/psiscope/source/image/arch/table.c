// SPDX-License-Identifier: GPL-2.0
#include "rows.h"
#include "table.h"

static const struct arch *const table[] = {
	&arch_x86_64,
	&arch_arm64,
	NULL
};

static bool fits_header(const struct arch *arch, const struct memory *mem)
{
	return (!mem->elf_machine || mem->elf_machine == arch->elf_machine) &&
	       (!mem->uts_machine || !strcmp(mem->uts_machine, arch->uts_machine));
}

static int refuse(const char *before, const char *after)
{
	set_failure("%s", before);
	for (size_t i = 0; table[i]; i++)
		set_failure("%s %s%s", failure(), i ? "or " : "", table[i]->name);
	return fail("%s %s", failure(), after);
}

int arch_check_header(const struct memory *mem)
{
	for (size_t i = 0; table[i]; i++) {
		if (fits_header(table[i], mem))
			return 0;
	}
	return refuse("it is not the dump of an", "machine");
}

int arch_recognise(struct vm *vm, const char *vmcoreinfo)
{
	for (size_t i = 0; table[i]; i++) {
		vm->arch = table[i];
		vm->data = fits_header(vm->arch, vm->mem) ? vm->arch->recognise(vmcoreinfo) : NULL;
		if (vm->data)
			return 0;
	}
	return refuse("its VMCOREINFO is corrupt, or not of an", "kernel");
}
