/* SPDX-License-Identifier: GPL-2.0 */
/* The file that stands in for the symbols or the BTF that an image lacks. */
#ifndef PSISCOPE_IMAGE_VMLINUX_H
#define PSISCOPE_IMAGE_VMLINUX_H

#include "arch.h"
#include "symbols.h"
#include "vmcoreinfo.h"

struct btf;

/**
 * struct vmlinux - what such a file gave; start it zeroed
 * @path: its name, or NULL if there is none
 * @btf: its types, or NULL
 * @build_id: its build id in hexadecimal, or ""
 */
struct vmlinux {
	const char *path;
	struct btf *btf;
	char build_id[2 * BUILD_ID_LEN + 1];
};

/* Read an ELF kernel or bare BTF. Return 0, or the result of fail(). */
int vmlinux_read(struct vmlinux *vmlinux, const char *path);

/**
 * vmlinux_apply() - match the file with a kernel, and relocate its symbols
 * @vmlinux: the file
 * @info: the kernel
 * @arch: its architecture
 * @symbols: given their addresses in that kernel; none, if the file is stripped
 *
 * Return: 0, or the result of fail() if the file is of another kernel.
 */
int vmlinux_apply(const struct vmlinux *vmlinux, const struct vmcoreinfo *info,
		  const struct arch *arch, struct symbols *symbols);

/* Add what @symbols lacks, moved as far as its _stext is. Return 0, or the result of fail(). */
int vmlinux_complete(const struct vmlinux *vmlinux, struct symbols *symbols);

#endif
