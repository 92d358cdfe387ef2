/* SPDX-License-Identifier: GPL-2.0 */
/* Following the cgroups over a window, and gathering all else that this machine can tell of it. */
#ifndef PSISCOPE_INQUIRY_H
#define PSISCOPE_INQUIRY_H

#include "analysis/account.h"
#include "host/host.h"
#include "options.h"

/**
 * struct inquiry - of a live source
 * @opts: the options
 * @scene: gets the table and the evidence
 * @local: whether the source is this machine's kernel
 * @crowded: whether that has too many cgroups to read them all in time. Only
 *	those in which a task is seen to stall are followed then.
 * @no_stalls: why the module gives no stalls, or NULL; the caller takes it over
 * @host: the window over the files, if @local
 * @before: the stalls at the beginning
 * @wanted: the cgroups that are about to be read, with paths of their own
 * @nr_wanted: their number
 */
struct inquiry {
	const struct options *opts;
	struct scene *scene;
	bool local;
	bool crowded;
	char *no_stalls;
	struct host host;
	struct stalls before;
	struct psiscope_group *wanted;
	size_t nr_wanted;
};

void inquiry_open(struct inquiry *inquiry, const struct options *opts, struct scene *scene);
void inquiry_close(struct inquiry *inquiry);

/* Each of these returns 0, or the result of fail(). */
int inquiry_begin(struct inquiry *inquiry);
/* Now and then: if crowded, follow those that have begun to stall. */
int inquiry_look(struct inquiry *inquiry);
/* At least every WINDOW_PIECE_NS: read the cgroups that are followed. */
int inquiry_sweep(struct inquiry *inquiry);
int inquiry_end(struct inquiry *inquiry);

#endif
