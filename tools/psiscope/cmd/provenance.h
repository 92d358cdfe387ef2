/* SPDX-License-Identifier: GPL-2.0 */
/* Which source an output comes from, what it cannot tell, and what a better one would. */
#ifndef PSISCOPE_PROVENANCE_H
#define PSISCOPE_PROVENANCE_H

#include <stdio.h>

#include "options.h"

/* What each live source has over the next best. */
extern const char *const provenance_adds[VIA_FILES];

/* All of it, in lines. The caller frees the result, which is not yet escaped. */
char *provenance_words(const struct options *opts);

/* Print those lines, the first after @first, and each other after @later. */
void provenance_print(FILE *out, const struct options *opts, const char *first, const char *later);

/* For an output with no room for them: print them on standard error, if a source is better. */
void provenance_notice(const struct options *opts);

/* Print those lines, after one for each thing that the group's kernel cannot tell. */
void provenance_print_limits(const struct options *opts, const struct psiscope_snapshot *snap);

/* Open a JSON document, with the members that every one has; json_close('}') ends it. */
void provenance_json(const struct options *opts, const char *view);

/* How a sentence on what a rounded source lacks begins. */
static inline const char *rounded_has(const struct source *src)
{
	return src->ops->frame ? "a recording of all cgroups has" : "the pressure files have";
}

/* The number of live sources that would tell more, which are the first so many. */
static inline int provenance_nr_better(const struct options *opts)
{
	enum source_via origin = source_origin(opts->src);

	if (opts->src->rounded && !opts->src->ops->frame)
		return VIA_FILES;
	return origin < NR_LIVE_VIAS ? (int)origin : 0;
}

#endif
