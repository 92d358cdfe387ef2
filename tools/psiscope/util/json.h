/* SPDX-License-Identifier: GPL-2.0 */
/* One JSON document on standard output. Within an array, @key is NULL. */
#ifndef PSISCOPE_JSON_H
#define PSISCOPE_JSON_H

#include <stdio.h>

#include "core/types.h"

/* For a stream of documents: from now on, each takes one line. */
void json_on_one_line(void);

/* An object or an array, by its bracket. */
void json_open(const char *key, char bracket);
void json_close(char bracket);

void json_string(const char *key, const char *value);
void json_bool(const char *key, bool value);
void json_u32(const char *key, u32 value);
void json_hundredths(const char *key, u32 value);
/* As strings, since most readers would round a number above 2^53. */
void json_u64(const char *key, u64 value);
void json_s64(const char *key, s64 value);
/* An array of the names of the bits that are set. */
void json_bits(const char *key, u32 bits, const char *const *names);

/*
 * Before the document is begun: send the members of an object to a stream instead, to be
 * pasted as an element of an array that lies @level brackets deep.
 */
void json_divert(FILE *to, int level);
void json_undivert(void);
void json_paste(const char *members);

#endif
