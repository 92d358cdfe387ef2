// SPDX-License-Identifier: GPL-2.0
/*
 * The file holds the banks of RAM end to end, in order of address, and leaves
 * out the holes between them. The kernel knows the banks, and its image lies
 * within one. So the image is found first, and then it is asked.
 */
#include <stdlib.h>

#include "layout.h"
#include "source/image/format/ram.h"

#define SHIFT_ALIGN	(2 * MIB)

u64 layout_end(const struct banks *banks)
{
	const struct bank *last = banks->count ? &banks->bank[banks->count - 1] : NULL;

	return last ? last->address + last->size : 0;
}

u64 layout_size(const struct banks *banks)
{
	u64 size = 0;

	for (size_t i = 0; i < banks->count; i++)
		size += banks->bank[i].size;
	return size;
}

int layout_add(struct banks *banks, u64 address, u64 size)
{
	u64 end = layout_end(banks);

	if (!size || address < end || address >= MEMORY_END || size > MEMORY_END - address)
		return fail("the kernel's map of its RAM is out of order");
	if (banks->count && address - end < HOLE_MIN)
		banks->bank[banks->count - 1].size += address + size - end;
	else
		*APPEND(banks->bank, banks->count) = (struct bank){ address, size };
	return 0;
}

void layout_use(struct kernel *k, struct banks banks)
{
	free(k->vm.mem->banks.bank);
	k->vm.mem->banks = banks;
	vm_flush(&k->vm);
}

/* The physical address of the variable by which the image is known. */
static u64 landmark(const struct kernel *k)
{
	u64 phys;

	return k->vm.arch->image_to_phys(k->vm.data, k->info.uts_name, &phys) ? phys : U64_MAX;
}

/* Holes tend to be whole GiB, so the roundest shifts go first. */
bool layout_next_image(struct kernel *k, struct layout_search *search)
{
	u64 phys = landmark(k), size = k->vm.mem->size;
	u64 least = phys < size ? 0 : phys - size + 1;
	struct banks banks = {};

	if (phys >= MEMORY_END)
		return false;
	if (search->step)
		search->shift += search->step == GIB ? GIB : 2 * search->step;
	else
		*search = (struct layout_search){ roundup(least, GIB), GIB };
	while (search->shift > phys) {
		if (search->step <= SHIFT_ALIGN)
			return false;
		search->step /= 2;
		/* The even multiples have been tried. */
		search->shift = roundup(least, search->step) | search->step;
	}
	*APPEND(banks.bank, banks.count) = (struct bank){ search->shift, size };
	layout_use(k, banks);
	return true;
}

int layout_blame_length(const struct kernel *k)
{
	return fail_cut("the Linux %s in it reaches past its %llu bytes", k->info.release,
			k->vm.mem->size);
}

/* Pass on the result of fail_cut(). A cut seldom leaves whole MiB. */
static int or_in_parts(const struct memory *mem, int ret)
{
	if (mem->size % MIB == 0)
		set_failure("%s. If NUMA nodes or DIMMs have files of their own, %s", failure(),
			    "join them all in order of address");
	return ret;
}

static bool keeps_image(const struct kernel *k, u64 shift)
{
	u64 phys = landmark(k), offset;

	return !ram_locate(k->vm.mem, phys, 1, &offset) && offset == phys - shift;
}

static int check(struct kernel *k, u64 end, int (*verify)(struct kernel *k))
{
	struct memory *mem = k->vm.mem;
	u64 offset;

	if (ram_locate(mem, end - 1, 1, &offset))
		return or_in_parts(mem, fail_cut("it has %llu bytes, but addresses run to %llu",
						 mem->size, end));
	return verify(k);
}

static bool next_guess(struct kernel *k, u64 shift, u64 round)
{
	struct banks banks = {};
	bool more = k->vm.arch->guess_banks(&banks, k->vm.mem->size, shift, round);

	layout_use(k, banks);
	return more;
}

/* A kdump kernel, for one, is told of only a little of the RAM. Hence the guesses. */
static int try_all(struct kernel *k, u64 shift, int (*verify)(struct kernel *k), char **error)
{
	struct memory *mem = k->vm.mem;
	bool stated;
	u64 end;

	if (k->vm.arch->ram_end(k, &end))
		return mem->overrun ? layout_blame_length(k) : -1;
	stated = !k->vm.arch->read_banks(k);
	if (stated && layout_size(&mem->banks) > mem->size)
		return or_in_parts(mem, fail_cut("it has %llu of the guest's %llu bytes",
						 mem->size, layout_size(&mem->banks)));
	for (u64 round = 0; stated || next_guess(k, shift, round++); stated = false) {
		if (!keeps_image(k, shift))
			continue;
		if (!check(k, end, verify))
			return 0;
		if (!*error)
			*error = xstrdup(failure());
	}
	return fail("%s", *error ?: "it is not a guest's RAM in order of address");
}

int layout_find(struct kernel *k, u64 shift, int (*verify)(struct kernel *k))
{
	char *first_error = NULL;
	int ret = try_all(k, shift, verify, &first_error);

	free(first_error);
	/* Wrong banks lead outside the file too, so that is no proof of a cut. */
	k->vm.mem->overrun = false;
	return ret;
}
