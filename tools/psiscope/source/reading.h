/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one group's pressure files say. It is held in a snapshot without CPUs,
 * of which only now, states, enabled, total[PSISCOPE_AVGS] and avg are known.
 * Two readings are of one unbroken series only if their last_update is the same.
 */
#ifndef PSISCOPE_READING_H
#define PSISCOPE_READING_H

#include "core/decode.h"
#include "core/snapshot.h"

/* The payload of RECORD_READING, in the files' own units. */
struct packed_reading {
	__le64 now;
	__le32 states;
	__le32 enabled;
	struct {
		__le64 total_us;
		__le32 hundredths[PSISCOPE_NR_WINDOWS];
		__le32 zero;
	} state[PSISCOPE_NR_STALLS];
};

/* The least raw average that decodes to what a pressure file printed. */
static inline u64 reading_average(u64 hundredths)
{
	return (hundredths * PSISCOPE_FIXED_ONE + 99) / 100;
}

/**
 * reading_parse() - add the text of a pressure file to a reading
 * @snap: the reading
 * @text: the text
 * @some: the state of the line "some", or -1 if the file has none
 * @full: that of the line "full", which the file may lack
 *
 * Return: 0, or the result of fail().
 */
int reading_parse(struct psiscope_snapshot *snap, const char *text, int some, int full);

void reading_pack(struct packed_reading *packed, const struct psiscope_snapshot *snap);

/* Make *@snap, which is NULL or allocated, the reading. Returns 0, or the result of fail(). */
int reading_unpack(struct psiscope_snapshot **snap, const void *data, size_t len);

#endif
