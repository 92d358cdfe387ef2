/* SPDX-License-Identifier: GPL-2.0 */
/* One JSON document on standard output. Within an array, @key is NULL. */
#ifndef PSISCOPE_JSON_H
#define PSISCOPE_JSON_H

#include "core/types.h"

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

#endif
