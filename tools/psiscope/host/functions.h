/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's functions, by /proc/kallsyms. Without CAP_SYSLOG there are none. */
#ifndef PSISCOPE_FUNCTIONS_H
#define PSISCOPE_FUNCTIONS_H

#include "core/types.h"

/**
 * struct functions - start it zeroed
 * @list: by rising address. A name is an offset in @names.
 * @nr: their number
 * @names: one after another, each terminated
 * @text_start: the start of the kernel's own text, which never changes
 * @text_end: and its end
 * @uevents: how many there had been when they were read. Loading a module makes one.
 * @named: a tsearch() tree of the addresses that have been named
 */
struct functions {
	struct function {
		u64 address;
		size_t name;
	} *list;
	size_t nr;
	char *names;
	u64 text_start;
	u64 text_end;
	u64 uevents;
	void *named;
};

void functions_read(struct functions *functions);
void functions_free(struct functions *functions);

/* The address of the symbol with this name, and that of the next one; or 0. */
u64 functions_start(const struct functions *functions, const char *name);
u64 functions_end(const struct functions *functions, const char *name);

/* The function that has this return address, without the compiler's suffixes; or NULL. */
const char *functions_caller(struct functions *functions, u64 address);

#endif
