/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols that a compiler makes of one name in the source. */
#ifndef PSISCOPE_CORE_COPIES_H
#define PSISCOPE_CORE_COPIES_H

#include "types.h"

#define PSISCOPE_MAX_COPIES	4

/**
 * enum psiscope_copy - what a symbol is to a name; each promises less than the one before
 * @PSISCOPE_COPY_ITSELF: the function or variable, perhaps renamed for the linker
 * @PSISCOPE_COPY_CLONE: the whole function, with other arguments
 * @PSISCOPE_COPY_SPECIAL: a clone for only the callers that pass some constant
 * @PSISCOPE_COPY_NONE: a fragment, a suffix of unknown meaning, or another name
 */
enum psiscope_copy {
	PSISCOPE_COPY_ITSELF,
	PSISCOPE_COPY_CLONE,
	PSISCOPE_COPY_SPECIAL,
	PSISCOPE_COPY_NONE,
};

/**
 * struct psiscope_copies - the copies of one name; start with only @name set
 * @name: as the source has it
 * @count: how many there are; only the first PSISCOPE_MAX_COPIES are kept
 * @addr: their addresses
 * @kind: what each is
 */
struct psiscope_copies {
	const char *name;
	unsigned int count;
	unsigned long addr[PSISCOPE_MAX_COPIES];
	enum psiscope_copy kind[PSISCOPE_MAX_COPIES];
};

enum psiscope_copy psiscope_copy_of(const char *name, const char *symbol);

/* Add @symbol if it is a copy. */
void psiscope_copies_offer(struct psiscope_copies *copies, const char *symbol,
			   unsigned long addr);

/* Whether there are any, and all were kept. */
bool psiscope_copies_whole(const struct psiscope_copies *copies);

/* Whether one of them is not specialised, and so can serve every caller. */
bool psiscope_copies_general(const struct psiscope_copies *copies);

/* The one that may be used as the source declares it; 0 if there is none, or a choice. */
unsigned long psiscope_copies_itself(const struct psiscope_copies *copies);

#endif
