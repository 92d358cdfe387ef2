/* SPDX-License-Identifier: GPL-2.0 */
/* Between the parts of hosted-report. */
#ifndef HOSTED_REPORT_H
#define HOSTED_REPORT_H

#include "../runner/results.h"

/**
 * enum standing - what a test's outcome means for the verdict
 * @IS_PASSED: it passed
 * @IS_SKIPPED: it was skipped, or the run ended before it
 * @IS_KNOWN: it shows a defect or a limit of stock kernels
 * @IS_WAIVED: it failed, and the user has said why it may
 * @IS_INHERITED: it failed, and does not pass in the base either
 * @IS_FAILED: it failed, or passes only in the base
 * @NR_STANDINGS: how many there are
 */
enum standing { IS_PASSED, IS_SKIPPED, IS_KNOWN, IS_WAIVED, IS_INHERITED, IS_FAILED, NR_STANDINGS };

/* The tree's results, and for each its standing. */
extern struct results *results;
extern enum standing standings[MAX_TESTS];

/** print_summary() - the tests that did not pass, by cause */
void print_summary(void);

#endif
