/* SPDX-License-Identifier: GPL-2.0 */
/* The verdicts on budgets, in words and in JSON. Without --max and --isolate there are none. */
#ifndef PSISCOPE_BUDGET_WORDS_H
#define PSISCOPE_BUDGET_WORDS_H

#include "check_budgets.h"

/* The name of the error, and of its test in KTAP. */
#define OVER_BUDGET	"over-budget"

/* A line or more for each budget, and for what --isolate found left; each after @prefix. */
void budgets_print(const struct budgets *budgets, const char *prefix);

/* The members "budgets" and "leftovers"; and the elements for "findings". */
void budgets_json(const struct budgets *budgets);
void budgets_findings_json(const struct budgets *budgets);

#endif
