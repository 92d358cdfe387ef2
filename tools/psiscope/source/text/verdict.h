/* SPDX-License-Identifier: GPL-2.0 */
/* From the lines of the module's "check" back to findings. */
#ifndef PSISCOPE_VERDICT_H
#define PSISCOPE_VERDICT_H

#include "core/report.h"
#include "line.h"

/**
 * struct verdict - the text of any number of checks; start it zeroed, with @report set
 * @report: gets the findings and the gaps
 * @errors: the errors listed since the last result line
 * @open: whether findings have come since then
 */
struct verdict {
	struct psiscope_report *report;
	u32 errors;
	bool open;
};

/* Take a finding or a result; ignore other lines. Returns 0, or the result of fail(). */
int verdict_feed(struct verdict *verdict, const struct line *line);

#endif
