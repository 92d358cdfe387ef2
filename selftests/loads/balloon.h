/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BALLOON_H
#define BALLOON_H

#include "load.h"

/**
 * balloon_run() - hold the page cache at the severity's target, and never return
 * @options: the command line
 */
void balloon_run(const struct load_options *options);

#endif
