/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the command line. Both functions return 0, or the result of fail(). */
#ifndef PSISCOPE_ARGUMENTS_H
#define PSISCOPE_ARGUMENTS_H

#include "subcommands.h"

/**
 * struct arguments - the command line
 * @sub: the subcommand, or NULL
 * @given: by its letter, whether a flag was there
 * @opts: what the flags say
 */
struct arguments {
	const struct subcommand *sub;
	bool given[128];
	struct options opts;
};

int arguments_parse(struct arguments *args, int argc, char **argv);

/* Whether the flags go with the subcommand, and with each other. */
int arguments_check(const struct arguments *args);

/* Whether the subcommand, as it is asked for, has a use for the stalls of tasks. */
bool arguments_use_stalls(const struct arguments *args);

#endif
