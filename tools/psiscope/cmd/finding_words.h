/* SPDX-License-Identifier: GPL-2.0 */
/* Any finding as a sentence and as JSON, from the description in its check. */
#ifndef PSISCOPE_FINDING_WORDS_H
#define PSISCOPE_FINDING_WORDS_H

#include "analysis/findings.h"

/* Not yet escaped. The caller frees it. */
char *finding_words(const struct finding *finding);

/* An element of the array "findings": see Documentation/formats.rst. */
void finding_json(const struct finding *finding);

#endif
