/* SPDX-License-Identifier: GPL-2.0 */
/* Amounts as people type them. Each says whether all of @text is one. */
#ifndef PSISCOPE_QUANTITY_H
#define PSISCOPE_QUANTITY_H

#include "core/types.h"

/* "200ms", "1.5s" or "1h30m". A number alone counts @bare ns each, and will not do if that is 0. */
bool parse_duration(const char *text, u64 bare, u64 *ns);

/* "4096", "64K" or "1.5GiB", in powers of 1024. */
bool parse_size(const char *text, u64 *bytes);

/* "5%" or "0.25%", up to 100, in millionths of the whole. */
#define MILLION	1000000
bool parse_share(const char *text, u64 *millionths);

#endif
