// SPDX-License-Identifier: GPL-2.0
#include "copies.h"

/* Each is followed by a number. ".cold" and ".part" are fragments, and so not here. */
static const struct copy_suffix {
	const char *text;
	enum psiscope_copy kind;
} copy_suffixes[] = {
	{ ".llvm.",		PSISCOPE_COPY_ITSELF },
	{ ".lto_priv.",		PSISCOPE_COPY_ITSELF },
	{ ".isra.",		PSISCOPE_COPY_CLONE },
	{ ".constprop.",	PSISCOPE_COPY_SPECIAL },
	{ ".specialized.",	PSISCOPE_COPY_SPECIAL },
	{}
};

/* Step over the suffix at *@rest. */
static enum psiscope_copy take_suffix(const char **rest)
{
	const struct copy_suffix *suffix;

	for (suffix = copy_suffixes; suffix->text; suffix++) {
		size_t length = strlen(suffix->text), digits;

		if (strncmp(*rest, suffix->text, length))
			continue;
		digits = strspn(*rest + length, "0123456789");
		*rest += length + digits;
		return digits ? suffix->kind : PSISCOPE_COPY_NONE;
	}
	return PSISCOPE_COPY_NONE;
}

enum psiscope_copy psiscope_copy_of(const char *name, const char *symbol)
{
	enum psiscope_copy kind = PSISCOPE_COPY_ITSELF, next;

	while (*name) {
		if (*name++ != *symbol++)
			return PSISCOPE_COPY_NONE;
	}
	while (*symbol && kind != PSISCOPE_COPY_NONE) {
		next = take_suffix(&symbol);
		if (next > kind)
			kind = next;
	}
	return kind;
}

void psiscope_copies_offer(struct psiscope_copies *copies, const char *symbol,
			   unsigned long addr)
{
	enum psiscope_copy kind = psiscope_copy_of(copies->name, symbol);

	if (kind == PSISCOPE_COPY_NONE)
		return;
	if (copies->count < PSISCOPE_MAX_COPIES) {
		copies->addr[copies->count] = addr;
		copies->kind[copies->count] = kind;
	}
	copies->count++;
}

bool psiscope_copies_whole(const struct psiscope_copies *copies)
{
	return copies->count && copies->count <= PSISCOPE_MAX_COPIES;
}

bool psiscope_copies_general(const struct psiscope_copies *copies)
{
	unsigned int i;

	for (i = 0; i < copies->count && i < PSISCOPE_MAX_COPIES; i++) {
		if (copies->kind[i] != PSISCOPE_COPY_SPECIAL)
			return true;
	}
	return false;
}

unsigned long psiscope_copies_itself(const struct psiscope_copies *copies)
{
	unsigned long addr = 0;
	unsigned int i;

	if (!psiscope_copies_whole(copies))
		return 0;
	for (i = 0; i < copies->count; i++) {
		if (copies->kind[i] != PSISCOPE_COPY_ITSELF)
			continue;
		if (addr)
			return 0;
		addr = copies->addr[i];
	}
	return addr;
}
