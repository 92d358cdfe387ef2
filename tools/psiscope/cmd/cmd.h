/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. A new one is a file here, and a row of the table in subcommands.c. */
#ifndef PSISCOPE_CMD_H
#define PSISCOPE_CMD_H

#include "options.h"

/* Each returns an exit status, or the result of fail(). */
int show_main(struct options *opts);
int top_main(struct options *opts);
int explain_main(struct options *opts);
int check_main(struct options *opts);
int record_main(struct options *opts);
int plot_main(struct options *opts);
int episodes_main(struct options *opts);
int triggers_main(struct options *opts);
int balloon_main(struct options *opts);

/* Parts of those that are jobs of their own. */
int record_all(const struct options *opts);
/* What both recorders say at their end. */
void record_summary(u64 samples, u64 lost, u64 elapsed);
int triggers_try(const struct options *opts);

#endif
