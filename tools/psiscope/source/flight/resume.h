/* SPDX-License-Identifier: GPL-2.0 */
/* Going on with a flight recording that exists. Both return 0, or the result of fail(). */
#ifndef PSISCOPE_FLIGHT_RESUME_H
#define PSISCOPE_FLIGHT_RESUME_H

#include "ring.h"
#include "util/output.h"

/**
 * struct resumption - start it zeroed
 * @ring: the recording
 * @last: the record that the next one follows
 * @keep_from: if the file is to be cut down, the serial number of the first record that stays
 */
struct resumption {
	struct ring ring;
	struct ring_record last;
	u64 keep_from;
};

/**
 * resume_examine() - see whether a recording can be continued, and change nothing
 * @resumption: the result
 * @out: its file
 * @top: the cgroup that is to be recorded
 * @limit: the size that the file must keep within
 * @shrink: whether it may lose samples in order to fit that
 *
 * Return: see above.
 */
int resume_examine(struct resumption *resumption, const struct output *out, const char *top,
		   u64 limit, bool shrink);

/* Make the file ready for the next record, and bring @resumption->last.end up to date. */
int resume_prepare(struct resumption *resumption, struct output *out);

void resume_free(struct resumption *resumption);

#endif
