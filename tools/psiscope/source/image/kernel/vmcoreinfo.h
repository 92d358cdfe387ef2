/* SPDX-License-Identifier: GPL-2.0 */
/* The text in which a kernel says where it is. */
#ifndef PSISCOPE_IMAGE_VMCOREINFO_H
#define PSISCOPE_IMAGE_VMCOREINFO_H

#include "source/image/format/memory.h"
#include "source/source.h"

#define BUILD_ID_LEN	20

/**
 * struct vmcoreinfo - the lines that all architectures have; 0 or "" if missing
 * @release: OSRELEASE
 * @build_id: BUILD-ID, in hexadecimal
 * @uts_name: the address of init_uts_ns.name, which holds @release too
 * @stext: the address of _stext
 * @kaslr: how far the kernel lies from its linked virtual address
 * @from_note: whether the file names it as its own, rather than just holding it
 * @kallsyms: the addresses of the kallsyms_* tables
 */
struct vmcoreinfo {
	char release[SOURCE_RELEASE_LEN];
	char build_id[2 * BUILD_ID_LEN + 1];
	u64 uts_name;
	u64 stext;
	u64 kaslr;
	bool from_note;
	struct {
		u64 names, num_syms, token_table, token_index;
		u64 offsets, relative_base;
	} kallsyms;
};

/* Return true to accept a candidate, and so end the search. */
typedef bool vmcoreinfo_fn(const struct vmcoreinfo *info, const char *text, void *arg);

/**
 * vmcoreinfo_search() - offer the file's note, then each copy in memory
 * @mem: the memory
 * @fn: the judge. If it refuses, it must leave @mem as it was.
 * @arg: passed to @fn
 *
 * Return: 0 once a candidate is accepted, or the result of fail().
 */
int vmcoreinfo_search(struct memory *mem, vmcoreinfo_fn *fn, void *arg);

/* The number after "@key=", or 0. A negative one wraps, as it does in the kernel. */
u64 vmcoreinfo_decimal(const char *text, const char *key);
u64 vmcoreinfo_hex(const char *text, const char *key);

#endif
