// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "certify.h"

#define AMD_INTERRUPTS_TAKEN		0x2c
#define INTEL_INTERRUPTS_RECEIVED	0x01cb
#define SLACK				10

/* Unlike strtoull() alone, this stays on its line and takes no sign. */
static bool take_number(const char **text, uint32_t *value)
{
	const char *start = *text + strspn(*text, " ");
	unsigned long long number;
	char *end;

	if (!isdigit((unsigned char)*start))
		return false;
	number = strtoull(start, &end, 10);
	*value = number;
	*text = end;
	return number <= UINT32_MAX && (*end == ' ' || *end == '\n');
}

/* Only online CPUs have a column. Return how many there are. */
static int parse_heading(const char *text, int cpu, int *column)
{
	uint32_t number;
	int columns;

	*column = -1;
	for (columns = 0;; columns++) {
		text += strspn(text, " ");
		if (strncmp(text, "CPU", 3))
			return *text == '\n' ? columns : 0;
		text += 3;
		if (!take_number(&text, &number))
			return 0;
		if (number == (uint32_t)cpu)
			*column = columns;
	}
}

const char *certify_parse(const char *text, int cpu, struct interrupts *counts)
{
	int column, columns = parse_heading(text, cpu, &column);
	bool has_ticks = false;

	if (!columns)
		return "it does not begin with a list of CPUs";
	if (column < 0)
		return "it has no column for this CPU";
	if (text[strlen(text) - 1] != '\n')
		return "it is cut short";

	counts->total = 0;
	while (*(text = strchr(text, '\n') + 1)) {
		const char *label = text + strspn(text, " ");
		uint32_t number, mine = 0;

		text = label + strcspn(label, ":\n");
		if (*text++ != ':')
			return "a row has no label";
		/* These are for the whole machine. */
		if (!strncmp(label, "ERR:", 4) || !strncmp(label, "MIS:", 4))
			continue;
		for (int i = 0; i < columns; i++) {
			if (!take_number(&text, &number))
				return "a row lacks a count for each CPU";
			if (i == column)
				mine = number;
		}
		counts->total += mine;
		if (!strncmp(label, "LOC:", 4)) {
			counts->ticks = mine;
			has_ticks = true;
		}
	}
	return has_ticks ? NULL : "it has no LOC row";
}

/* The models for which perf's tables in Linux 7.3 list HW_INTERRUPTS.RECEIVED. */
static bool intel_counts_interrupts(unsigned int family, unsigned int model)
{
	static const unsigned char family_6[] = {
		0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6, 0x55,	/* Skylake and its heirs */
		0x8f, 0xcf, 0xad, 0xae,		/* Sapphire, Emerald and Granite Rapids */
		0x5c, 0x5f, 0x7a, 0x86, 0x96, 0x9c,		/* Goldmont to Tremont */
	};

	if (family == 18)					/* Nova Lake */
		return model == 1 || model == 3;
	return family == 6 && memchr(family_6, model, sizeof(family_6));
}

unsigned int certify_event(const char *vendor, uint32_t signature)
{
	unsigned int family = signature >> 8 & 0xf, model = signature >> 4 & 0xf;

	if (family == 0xf)
		family += signature >> 20 & 0xff;
	if (family >= 6)
		model |= signature >> 12 & 0xf0;

	if (!strcmp(vendor, "AuthenticAMD") &&
	    ((family == 0x17 && model >= 0x30) || family == 0x19 || family == 0x1a))
		return AMD_INTERRUPTS_TAKEN;
	if (!strcmp(vendor, "GenuineIntel") && intel_counts_interrupts(family, model))
		return INTEL_INTERRUPTS_RECEIVED;
	return 0;
}

const char *certify_calibration(const struct calibration *sums)
{
	int64_t outside;

	if (sums->ticks < CERTIFY_MIN_TICKS || sums->bracket_ns <= 0)
		return "too few timer ticks fell in quiet spins; the CPU is tickless or busy";
	/* The interrupts that fell in the reads, if they come evenly. */
	outside = sums->total * (sums->bracket_ns - sums->spin_ns) / sums->bracket_ns;
	if (sums->count < sums->ticks - outside - SLACK)
		return "it counts fewer interrupts than the timer alone gave";
	if (sums->count > sums->total + SLACK)
		return "it counts more interrupts than the kernel saw";
	return NULL;
}

bool certify_trial(const struct disturbance *during)
{
	return !during->switches && !during->faults && !during->interrupts;
}
