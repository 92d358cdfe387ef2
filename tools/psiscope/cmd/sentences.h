/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sentences in a string, not yet escaped, each with a NUL after it. One that
 * begins with spaces goes on from the one before.
 */
#ifndef PSISCOPE_SENTENCES_H
#define PSISCOPE_SENTENCES_H

#include "util/util.h"

/* End the sentence in @out with these words. */
PRINTF(2) void say(FILE *out, const char *fmt, ...);

/* These take a closed string. The first is the one after NULL, and NULL follows the last. */
const char *next_sentence(const struct string *sentences, const char *before);
void sentences_print(const struct string *sentences);
void sentences_json(const char *key, const struct string *sentences);

/* Close, print and free them: each after @prefix, and all but the first after @indent too. */
void sentences_flush(struct string *sentences, const char *prefix, const char *indent);

#endif
