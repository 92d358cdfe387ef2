/* SPDX-License-Identifier: GPL-2.0 */
/* At which physical addresses a bare file lies. Nothing in the file states that. */
#ifndef PSISCOPE_IMAGE_LAYOUT_H
#define PSISCOPE_IMAGE_LAYOUT_H

#include "source/image/kernel/kernel.h"

/* A block of hot-plugged memory. A smaller gap is RAM that firmware has kept for itself. */
#define HOLE_MIN	(128 * MIB)

/**
 * struct layout_search - for a kernel's image in the file; start it zeroed
 * @shift: the image's physical address, less its offset in the file
 * @step: the alignment of the shifts that are being tried
 */
struct layout_search {
	u64 shift;
	u64 step;
};

/* Step to the next place where the image may be, and make it readable. False after the last. */
bool layout_next_image(struct kernel *k, struct layout_search *search);

/**
 * layout_find() - place the rest of the file
 * @k: a kernel whose image is readable, and has its symbols and types
 * @shift: as its search has found
 * @verify: fails unless the kernel's other memory is where it is expected
 *
 * Return: 0, or the result of fail().
 */
int layout_find(struct kernel *k, u64 shift, int (*verify)(struct kernel *k));

/* Fail, since the kernel has memory that the file lacks. */
int layout_blame_length(const struct kernel *k);

/* Add a range of RAM above all others. Return 0, or the result of fail(). */
int layout_add(struct banks *banks, u64 address, u64 size);

/* The address after the last bank, and the sum of their sizes. */
u64 layout_end(const struct banks *banks);
u64 layout_size(const struct banks *banks);

/* Read the file by @banks from now on. It takes them over. */
void layout_use(struct kernel *k, struct banks banks);

#endif
